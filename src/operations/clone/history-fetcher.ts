import { type ChildProcess, spawn } from 'node:child_process';
import { getPriority, setPriority } from 'node:os';
import type { Store } from '../../store/store.ts';
import { retryTime } from '../../sync/intervals.ts';
import { historyFailure } from '../../sync/sync-notes.ts';
import { commandLine } from '../../system/package.ts';
import { historyIsDue } from '../call/partial-history.ts';

/** Not the lowest, since commands may have to wait for its locks. */
const LOW_PRIORITY = 10;
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10 * 60_000;

/**
 * Fetches older history for the courier in a low-priority child process, so that rings and commands stay fast and the
 * memory is freed afterwards.
 */
export class HistoryFetcher {
  private child: ChildProcess | undefined;
  private notBefore = 0;
  private crashes = 0;

  look(store: Store): void {
    if (this.child || !historyIsDue(store)) return;
    if (Date.now() < Math.max(this.notBefore, retryTime(historyFailure.get(store)))) return;
    const ended = (code: unknown): void => {
      this.crashes = code === 0 ? 0 : this.crashes + 1;
      this.notBefore = Date.now() + Math.min(SHORTEST_PAUSE_MS * 2 ** this.crashes, LONGEST_PAUSE_MS);
      this.child = undefined;
    };
    this.child = spawn(...commandLine(store.env, 'courier', '--history'), { env: store.env, stdio: 'ignore' })
      .on('error', ended)
      .on('exit', ended);
    // The child inherits our niceness, and only root may reduce it.
    if (this.child.pid && getPriority() < LOW_PRIORITY) setPriority(this.child.pid, LOW_PRIORITY);
  }

  stop(): void {
    this.child?.kill();
  }
}
