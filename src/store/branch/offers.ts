// Tracks which queued messages may have left this clone, so that `retract` does not claim to have erased them. A
// message is `offered` just before its first push, since a push that reports failure may still have landed. It is
// `shared` when another clone may have it whatever the remote says, as after a heal or a copy.
import { queuedIdsBefore, unqueuedIdsOf } from '../index/read-files.ts';
import { fact } from '../local/notes.ts';
import type { Store } from '../store.ts';

/** Queued mail older than this must be treated as shared. Set when state.db is new, or the clone is a copy. */
const sharedBefore = fact<number>('sharedBefore');

function share(store: Store, ids: string[]): void {
  store.state.run('INSERT OR IGNORE INTO shared SELECT value FROM json_each(?)', JSON.stringify(ids));
}

/** Marks everything now queued as possibly shared. */
export function markQueueShared(store: Store): void {
  sharedBefore.set(store, Number.MAX_SAFE_INTEGER);
}

/** Turns `sharedBefore` into rows of `shared`. Runs before every branch change, so that later mail is not included. */
export function applySharedBefore(store: Store): void {
  const time = sharedBefore.get(store);
  if (time === undefined) return;
  store.state.transaction(() => {
    share(store, queuedIdsBefore(store.index, time));
    sharedBefore.set(store, undefined);
  });
}

/** Marks all queued messages as offered, and returns the ids of those that were not already. */
export function offerQueue(store: Store): string[] {
  const queued = JSON.stringify(queuedIdsBefore(store.index, Number.MAX_SAFE_INTEGER));
  if (queued === '[]') return [];
  return store.state.transaction(() => {
    store.state.run('DELETE FROM offered WHERE id NOT IN (SELECT value FROM json_each(?))', queued);
    return store.state.column('INSERT OR IGNORE INTO offered SELECT value FROM json_each(?) RETURNING id', queued);
  });
}

/** Call when the remote certainly does not have these messages. With no `ids`, withdraws every offer. */
export function withdrawOffers(store: Store, ids?: string[]): void {
  if (ids) store.state.run('DELETE FROM offered WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  else store.state.run('DELETE FROM offered WHERE 1');
}

export function wasOffered(store: Store, id: string): boolean {
  return store.state.value('SELECT 1 FROM offered WHERE id = ?', id) !== undefined;
}

/** Call before a heal or a change of remote queues pushed mail again. Other clones already have it. */
export function noteShared(store: Store): void {
  share(store, unqueuedIdsOf(store.index, store.machine ?? ''));
}

export function wasShared(store: Store, id: string): boolean {
  return store.state.value('SELECT 1 FROM shared WHERE id = ?', id) !== undefined;
}
