import type { Database } from '../database.ts';
import { type Condition, clause, conditionsOf, type MessageFilter } from './list-messages.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

/** Bounds the scan, so that a few huge threads cannot make a listing read the whole mailbox. */
const MAX_ROWS_FOR_A_THREAD = 250;

/** Join on (sort, id) and not id alone: ids are random, so each lookup by id would read a different page. */
const BY_PARTY = `parties p CROSS JOIN messages m INDEXED BY messages_sort
  ON (m.sort, m.id) = (p.sort, p.id) AND NOT m.hidden`;

interface Place {
  sort: number;
  id: string;
}

type Row = Place & { thread: string };

/** The next messages that pass the filter, newest first. */
function rowsBefore(index: Database, filter: MessageFilter, before: Place, limit: number): Row[] {
  const [party, ...parties] = filter.parties ?? [];
  const table = party ? 'p' : 'm';
  const start: Condition = party ? ['p.seat = ?', party] : ['NOT m.hidden'];
  const { sql, values } = clause(party ? BY_PARTY : 'messages m', [
    start,
    [`(${table}.sort, ${table}.id) < (?, ?)`, before.sort, before.id],
    ...conditionsOf({ ...filter, parties, until: undefined }, `${table}.sort`),
  ]);
  const order = `${table}.sort DESC, ${table}.id DESC`;
  return index.all(`SELECT m.thread, m.sort, m.id FROM ${sql} ORDER BY ${order} LIMIT ?`, ...values, limit);
}

/** Scans from the newest message until it has found more than `limit` threads. */
function walk(index: Database, filter: MessageFilter, limit: number): { rows: Row[]; more: boolean } {
  const latest = new Map<string, Row>();
  const step = limit * 2;
  let next: Place | undefined = { sort: filter.until ?? Number.MAX_SAFE_INTEGER, id: '' };
  for (let read = 0; next && latest.size <= limit && read < limit * MAX_ROWS_FOR_A_THREAD; read += step) {
    const rows = rowsBefore(index, filter, next, step);
    for (const row of rows) if (!latest.has(row.thread)) latest.set(row.thread, row);
    next = rows[step - 1];
  }
  return { rows: [...latest.values()], more: next !== undefined };
}

/** The latest matching message of each thread, newest first. `more` means that a higher limit may find more. */
export function latestOfThreads(
  index: Database,
  filter: MessageFilter,
  limit: number,
): { ids: string[]; more: boolean } {
  // `parties` is sorted only within one seat, so scan each seat of a group separately.
  const [group, ...anyOf] = filter.anyOf ?? [];
  const filters =
    group && !filter.parties?.length ? group.map((seat) => ({ ...filter, anyOf, parties: [seat] })) : [filter];
  const walks = filters.map((each) => walk(index, each, limit));
  const latest = new Map<string, string>();
  const newestFirst = walks.flatMap(({ rows }) => rows).sort((a, b) => b.sort - a.sort || (a.id < b.id ? 1 : -1));
  for (const { thread, id } of newestFirst) if (!latest.has(thread)) latest.set(thread, id);
  return { ids: [...latest.values()].slice(0, limit), more: latest.size > limit || walks.some(({ more }) => more) };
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
