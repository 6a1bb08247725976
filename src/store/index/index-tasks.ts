// An open task is in the inboxes of its whole pool. After that it is only in its holder's.

import type { Ending, Hold } from '../../mail/holds.ts';
import { LONGEST_RESERVATION_MS, stemOf, taskIdOf } from '../../mail/holds.ts';
import type { MessageHeader } from '../../mail/message.ts';
import type { SeatId } from '../../mail/names.ts';
import { splitReader } from '../../mail/names.ts';
import { poolMembers, standingOfTask } from '../../mail/tasks.ts';
import { type Database, parseRow } from '../database.ts';
import { cancellationOf, getHold, holdsOnTask, type StoredHold } from './read-holds.ts';
import { deliveredTo } from './read-messages.ts';
import { readRoster } from './read-roster.ts';

/** Recomputes a task's state and recipients. Returns whether its inbox rows must be rebuilt. */
export function settleTask(index: Database, id: string): boolean {
  const row = index.get<{ header: string; sort: number }>(
    'SELECT header, sort FROM messages WHERE id = ? AND NOT hidden',
    id,
  );
  const task = parseRow<MessageHeader>(row?.header);
  if (!row || !task?.task || !task.sender) {
    if (!row) index.run('DELETE FROM deliveries WHERE id = ?', id);
    return index.run('DELETE FROM tasks WHERE id = ?', id) > 0;
  }
  const closing = `SELECT header FROM messages WHERE parent = ? AND resolution IN ('done', 'refused') AND NOT hidden
    ORDER BY sort, id`;
  const records = {
    task,
    standing: holdsOnTask(index, id, 'standing'),
    answers: index.column<string>(closing, id).map((header) => parseRow<MessageHeader>(header)),
    cancelledAt: cancellationOf(index, task),
  };
  const roster = readRoster(index);
  const standing = standingOfTask(records, roster);
  const { state, hold = null, holder } = standing;
  const changed = index.run(
    `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET sort = excluded.sort, state = excluded.state, hold = excluded.hold, standing = excluded.standing
     WHERE (sort, standing) != (excluded.sort, excluded.standing)`,
    ...[id, row.sort, +(task.salience === 'high'), task.sender, ` ${task.task.join(' ')} `, task.here ?? ''],
    ...[state, hold, JSON.stringify(standing)],
  );

  const readers = (state === 'open' ? poolMembers(roster, task) : holder ? [holder] : []).toSorted();
  if (readers.join() === deliveredTo(index, id).join()) return changed > 0;
  index.run('DELETE FROM deliveries WHERE id = ?', id);
  for (const { seat, track } of readers.map(splitReader))
    index.run('INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?)', id, seat, track);
  return true;
}

/** The tasks that a roster change can affect, through their pool or their holder. */
export function tasksThatFollowRoster(index: Database): string[] {
  return index.column("SELECT id FROM tasks INDEXED BY tasks_unclosed WHERE state IN ('open', 'held')");
}

/** `came` is the record's date, corrected by `believableDates`. */
export function addHold(index: Database, hold: Hold, came: number): void {
  const date = Date.parse(hold.date);
  const endFrom = (start: number): number | undefined =>
    hold.until === undefined ? undefined : start + Math.min(hold.until - date, LONGEST_RESERVATION_MS);
  const stored: StoredHold = {
    ...hold,
    until: endFrom(date),
    untilIfDoubted: came === date ? undefined : endFrom(came),
  };
  const values = [hold.id, splitReader(hold.holder).seat, stemOf(hold.thing), endFrom(Math.max(date, came)) ?? null];
  index.run('INSERT OR IGNORE INTO holds VALUES (?, ?, ?, ?, ?)', ...values, JSON.stringify(stored));
}

/** Returns the id of the message whose state may have changed. */
export function addEnding(
  index: Database,
  { target, how, reason = '' }: Ending,
  seat: SeatId,
  at: string,
): string | undefined {
  const add = `INSERT INTO endings VALUES (?, ?, ?, ?, nullif(?, '')) ON CONFLICT DO UPDATE
    SET at = excluded.at, reason = excluded.reason WHERE excluded.at < at`;
  index.run(add, target, how, seat, at, reason);
  const thing = getHold(index, target)?.thing;
  return how === 'cancelled' ? target : thing && taskIdOf(thing);
}
