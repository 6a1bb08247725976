// Queries for `mailbox ui`.
import type { SeatId } from '../../mail/names.ts';
import type { Database } from '../database.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

/** A thread's tasks, and its first message for each pair of sender and recipients. Oldest first. */
export function firstExchanges(index: Database, thread: string, limit: number): StoredMessage[] {
  const firsts = `SELECT n, min(sort) FROM messages WHERE thread = ? AND NOT hidden
    GROUP BY header ->> 'from', header ->> 'to', iif(isTask, id, '')`;
  return selectMessages(index, `(${firsts}) CROSS JOIN messages m USING (n) ORDER BY sort, id LIMIT ?`, thread, limit);
}

export function messagesWithIdStarting(index: Database, start: string, limit: number): StoredMessage[] {
  return selectMessages(index, "messages m WHERE id BETWEEN ?1 AND ?1 || '~' AND NOT hidden LIMIT ?2", start, limit);
}

/** The seats and tracks that have sent or received mail, most recently active first. */
export function partiesByLastMail(index: Database): SeatId[] {
  // A skip scan: one index lookup for each seat, where DISTINCT would read every row.
  const query = `WITH RECURSIVE found (seat) AS (
      SELECT min(seat) FROM parties UNION ALL
      SELECT (SELECT min(seat) FROM parties WHERE seat > found.seat) FROM found WHERE seat NOT NULL)
    SELECT seat FROM found WHERE seat NOT NULL ORDER BY (SELECT max(sort) FROM parties WHERE seat = found.seat) DESC`;
  return index.column(query);
}

/** A histogram of messages sent by each seat, in `slices` equal intervals. */
export function mailSentBetween(
  index: Database,
  since: number,
  until: number,
  slices: number,
): { sender: SeatId; slice: number; count: number }[] {
  const query = `SELECT sender, CAST((sort - ?1) * ?3 / (?2 - ?1) AS INT) AS slice, count(*) AS count
    FROM messages INDEXED BY messages_sort WHERE sort >= ?1 AND sort < ?2 AND NOT hidden AND sender NOT NULL
    GROUP BY sender, slice`;
  return index.all(query, since, until, slices);
}
