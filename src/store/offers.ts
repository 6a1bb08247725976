// A queued message is offered from before its first push, since a push that fails may still have landed.
import type { Store } from './store.ts';

/** Returns the messages that were not offered before. */
export function offerQueue(store: Store): string[] {
  const queued = JSON.stringify(store.index.column('SELECT id FROM outbox WHERE lost = 0 AND id NOT NULL'));
  return store.state.column('INSERT OR IGNORE INTO offered SELECT value FROM json_each(?) RETURNING id', queued);
}

/** For when it is known what became of them: of these messages, or of all. */
export function withdrawOffers(store: Store, ids?: string[]): void {
  if (ids) store.state.run('DELETE FROM offered WHERE id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
  else store.state.run('DELETE FROM offered WHERE 1');
}

export function wasOffered(store: Store, id: string): boolean {
  return store.state.value('SELECT 1 FROM offered WHERE id = ?', id) !== undefined;
}
