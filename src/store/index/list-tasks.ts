import type { Database } from '../database.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

// SQLite uses the partial index only if the query repeats its condition.
const IN_STATE = "INDEXED BY tasks_unclosed WHERE state IN ('open', 'held') AND state = ?";

/** The ids of the tasks in one state, and who holds each: high salience first, then oldest first. */
export function tasksThatAre(
  index: Database,
  state: 'open' | 'held',
): { id: string; holder: string | null; hold: string }[] {
  return index.all(
    `SELECT id, hold, standing ->> 'holder' AS holder FROM tasks ${IN_STATE} ORDER BY urgent DESC, sort, id`,
    state,
  );
}

/** The answers and cancellations that closed a task, newest first, among the latest `lookedAt` messages since a time. */
export function taskClosings(index: Database, since: number, lookedAt = -1): StoredMessage[] {
  const latest = `SELECT n, parent FROM messages INDEXED BY messages_sort WHERE sort >= ? AND NOT hidden
    ORDER BY sort DESC LIMIT ?`;
  const from = `(${latest}) latest CROSS JOIN tasks t ON t.id = latest.parent CROSS JOIN messages m ON m.n = latest.n
    WHERE t.standing ->> 'answer' = m.id OR (t.state = 'cancelled' AND m.sender = t.sender AND m.header ->> 'cancels')
    ORDER BY m.sort DESC`;
  return selectMessages(index, from, since, lookedAt);
}
