import { statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { INDEX_FILE, STATE_FILE, type Store } from './store.ts';

export interface Changes {
  /** Resolves when this clone's index or local state has changed since the last call, or the time is up. */
  next(timeoutMs: number): Promise<void>;
  close(): void;
}

/** Every branch change is followed by an index write. `.` catches hint files, which are renamed into the folder. */
const WATCHED = [INDEX_FILE, STATE_FILE, '.'];
/**
 * Poll mtimes as well as watching. macOS reports a write only when the file is closed, which the courier and the MCP
 * server never do, and a folder mounted into a container may report nothing.
 */
const COMPARE_EVERY_MS = 100;

function writeTimes({ directory }: Store): string {
  return WATCHED.map((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs).join();
}

export function watchChanges(store: Store, signal?: AbortSignal): Changes {
  let changed = false;
  let lastTimes = writeTimes(store);
  let wake: (() => void) | undefined;
  const notice = (): void => {
    changed = true;
    wake?.();
  };
  const watcher = watch(store.directory, (event, name) => {
    if (WATCHED.includes(name ?? '') || event === 'rename') notice();
  }).on('error', notice);
  signal?.addEventListener('abort', notice);

  return {
    async next(timeoutMs) {
      if (!changed && !signal?.aborted) {
        await new Promise<void>((resolve) => {
          const timer = setTimeout(notice, Math.min(Math.max(timeoutMs, 0), 2 ** 30));
          const comparing = setInterval(() => writeTimes(store) !== lastTimes && notice(), COMPARE_EVERY_MS);
          wake = () => {
            clearTimeout(timer);
            clearInterval(comparing);
            resolve();
          };
        });
      }
      changed = false;
      lastTimes = writeTimes(store);
    },
    close() {
      watcher.close();
      signal?.removeEventListener('abort', notice);
    },
  };
}
