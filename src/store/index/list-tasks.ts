import type { Database } from '../database.ts';

// SQLite uses the partial index only if the query repeats its condition.
const IN_STATE = "INDEXED BY tasks_unclosed WHERE state IN ('open', 'held') AND state = ?";

/** The tasks in one state, with their holders: high salience first, then oldest first. */
export function tasksThatAre(index: Database, state: 'open' | 'held'): { id: string; holder: string; hold: string }[] {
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
