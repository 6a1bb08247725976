// Records which notifications each channel has received, one file each. A machine's clones share it, since they have
// the same owners. It uses plain files so that a command can record its own success after the courier is killed.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock } from '../../store/lock.ts';
import { readIfPresent } from '../../system/files.ts';
import type { ProcessId } from '../../system/processes.ts';
import { homeFolder } from '../../system/user-folders.ts';

export const REMEMBERED_MS = 30 * 24 * 60 * 60_000;

export interface Attempt {
  at: number;
  process?: ProcessId;
}

/** Ignores XDG variables, since each clone's courier may have different ones. */
export function ledgersFolder(env: NodeJS.ProcessEnv): string {
  return join(homeFolder(env), '.local/state/git-mailbox/notified');
}

export class Ledger {
  private readonly folder: string;

  constructor(env: NodeJS.ProcessEnv, channelId: string) {
    this.folder = join(ledgersFolder(env), channelId);
  }

  /** The file that marks `key` as delivered. */
  markerOf(key: string): string {
    return join(this.folder, key);
  }

  /** The stderr of the latest program. */
  get errorsFile(): string {
    return join(this.folder, 'errors');
  }

  private attemptOf(key: string): string {
    return `${this.markerOf(key)}.attempt`;
  }

  /** Needed for every method but `isDone`. Returns undefined if another process holds the lock. */
  lock(): (() => void) | undefined {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return tryLock(this.folder, 'notify');
  }

  isDone(key: string): boolean {
    return existsSync(this.markerOf(key));
  }

  /** An attempt whose outcome is not known. */
  openAttempt(key: string): Attempt | undefined {
    const text = readIfPresent(this.attemptOf(key));
    try {
      return text === undefined ? undefined : JSON.parse(text);
    } catch {
      // The writer was killed before it wrote the file, so nothing was sent.
      return undefined;
    }
  }

  noteAttempt(key: string, process?: ProcessId): void {
    writeFileSync(this.attemptOf(key), JSON.stringify({ at: Date.now(), process }));
  }

  closeAttempt(key: string): void {
    rmSync(this.attemptOf(key), { force: true });
  }

  noteSuccess(key: string): void {
    writeFileSync(this.markerOf(key), '');
    this.closeAttempt(key);
  }

  prune(): void {
    for (const name of readdirSync(this.folder).filter((each) => !each.endsWith('.lock'))) {
      const path = join(this.folder, name);
      const { mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
      if (Date.now() - mtimeMs > REMEMBERED_MS) rmSync(path, { force: true });
    }
  }
}
