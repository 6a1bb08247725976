import { pollUntil } from '../../system/pause.ts';
import { readTips } from '../branch/refs.ts';
import { withLock } from '../lock.ts';
import { reopenReplaced, requireIntact, type Store } from '../store.ts';
import { indexBranch } from './index-branch.ts';
import { hasDueExpiry } from './index-expiry.ts';
import { settle } from './index-messages.ts';
import { isFromTheFuture, mayBeTorn, readStamp, sameTips } from './meta.ts';

function indexIsCurrent(store: Store): boolean {
  reopenReplaced(store);
  const stamp = readStamp(store.index);
  return sameTips(stamp, readTips(store)) && !isFromTheFuture(stamp);
}

function mustExpireSeats({ writable, index }: Store): boolean {
  return writable && hasDueExpiry(index);
}

/** Updates the index after this process has moved the branch. Needs the write lock. */
export async function catchUp(store: Store): Promise<void> {
  if (!indexIsCurrent(store)) await indexBranch(store);
}

/** Updates the index, and repairs it if a writer crashed. Needs the write lock, unless the store is read-only. */
export async function recoverIndex(store: Store): Promise<void> {
  const { index } = store;
  if (!indexIsCurrent(store)) {
    const stamp = readStamp(index);
    if (isFromTheFuture(stamp) || (store.writable && mayBeTorn(stamp))) index.discard();
    await indexBranch(store);
  }
  // The stamp already matches the branch, so it could not reveal a torn write. Have SQLite fsync this transaction.
  if (mustExpireSeats(store)) index.flushing(() => index.transaction(() => settle(index, new Map())));
}

/** Brings the index up to date with the branch, and expires seats. */
export async function refresh(store: Store): Promise<void> {
  if (indexIsCurrent(store) && !mustExpireSeats(store)) return;
  requireIntact(store);
  if (store.writable) return withLock(store.directory, 'write', () => recoverIndex(store));
  // We cannot write, so wait briefly for a writer to update the index. If none does, build one in memory.
  if (store.index.isOnDisk && !(await pollUntil(() => indexIsCurrent(store), 1000))) store.index.discard();
  await recoverIndex(store);
}

/** Needs the write lock. */
export async function rebuildIndex(store: Store): Promise<void> {
  store.index.discard();
  await indexBranch(store);
}
