import { watch } from 'node:fs';
import { INDEX_FILE, STATE_FILE, type Store } from './store.ts';

export interface Changes {
  /** Resolves when this clone's index or local state has changed since the last call, or the time is up. */
  next(timeoutMs: number): Promise<void>;
  close(): void;
}

/** Whoever moves the branch then writes the index, so watching two files is enough, and costs nothing while idle. */
export function watchChanges(store: Store, signal?: AbortSignal): Changes {
  let changed = false;
  let wake: (() => void) | undefined;
  const notice = (): void => {
    changed = true;
    wake?.();
  };
  const watcher = watch(store.directory, (event, name) => {
    if (name === INDEX_FILE || name === STATE_FILE || event === 'rename') notice();
  }).on('error', notice);
  signal?.addEventListener('abort', notice);

  return {
    async next(timeoutMs) {
      if (!changed && !signal?.aborted) {
        await new Promise<void>((resolve) => {
          const timer = setTimeout(resolve, Math.min(Math.max(timeoutMs, 0), 2 ** 30));
          wake = () => {
            clearTimeout(timer);
            resolve();
          };
        });
      }
      changed = false;
    },
    close() {
      watcher.close();
      signal?.removeEventListener('abort', notice);
    },
  };
}
