import type { SeatId } from '../../mail/names.ts';
import type { TaskStanding } from '../../mail/tasks.ts';
import { type Database, parseRow } from '../database.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

// SQLite uses the partial index only if the query repeats its condition.
const IN_STATE = "INDEXED BY tasks_unclosed WHERE state IN ('open', 'held') AND state = ?";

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
export function heldTasksWithoutNotice(
  index: Database,
  machine: string,
  key: string,
): (TaskStanding & { id: string })[] {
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

/** The tasks in one state, with their holders: high salience first, then oldest first. */
export function tasksInState(index: Database, state: 'open' | 'held'): { id: string; holder: string; hold: string }[] {
  return index.all(
    `SELECT id, hold, coalesce(standing ->> 'holder', '') AS holder FROM tasks ${IN_STATE} ORDER BY urgent DESC, sort, id`,
    state,
  );
}

/** The ids of tasks closed since a time, latest first. It scans at most `lookedAt` messages. */
export function tasksClosedSince(index: Database, since: number, lookedAt = -1): string[] {
  const latest = `SELECT n, parent FROM messages INDEXED BY messages_sort WHERE sort >= ? AND NOT hidden
    ORDER BY sort DESC LIMIT ?`;
  const query = `SELECT t.id FROM (${latest}) latest CROSS JOIN tasks t ON t.id = latest.parent
    CROSS JOIN messages m ON m.n = latest.n
    WHERE t.standing ->> 'answer' = m.id OR (t.state = 'cancelled' AND m.sender = t.sender AND m.header ->> 'cancels')
    GROUP BY t.id ORDER BY max(m.sort) DESC`;
  return index.column(query, since, lookedAt);
}
