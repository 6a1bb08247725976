import { type Ending, type Hold, LONGEST_RESERVATION_MS, stemOf, stemsAbove, type Thing } from '../../mail/holds.ts';
import type { SeatId } from '../../mail/names.ts';
import { canHold, type TaskStanding } from '../../mail/tasks.ts';
import { type Database, parseRow, type SqlValue } from '../database.ts';
import { CLOCK_TOLERANCE_MS } from './meta.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';
import { readRoster } from './read-roster.ts';

const IS_RELEASED = "EXISTS (SELECT 1 FROM endings WHERE (target, how, seat) = (h.id, 'released', h.seat))";
const IS_SUCCEEDED = "EXISTS (SELECT 1 FROM endings WHERE (target, how) = (h.id, 'succeeded'))";
const STANDS = `NOT ${IS_RELEASED} AND NOT ${IS_SUCCEEDED}`;

/** Always check this many of the latest holds, since a slow clock can give a new one an old date. */
const LATEST_HOLDS = 1000;

/**
 * A reservation dated in the future is timed from its arrival, and ends at `untilIfDoubted`. That is decided on each
 * read, because the wrong clock may be ours.
 */
export type StoredHold = Hold & { untilIfDoubted?: number };

function asBelieved(stored: StoredHold): Hold {
  if (stored.untilIfDoubted === undefined) return stored;
  const { untilIfDoubted, ...hold } = stored;
  return Date.parse(hold.date) > Date.now() + CLOCK_TOLERANCE_MS ? { ...hold, until: untilIfDoubted } : hold;
}

function selectHolds(index: Database, from: string, ...values: SqlValue[]): Hold[] {
  const rows = index.value<string>(`SELECT '[' || group_concat(hold) || ']' FROM ${from}`, ...values);
  return parseRow<StoredHold[]>(rows ?? '[]').map(asBelieved);
}

export function getHold(index: Database, id: string): Hold | undefined {
  return selectHolds(index, 'holds WHERE id = ?', id)[0];
}

export function holdsOfRecord(index: Database, hash: string): Hold[] {
  return selectHolds(index, "holds WHERE id BETWEEN ?1 || '.' AND ?1 || '/'", hash);
}

/** The holds on a task, oldest first. `unsucceeded` are those that no later hold follows, including released ones. */
export function holdsOnTask(index: Database, id: string, which: 'all' | 'standing' | 'unsucceeded'): Hold[] {
  const test = { all: 'true', standing: STANDS, unsucceeded: `NOT ${IS_SUCCEEDED}` }[which];
  const holds = selectHolds(index, `holds h WHERE stem = ? AND ${test}`, stemOf(`task:${id}`));
  return holds.sort((a, b) => (a.date < b.date ? -1 : 1));
}

export function isStanding(index: Database, id: string): boolean {
  return index.value(`SELECT 1 FROM holds h WHERE id = ? AND ${STANDS}`, id) === 1;
}

/** Whether a standing reservation still applies: it has not expired, its task is still held, and its seat is active. */
export function isInForce(index: Database, { until = 0, during, holder }: Hold): boolean {
  const taskGoesOn = !during || index.value("SELECT 1 FROM tasks WHERE hold = ? AND state = 'held'", during) === 1;
  return until > Date.now() && taskGoesOn && canHold(readRoster(index), holder);
}

/** The standing holds that could clash with `near` and pass the SQL `test`, where `?2` is `value`. */
function standingNear(index: Database, near: Thing, test: string, value: number): Hold[] {
  const stem = stemOf(near);
  const from = (stems: string): string => `holds h INDEXED BY holds_stem WHERE ${stems} AND (${test}) AND ${STANDS}`;
  return [
    ...selectHolds(index, from('stem IN (SELECT value FROM json_each(?1))'), JSON.stringify(stemsAbove(stem)), value),
    ...selectHolds(index, from('stem > ?1 AND stem < ?1 || char(1114111)'), stem, value),
  ];
}

/**
 * The standing reservations that expire after `time`: those that could clash with `near`, or else all up to `before`.
 */
export function standingReservations(
  index: Database,
  time: number,
  near?: Thing,
  before = Number.MAX_SAFE_INTEGER,
): Hold[] {
  const between = `holds h INDEXED BY holds_until WHERE until > ? AND until < ? AND ${STANDS}`;
  const holds = near ? standingNear(index, near, 'until > ?2', time) : selectHolds(index, between, time, before);
  return holds.filter(({ until = 0 }) => until > time);
}

/**
 * The standing reservations that a machine with a slow clock might still honour: the last day's, and the latest added.
 */
export function recentReservations(index: Database, near: Thing): Hold[] {
  const isRecent = `until > ?2 OR rowid > (SELECT max(rowid) FROM holds) - ${LATEST_HOLDS}`;
  return standingNear(index, near, isRecent, Date.now() - LONGEST_RESERVATION_MS);
}

export interface StoredEnding extends Ending {
  seat: SeatId;
  at: string;
}

export function endingOf(index: Database, target: string, how: Ending['how'], seat: SeatId): StoredEnding | undefined {
  return index.get('SELECT * FROM endings WHERE (target, how, seat) = (?, ?, ?)', target, how, seat);
}

/** When a request's sender cancelled it. */
export function cancellationOf(
  index: Database,
  { id, sender = '' }: { id: string; sender?: SeatId },
): string | undefined {
  return endingOf(index, id, 'cancelled', sender)?.at;
}

/** The last rowids of the `holds` and `endings` tables, for reading only newer rows. */
export type HoldsCursor = [holds: number, endings: number];

export function holdsCursor(index: Database): HoldsCursor {
  const query = 'SELECT (SELECT max(rowid) FROM holds) AS holds, (SELECT max(rowid) FROM endings) AS endings';
  const { holds, endings } = index.get<Record<string, number | null>>(query) ?? {};
  return [holds ?? 0, endings ?? 0];
}

/**
 * Since the cursor: new live reservations and contested task holds, cancellations, and takeovers of `machine`'s holds.
 */
export function holdNewsSince(
  index: Database,
  [holds, endings]: HoldsCursor,
  machine: string,
): { holds: Hold[]; endings: StoredEnding[] } {
  const isContested =
    'until IS NULL AND EXISTS (SELECT 1 FROM holds other WHERE other.stem = h.stem AND other.id != h.id)';
  const endedOurs = `EXISTS (SELECT 1 FROM holds h WHERE id = target AND h.seat BETWEEN ?2 || '/' AND ?2 || '0' AND NOT ${IS_RELEASED})`;
  return {
    holds: selectHolds(
      index,
      `holds h WHERE rowid > ? AND (until > ? OR (${isContested})) AND ${STANDS}`,
      holds,
      Date.now(),
    ),
    endings: index.all(
      `SELECT * FROM endings WHERE rowid > ?1 AND (how = 'cancelled' OR (how = 'succeeded' AND ${endedOurs}))`,
      endings,
      machine,
    ),
  };
}

export function getTask(index: Database, id: string): TaskStanding | undefined {
  return parseRow(index.value<string>('SELECT standing FROM tasks WHERE id = ?', id));
}

const TASKS_IN_ORDER = 'ORDER BY urgent DESC, t.sort, t.id';

/** The tasks that are open or held, high salience first, then oldest first. */
export function unclosedTasks(index: Database, limit: number): { messages: StoredMessage[]; total: number } {
  const where = "WHERE state IN ('open', 'held')";
  const from = `tasks t INDEXED BY tasks_unclosed CROSS JOIN messages m USING (id) ${where} ${TASKS_IN_ORDER} LIMIT ?`;
  return {
    messages: selectMessages(index, from, limit || -1),
    total: index.value(`SELECT count(*) FROM tasks INDEXED BY tasks_unclosed ${where}`) ?? 0,
  };
}

export interface Worker {
  seat: SeatId;
  /** The pool entries that match this worker. See `poolEntriesFor`. */
  named: string[];
  groups: string[];
  /** The id of the worker's clone. */
  clone?: string;
}

export interface OpenTask {
  id: string;
  /** 1 for a task sent with `--here`. */
  here: number;
  /** 1 if the worker's seat has held it before. */
  gaveBack: number;
  timesTaken: number;
}

export function hasUnclosedTasks(index: Database): boolean {
  return index.value("SELECT 1 FROM tasks INDEXED BY tasks_unclosed WHERE state IN ('open', 'held') LIMIT 1") === 1;
}

/** The ids of the open tasks that a worker may take, in the order in which to take them. */
export function openTaskIds(index: Database, { seat, named, groups, clone = '' }: Worker): OpenTask[] {
  const has = (entries: string): string =>
    `EXISTS (SELECT 1 FROM json_each(${entries}) WHERE instr(pool, ' ' || value || ' '))`;
  const holds = "FROM holds WHERE stem = 'task:' || t.id || '/'";
  // Tasks that this seat has released go last, or it would take the same one again.
  const query = `SELECT id, here != '' AS here, EXISTS (SELECT 1 ${holds} AND seat = ?1) AS gaveBack,
    (SELECT count(*) ${holds}) AS timesTaken FROM tasks t INDEXED BY tasks_unclosed
    WHERE state IN ('open', 'held') AND state = 'open' AND t.here IN ('', ?4) AND (${has('?2')} OR (sender != ?1 AND ${has('?3')}))
    ORDER BY gaveBack, urgent DESC, sort, id`;
  return index.all(query, seat, JSON.stringify(named), JSON.stringify(groups), clone);
}

/** Those of these tasks that were not sent with --no-nudge. */
export function whichMayRing(index: Database, ids: string[]): string[] {
  const query = "SELECT m.id FROM json_each(?) CROSS JOIN messages m ON m.id = value WHERE header ->> 'nudge' IS NOT 0";
  return index.column(query, JSON.stringify(ids));
}

export function countTasksEverHeld(index: Database, seat: SeatId): number {
  return index.value('SELECT count(DISTINCT stem) FROM holds WHERE seat = ? AND until IS NULL', seat) ?? 0;
}

/** The tasks that a seat or any of its tracks holds. */
export function tasksHeldBy(index: Database, seat: SeatId): StoredMessage[] {
  const from = `tasks t INDEXED BY tasks_unclosed CROSS JOIN messages m USING (id)
    WHERE state IN ('open', 'held') AND state = 'held' AND standing ->> 'holder' BETWEEN ?1 AND ?1 || '$'`;
  return selectMessages(index, `${from} ${TASKS_IN_ORDER}`, seat);
}

/** For each seat that holds tasks, their subjects. */
export function heldTaskSubjects(index: Database): Record<SeatId, string[] | undefined> {
  const query = `SELECT json_group_object(seat, json(subjects)) FROM (
    SELECT h.seat, json_group_array(m.header ->> 'subject' ORDER BY t.sort) AS subjects FROM tasks t INDEXED BY tasks_hold
    CROSS JOIN holds h ON h.id = t.hold CROSS JOIN messages m ON m.id = t.id WHERE state = 'held' GROUP BY h.seat)`;
  return parseRow(index.value<string>(query) ?? '{}');
}

/** The held tasks sent from `machine` whose sender has no notice yet with the key `<key><hold id>`. */
export function heldTasksNotToldOf(index: Database, machine: string, key: string): (TaskStanding & { id: string })[] {
  const query = `SELECT json_group_array(json_set(standing, '$.id', id)) FROM tasks t INDEXED BY tasks_hold
    WHERE state = 'held' AND sender BETWEEN ?1 || '/' AND ?1 || '0'
    AND NOT EXISTS (SELECT 1 FROM messages WHERE sender = t.sender AND key = ?2 || hold)`;
  return parseRow(index.value<string>(query, machine, key) ?? '[]');
}

/** The sender's open tasks that no active seat can take. */
export function tasksWithoutPool(index: Database, sender: SeatId): string[] {
  const query = `SELECT id FROM tasks t INDEXED BY tasks_unclosed WHERE state IN ('open', 'held') AND sender = ?
    AND NOT EXISTS (SELECT 1 FROM deliveries WHERE id = t.id)`;
  return index.column(query, sender);
}
