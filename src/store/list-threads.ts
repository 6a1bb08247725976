import type { Database } from './database.ts';
import { type Condition, clause, conditionsOf, type MessageFilter } from './list-messages.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

const ROWS_AT_ONCE = 500;
/** A few enormous threads must not make a listing cost what the mailbox holds. */
const ROWS_FOR_A_THREAD = 250;

interface Place {
  sort: number;
  id: string;
}

/** The next messages that pass the filter, newest first. */
function rowsBefore(index: Database, filter: MessageFilter, before: Place): (Place & { thread: string })[] {
  const { parties: [party, ...others] = [], anyOf } = filter;
  const seats = party ? [party] : anyOf;
  const [table, tables] = seats ? ['p', 'parties p CROSS JOIN messages m ON m.id = p.id'] : ['m', 'messages m'];
  const start: Condition = seats
    ? ['p.seat IN (SELECT value FROM json_each(?))', JSON.stringify(seats)]
    : ['NOT m.hidden'];
  const rest = { ...filter, parties: others, anyOf: party ? anyOf : undefined, until: undefined };
  const { sql, values } = clause(tables, [
    start,
    [`(${table}.sort, ${table}.id) < (?, ?)`, before.sort, before.id],
    ...conditionsOf(rest, `${table}.sort`),
  ]);
  const order = `${table}.sort DESC, ${table}.id DESC`;
  return index.all(`SELECT m.thread, m.sort, m.id FROM ${sql} ORDER BY ${order} LIMIT ${ROWS_AT_ONCE}`, ...values);
}

/** The id of the latest matching message of each thread, newest first. With `more`, a higher limit looks further. */
export function latestOfThreads(
  index: Database,
  filter: MessageFilter,
  limit: number,
): { ids: string[]; more: boolean } {
  const latest = new Map<string, string>();
  let next: Place | undefined = { sort: filter.until ?? Number.MAX_SAFE_INTEGER, id: '' };
  for (let read = 0; next && latest.size <= limit && read < limit * ROWS_FOR_A_THREAD; read += ROWS_AT_ONCE) {
    const rows = rowsBefore(index, filter, next);
    for (const { thread, id } of rows) if (!latest.has(thread)) latest.set(thread, id);
    next = rows[ROWS_AT_ONCE - 1];
  }
  return { ids: [...latest.values()].slice(0, limit), more: latest.size > limit || next !== undefined };
}

const IN_THREAD = 'messages m WHERE thread = ?1 AND NOT hidden';

export function threadLength(index: Database, thread: string): number {
  return index.value(`SELECT count(*) FROM ${IN_THREAD}`, thread) ?? 0;
}

/** How many messages of the thread come before this one. */
export function positionInThread(index: Database, { thread, id }: StoredMessage): number {
  const before = '(sort, id) < (SELECT sort, id FROM messages WHERE id = ?2)';
  return index.value(`SELECT count(*) FROM ${IN_THREAD} AND ${before}`, thread, id) ?? 0;
}

/** Oldest first. */
export function threadSlice(index: Database, thread: string, start: number, limit: number): StoredMessage[] {
  return selectMessages(index, `${IN_THREAD} ORDER BY sort, id LIMIT ?2 OFFSET ?3`, thread, limit, start);
}

/** The addressed inbox rows that are unread or owed, among the last messages of a thread. */
export function openEntries(
  index: Database,
  thread: string,
  last: number,
): { reader: string; unread: number; owed: number }[] {
  const query = `SELECT DISTINCT reader, unread, owed FROM (SELECT n FROM ${IN_THREAD} ORDER BY sort DESC, id DESC LIMIT ?2)
    CROSS JOIN inbox INDEXED BY inbox_n USING (n) WHERE addressed AND (unread OR owed)`;
  return index.all(query, thread, last);
}
