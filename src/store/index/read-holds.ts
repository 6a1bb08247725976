import { type Ending, type Hold, LONGEST_RESERVATION_MS, stemOf, stemsAbove, type Thing } from '../../mail/holds.ts';
import type { SeatId } from '../../mail/names.ts';
import { canHold } from '../../mail/tasks.ts';
import { type Database, parseRow, type SqlValue } from '../database.ts';
import { CLOCK_TOLERANCE_MS } from './meta.ts';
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
