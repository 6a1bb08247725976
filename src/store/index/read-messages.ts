import { MailboxError } from '../../mail/errors.ts';
import type { MessageHeader } from '../../mail/message.ts';
import { type Reader, type SeatId, splitReader } from '../../mail/names.ts';
import type { Mark } from '../../mail/record-kinds.ts';
import { oneLine } from '../../mail/text.ts';
import { type Database, parseRow, type SqlValue } from '../database.ts';

export interface StoredMessage extends MessageHeader {
  thread: string;
  /** The arrival number: its rowid in this build of the index. */
  n: number;
  retracted: boolean;
}

export interface InboxEntry {
  listed: number;
  unread: number;
  owed: number;
}

export const SHORTEST_PREFIX = 3;

/** `from` is the SQL after FROM. It must alias `messages` as `m`. */
export function selectMessages(index: Database, from: string, ...values: SqlValue[]): StoredMessage[] {
  type Row = { n: number; thread: string; hidden: number; header: string };
  // Invalidate the cached roster, since a message may be from a seat that has just joined.
  index.mayHaveChanged();
  return index
    .all<Row>(`SELECT m.n, m.thread, m.hidden, m.header FROM ${from}`, ...values)
    .map(({ n, thread, hidden, header }) => ({
      thread,
      ...parseRow<MessageHeader>(header),
      n,
      retracted: hidden === 1,
    }));
}

export function getMessage(index: Database, id: string): StoredMessage | undefined {
  return selectMessages(index, 'messages m WHERE id = ?', id)[0];
}

/** Finds a message by its id or a unique prefix of it. */
export function findMessage(index: Database, typed: string): StoredMessage | undefined {
  const prefix = typed.trim().toLowerCase();
  if (prefix.length < SHORTEST_PREFIX) return undefined;
  const found = selectMessages(index, "messages m WHERE id BETWEEN ?1 AND ?1 || '~' LIMIT 5", prefix);
  if (found.length <= 1) return found[0];
  const ids = found.map(({ id }) => id);
  throw new MailboxError('ambiguous', `${oneLine(prefix)} could be ${ids.join(' or ')}. Type more of the id.`, ids);
}

/** An id with this prefix among the last hundred messages. */
export function recentIdStartingWith(index: Database, prefix: string): string | undefined {
  const query = "SELECT id FROM messages WHERE id BETWEEN ?1 AND ?1 || '~' AND n > (SELECT max(n) - 100 FROM messages)";
  return index.value(query, prefix);
}

export function hasThread(index: Database, label: string): boolean {
  return index.value('SELECT 1 FROM messages WHERE thread = ? AND NOT hidden LIMIT 1', label) !== undefined;
}

export function findByKey(index: Database, sender: SeatId, key: string): StoredMessage[] {
  return selectMessages(index, 'messages m WHERE sender = ? AND key = ?', sender, key);
}

export function readBody(index: Database, { n }: { n: number }): string {
  return Buffer.from(index.value<Uint8Array>('SELECT body FROM bodies WHERE n = ?', n) ?? []).toString();
}

export function inboxEntry(index: Database, reader: Reader, { n }: { n: number }): InboxEntry | undefined {
  return index.get('SELECT listed, unread, owed FROM inbox INDEXED BY inbox_n WHERE n = ? AND reader = ?', n, reader);
}

/** How many messages a reader has listed, unread and owed. */
export function inboxCounts(index: Database, reader: Reader): InboxEntry {
  return (
    index.get('SELECT listed, unread, owed FROM counts WHERE reader = ?', reader) ?? { listed: 0, unread: 0, owed: 0 }
  );
}

/** How many messages a reader has not read, or has read and not answered. */
export function countWaiting(index: Database, reader: Reader): number {
  const query = 'SELECT count(*) FROM inbox INDEXED BY inbox_owed WHERE reader = ? AND owed AND NOT unread';
  return inboxCounts(index, reader).unread + (index.value<number>(query, reader) ?? 0);
}

export function lastArrival(index: Database): number {
  return index.value('SELECT max(n) FROM messages') ?? 0;
}

/** The messages in a reader's inbox with an arrival number above `n`, in arrival order. */
export function arrivedSince(index: Database, reader: Reader, n: number, limit = -1): StoredMessage[] {
  const from = 'inbox i INDEXED BY inbox_n JOIN messages m USING (n) WHERE i.n > ? AND reader = ? ORDER BY i.n';
  return selectMessages(index, `${from} LIMIT ?`, n, reader, limit);
}

/** What two seats have sent each other since a time, newest first. `sent` is 1 where the first is the sender. */
export function mailBetween(
  index: Database,
  seat: SeatId,
  other: SeatId,
  since: number,
  limit: number,
): { sent: number; thread: string }[] {
  const query = `SELECT p.sent, m.thread FROM parties p CROSS JOIN parties q ON (q.seat, q.sort, q.id) = (?, p.sort, p.id)
    CROSS JOIN messages m ON m.id = p.id WHERE p.seat = ? AND p.sort > ? AND p.sent != q.sent ORDER BY p.sort DESC LIMIT ?`;
  return index.all(query, other, seat, since, limit);
}

export function messagesSince(index: Database, n: number): StoredMessage[] {
  return selectMessages(index, 'messages m WHERE n > ? AND NOT hidden ORDER BY n', n);
}

/** The seat `?2`, and any others that are the same person. */
const PERSON = '(SELECT ?2 UNION ALL SELECT same FROM people WHERE seat = ?2)';

/** The answers that a recipient has given, oldest first. */
export function answersBy(index: Database, id: string, recipient: Reader): StoredMessage[] {
  const { seat, track } = splitReader(recipient);
  const from = `messages m WHERE parent = ?1 AND sender IN ${PERSON} AND resolution IS NOT NULL AND NOT hidden
    AND (?3 = '' OR track IN ('', ?3)) ORDER BY sort, id`;
  return selectMessages(index, from, id, seat, track);
}

/** The readers that a message is currently addressed to. */
export function deliveredTo(index: Database, id: string): Reader[] {
  return index.column("SELECT seat || iif(track = '', '', '#' || track) FROM deliveries WHERE id = ? ORDER BY 1", id);
}

/** A task's recipients are its pool while it is open, and then its holder. Other messages' never change. */
export function currentRecipients(index: Database, { id, task, recipients }: StoredMessage): Reader[] {
  return task ? deliveredTo(index, id) : recipients;
}

/** Every answer to a message, from anyone, oldest first. */
export function answersTo(index: Database, id: string): StoredMessage[] {
  return selectMessages(
    index,
    'messages m WHERE parent = ? AND resolution NOT NULL AND NOT hidden ORDER BY sort, id',
    id,
  );
}

export function cancellationsOf(index: Database, { id, sender = '' }: StoredMessage): StoredMessage[] {
  return selectMessages(index, "messages m WHERE parent = ? AND sender = ? AND header ->> 'cancels'", id, sender);
}

/**
 * A recipient's earliest mark of this kind. For a whole seat, its tracks' marks count too. An answer counts as an ack.
 */
export function firstMark(
  index: Database,
  id: string,
  recipient: Reader,
  kind: Mark['kind'],
): { at: string; by: string } | undefined {
  const { seat, track } = splitReader(recipient);
  const query = `SELECT at, by FROM marks WHERE id = ?1 AND seat IN ${PERSON} AND kind IN (?3, iif(?3 = 'acked', 'answered', ''))
    AND (?4 = '' OR track IN ('', ?4)) ORDER BY at, by LIMIT 1`;
  return index.get(query, id, seat, kind, track);
}

export function lastMark(index: Database): number {
  return index.value('SELECT max(rowid) FROM marks') ?? 0;
}

export function marksSince(index: Database, mark: number): { id: string; seat: SeatId; kind: string; at: string }[] {
  return index.all('SELECT id, seat, kind, at FROM marks WHERE rowid > ?', mark);
}
