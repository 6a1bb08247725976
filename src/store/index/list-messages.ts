// Each listing starts from the narrowest index that its filters allow, so its cost depends on the result size.

import type { Reader, SeatId } from '../../mail/names.ts';
import type { Database, SqlValue } from '../database.ts';
import { parseRow } from '../database.ts';
import { inboxCounts, type StoredMessage, selectMessages } from './read-messages.ts';
import { EVERY_MESSAGE } from './schema.ts';
import { searchQuery } from './search-words.ts';

export interface MessageFilter {
  /** Seats and tracks that must each have sent or received the message. */
  parties?: SeatId[];
  /** In each group, at least one seat must have sent or received it. */
  anyOf?: SeatId[][];
  /** One of these sent it. */
  from?: SeatId[];
  thread?: string;
  codeBranch?: string;
  since?: number;
  until?: number;
}

export interface Page {
  /** Newest first. */
  messages: StoredMessage[];
  total: number;
}

/** Stop counting here, since a common word would otherwise scan the whole mailbox. */
export const MAX_MATCHES_COUNTED = 1000;

/** Search finds matches in arrival order. Sort this many pages of them by date, since mail can arrive late. */
const PAGES_SORTED = 4;

export type Condition = [sql: string, ...values: SqlValue[]];

const TOOK_PART = 'EXISTS (SELECT 1 FROM parties WHERE sort = m.sort AND id = m.id AND seat';

/** One seat is compared with `=`, which lets SQLite keep an index's order. */
function isOneOf(column: string, seats: SeatId[]): Condition {
  return [seats.length === 1 ? `${column} = ?` : `${column} IN (${seats.map(() => '?').join()})`, ...seats];
}

export function conditionsOf(filter: MessageFilter, sort = 'm.sort'): Condition[] {
  const given = (sql: string, value: SqlValue | undefined): Condition[] => (value === undefined ? [] : [[sql, value]]);
  return [
    ...(filter.parties ?? []).flatMap((seat) => given(`${TOOK_PART} = ?)`, seat)),
    ...(filter.anyOf ?? []).flatMap((seats) =>
      given(`${TOOK_PART} IN (SELECT value FROM json_each(?)))`, JSON.stringify(seats)),
    ),
    ...(filter.from ? [isOneOf('m.sender', filter.from)] : []),
    ...given('m.thread = ?', filter.thread),
    ...given('m.branch = ?', filter.codeBranch),
    ...given(`${sort} >= ?`, filter.since),
    ...given(`${sort} < ?`, filter.until),
  ];
}

export function clause(tables: string, conditions: Condition[]): { sql: string; values: SqlValue[] } {
  const sql = `${tables} WHERE ${conditions.map(([test]) => test).join(' AND ')}`;
  return { sql, values: conditions.flatMap(([, ...values]) => values) };
}

function countRows(index: Database, tables: string, conditions: Condition[]): number {
  const { sql, values } = clause(tables, conditions);
  return index.value(`SELECT count(*) FROM ${sql}`, ...values) ?? 0;
}

/** A limit of 0 means all. */
function selectRows(
  index: Database,
  tables: string,
  conditions: Condition[],
  order: string,
  limit: number,
): StoredMessage[] {
  const { sql, values } = clause(tables, conditions);
  return selectMessages(index, `${sql} ORDER BY ${order} LIMIT ?`, ...values, limit || -1);
}

const newestFirst = (table: string): string => `${table}.sort DESC, ${table}.id DESC`;

export type InboxView = 'listed' | 'unread' | 'owed';

export function listInbox(
  index: Database,
  reader: Reader,
  view: InboxView,
  { from, thread }: Pick<MessageFilter, 'from' | 'thread'>,
  limit: number,
): Page & { unread: number } {
  const inbox = view === 'listed' ? 'inbox i' : `inbox i INDEXED BY inbox_${view}`;
  const tables =
    thread === undefined
      ? `${inbox} CROSS JOIN messages m ON m.n = i.n`
      : 'messages m CROSS JOIN inbox i ON (i.sort, i.id) = (m.sort, m.id) AND NOT m.hidden';
  const conditions: Condition[] = [['i.reader = ?', reader], [`i.${view}`], ...conditionsOf({ thread })];
  if (from !== undefined) conditions.push(isOneOf('i.sender', from));
  const messages = selectRows(index, tables, conditions, newestFirst(thread === undefined ? 'i' : 'm'), limit);

  const counted = thread === undefined ? inbox : tables;
  const kept = from === undefined && thread === undefined ? inboxCounts(index, reader) : undefined;
  const total = kept?.[view] ?? countRows(index, counted, conditions);
  const unread = kept && view !== 'owed' ? kept.unread : countRows(index, counted, [...conditions, ['i.unread']]);
  return { messages, total, unread };
}

/** The senders' messages that still wait for an answer, newest first, with who owes it. */
export function listAwaited(index: Database, senders: SeatId[]): { id: string; owedBy: Reader[] }[] {
  const [isTheirs, ...values] = isOneOf('sender', senders);
  const query = `SELECT id, group_concat(reader, ' ') AS readers FROM inbox INDEXED BY inbox_awaited
    WHERE owed AND addressed AND ${isTheirs} GROUP BY sort, id ORDER BY sort DESC, id DESC`;
  const rows = index.all<{ id: string; readers: string }>(query, ...values);
  return rows.map(({ id, readers }) => ({ id, owedBy: readers.split(' ') }));
}

export function listHistory(index: Database, filter: MessageFilter, limit: number): Page {
  const { parties = [] } = filter;
  const from = filter.from?.length === 1 ? filter.from[0] : undefined;
  const seat = from ?? parties[0];
  if (!seat || filter.thread !== undefined) {
    const conditions: Condition[] = [['NOT m.hidden'], ...conditionsOf(filter)];
    // Redundant, but in a form that lets SQLite use the `parties` index.
    const group = filter.from ?? filter.anyOf?.[0];
    if (group && filter.thread === undefined)
      conditions.push([
        'm.id IN (SELECT id FROM parties WHERE seat IN (SELECT value FROM json_each(?)))',
        JSON.stringify(group),
      ]);
    const total =
      conditions.length === 1 ? inboxCounts(index, EVERY_MESSAGE).listed : countRows(index, 'messages m', conditions);
    return { messages: selectRows(index, 'messages m', conditions, newestFirst('m'), limit), total };
  }
  const rest = { ...filter, from: from ? undefined : filter.from, parties: parties.filter((party) => party !== seat) };
  const conditions: Condition[] = [
    [from ? 'p.seat = ? AND p.sent' : 'p.seat = ?', seat],
    ...conditionsOf(rest, 'p.sort'),
  ];
  const tables = 'parties p CROSS JOIN messages m ON m.id = p.id';
  // Count without the join when possible: `parties` has the `sort` and `id` columns that most filters need.
  const needsMessage = filter.codeBranch !== undefined || rest.from !== undefined;
  const forCount = conditions.map(([sql, ...values]): Condition => [sql.replace(/\bp\./g, 'm.'), ...values]);
  const total = needsMessage ? countRows(index, tables, conditions) : countRows(index, 'parties m', forCount);
  return { messages: selectRows(index, tables, conditions, newestFirst('p'), limit), total };
}

/** Converts the date filters to a rowid range, which FTS5 can apply without reading the messages. */
function arrivalBounds(index: Database, { since, until }: MessageFilter): Condition[] {
  if (since === undefined && until === undefined) return [];
  const query = `SELECT min(n) AS first, max(n) AS last FROM messages INDEXED BY messages_sort
    WHERE sort >= ? AND sort < ? AND NOT hidden`;
  const span = index.get<Record<string, number | null>>(query, since ?? 0, until ?? Number.MAX_SAFE_INTEGER);
  return [['words.rowid BETWEEN CAST(? AS INT) AND CAST(? AS INT)', span?.first ?? 0, span?.last ?? 0]];
}

/** The latest messages that hold every word. The total stops at MAX_MATCHES_COUNTED, or at the limit if that is more. */
export function searchMessages(index: Database, words: string, filter: MessageFilter, limit: number): Page {
  const { parties = [], anyOf = [], from } = filter;
  const groups = [...parties.map((seat) => [seat]), ...anyOf, ...(from ? [from] : [])];
  const rest = conditionsOf({ ...filter, parties: [], anyOf: undefined });
  const conditions: Condition[] = [
    ['words MATCH ?', searchQuery(index, words, groups)],
    ...arrivalBounds(index, filter),
    ...rest,
  ];
  // One search gives both the page and the total, since a prefix query costs the same whatever its limit.
  const { sql, values } = clause(
    rest.length > 0 ? 'words CROSS JOIN messages m ON m.n = words.rowid' : 'words',
    conditions,
  );
  const most = limit === 0 ? -1 : Math.max(MAX_MATCHES_COUNTED, limit);
  const query = `SELECT json_group_array(n ORDER BY n DESC)
    FROM (SELECT words.rowid AS n FROM ${sql} ORDER BY words.rowid DESC LIMIT ?)`;
  const found = parseRow<number[]>(index.value<string>(query, ...values, most)) ?? [];
  const page: Condition = [
    'm.n IN (SELECT value FROM json_each(?))',
    JSON.stringify(found.slice(0, limit * PAGES_SORTED || undefined)),
  ];
  return { messages: selectRows(index, 'messages m', [page], newestFirst('m'), limit), total: found.length };
}

/** Whether any mail addressed to exactly this reader (and not inherited from its seat) is unread or owed. */
export function hasOwnMailWaiting(index: Database, reader: Reader): boolean {
  return ['unread', 'owed'].some((view) =>
    index.value(
      `SELECT 1 FROM inbox INDEXED BY inbox_${view} WHERE reader = ? AND ${view} AND addressed LIMIT 1`,
      reader,
    ),
  );
}
