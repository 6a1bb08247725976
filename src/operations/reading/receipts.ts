import { LIMITS } from '../../mail/limits.ts';
import { splitReader } from '../../mail/names.ts';
import { labelOf } from '../../mail/roster.ts';
import { append, nextDate, type Write } from '../../store/branch/append.ts';
import { getMessage, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { forgetPublishedSeen, unpublishedSeen } from '../../store/local/seen.ts';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../call/caller.ts';

type Author = Pick<Caller, 'seat' | 'track' | 'reader' | 'by'>;

function inChunks<T>(items: T[]): T[][] {
  const size = LIMITS.idsPerReceipt;
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Also records the reader's unpublished "seen" times, which saves them a commit of their own. */
export function writeReceipt(
  store: Store,
  write: Write,
  author: Author,
  verb: 'acked' | 'deleted' | 'saw',
  messages: StoredMessage[],
): void {
  if (messages.length === 0) return;
  const { seat, track, reader, by } = author;
  const seen = inChunks(Object.entries(unpublishedSeen(store, reader).get(reader) ?? {}));
  const marked = verb === 'saw' ? [] : inChunks(messages.map(({ id }) => id));
  for (let at = 0; at < Math.max(seen.length, marked.length); at++) {
    const fields = { [verb]: marked[at], seen: seen[at] && Object.fromEntries(seen[at] ?? []) };
    write({ kind: 'receipt', from: labelOf(seat), date: nextDate(), track, by, ...fields });
  }
}

/** Commits what this clone's seats have seen and not yet acked. */
export async function publishSeen(store: Store): Promise<void> {
  forgetPublishedSeen(store);
  const { seats } = readRoster(store.index);
  const authors = [...unpublishedSeen(store)].flatMap(([reader, seen]) => {
    const { seat: id, track } = splitReader(reader);
    const seat = seats.get(id);
    const isOurs = seat && seat.machine.fingerprint === store.machine && !seat.machine.revoked;
    return isOurs ? { seat, reader, track: track || undefined, ids: Object.keys(seen) } : [];
  });
  if (authors.length === 0) return;
  await append(store, (write) => {
    for (const author of authors)
      writeReceipt(
        store,
        write,
        author,
        'saw',
        author.ids.flatMap((id) => getMessage(store.index, id) ?? []),
      );
  });
}
