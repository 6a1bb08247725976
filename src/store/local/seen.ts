// "Seen" is saved locally and published in a later receipt, so that a read never waits for a commit.
import { type Reader, splitReader } from '../../mail/names.ts';
import { isoTime } from '../../mail/text.ts';
import { firstMark } from '../index/read-messages.ts';
import type { Store } from '../store.ts';

function seenHere(store: Store, id: string, reader: Reader): string | undefined {
  // The range matches the reader and, for a seat, its tracks.
  const query = "SELECT min(at) FROM seen WHERE id = ?1 AND reader BETWEEN ?2 AND ?2 || '$'";
  return (
    store.state.value(query, id, reader) ??
    store.state.value('SELECT at FROM seen WHERE id = ? AND reader = ?', id, splitReader(reader).seat)
  );
}

/** When a recipient first saw the message, as far as this clone knows. */
export function seenAt(store: Store, id: string, recipient: Reader): string | undefined {
  const published = (['seen', 'acked', 'deleted'] as const).map(
    (kind) => firstMark(store.index, id, recipient, kind)?.at,
  );
  return [...published, seenHere(store, id, recipient)].sort()[0];
}

/** The readers known to have seen a message, from local state or receipts. */
export function readersWhoSaw(store: Store, id: string): Reader[] {
  const marked = "SELECT seat || iif(track = '', '', '#' || track) FROM marks WHERE id = ? AND kind != 'retracted'";
  return [
    ...store.state.column<Reader>('SELECT reader FROM seen WHERE id = ?', id),
    ...store.index.column<Reader>(marked, id),
  ];
}

export function noteSeen(store: Store, reader: Reader, ids: string[]): void {
  if (!store.writable || ids.length === 0 || !reader.startsWith(`${store.machine}/`)) return;
  const unnoted =
    'SELECT value FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM seen WHERE id = value AND reader = ?2)';
  const fresh = store.state
    .column<string>(unnoted, JSON.stringify(ids), reader)
    .filter((id) => !firstMark(store.index, id, reader, 'seen'));
  if (fresh.length === 0) return;
  const note = 'INSERT OR IGNORE INTO seen SELECT value, ?, ? FROM json_each(?)';
  store.state.run(note, reader, isoTime(Date.now()), JSON.stringify(fresh));
}

interface Row {
  id: string;
  reader: Reader;
  at: string;
}

function seenRows({ state }: Store, only?: Reader): Row[] {
  return state.all('SELECT id, reader, at FROM seen WHERE reader = coalesce(?, reader)', only ?? null);
}

const isPublished = (store: Store, { id, reader }: Row): boolean => Boolean(firstMark(store.index, id, reader, 'seen'));

/** What each reader has seen that is not in a receipt yet. */
export function unpublishedSeen(store: Store, only?: Reader): Map<Reader, Record<string, string>> {
  const byReader = new Map<Reader, Record<string, string>>();
  for (const { id, reader, at } of seenRows(store, only).filter((row) => !isPublished(store, row)))
    byReader.set(reader, Object.assign(byReader.get(reader) ?? {}, { [id]: at }));
  return byReader;
}

/** Deletes rows that are now in a receipt. Sync calls this, so that an ack need not write state.db. */
export function forgetPublishedSeen(store: Store): void {
  const published = seenRows(store).filter((row) => isPublished(store, row));
  const pairs = "SELECT value ->> 'id', value ->> 'reader' FROM json_each(?)";
  if (published.length > 0)
    store.state.run(`DELETE FROM seen WHERE (id, reader) IN (${pairs})`, JSON.stringify(published));
}

export function countSeen(store: Store): number {
  return store.state.value('SELECT count(*) FROM seen') ?? 0;
}
