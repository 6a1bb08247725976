import { recoverIndex } from '../index/refresh.ts';
import { withLock } from '../lock.ts';
import { requireWritable, type Store } from '../store.ts';
import { applySharedBefore } from './offers.ts';

/** Takes the write lock, brings the index up to date, and runs `work`. */
export function withBranch<T>(store: Store, work: () => T | Promise<T>): Promise<T> {
  requireWritable(store);
  return withLock(store.directory, 'write', async () => {
    await recoverIndex(store);
    applySharedBefore(store);
    return work();
  });
}

/** Like `withBranch`, but also takes the sync lock, so that no other process fetches or pushes. */
export function withBothLocks<T>(store: Store, work: () => T | Promise<T>): Promise<T> {
  return withLock(store.directory, 'sync', () => withBranch(store, work));
}
