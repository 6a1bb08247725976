import { withLock } from '../store/lock.ts';
import { offerQueue } from '../store/offers.ts';
import { outboxCounts } from '../store/read-messages.ts';
import { catchUp, withBranch } from '../store/refresh.ts';
import { moveRefs, readRef } from '../store/refs.ts';
import { discardIndex, type Store } from '../store/store.ts';
import { eraseUnreachable } from '../store/upkeep.ts';
import { restoreLost, restoreOwnRoster } from './rebase.ts';

/** Keeps every other process of the clone from fetching, pushing or writing meanwhile. */
export function withBranchAlone<T>(store: Store, work: () => T | Promise<T>): Promise<T> {
  return withLock(store.directory, 'sync', () => withBranch(store, work));
}

/** Queues everything that the remote has lost, and returns how many records that is. */
export function requeueLost(store: Store): Promise<number> {
  return withBranchAlone(store, async () => {
    const { records } = outboxCounts(store.index, true);
    restoreLost(store, () => true);
    await catchUp(store);
    // Other clones have had these, so `retract` must not call them erased.
    offerQueue(store);
    return records;
  });
}

/** Erases what the remote has lost from every file of the mailbox, and returns how many records that was. */
export function eraseLost(store: Store): Promise<number> {
  return withBranchAlone(store, async () => {
    restoreOwnRoster(store);
    await catchUp(store);
    const { records } = outboxCounts(store.index, true);
    // The index goes before the ref, so that a crash cannot leave it holding what the branch has dropped.
    if (readRef(store, 'lost')) discardIndex(store);
    moveRefs(store, {}, { lost: undefined, scratch: undefined });
    eraseUnreachable(store);
    await catchUp(store);
    return records;
  });
}
