import type { Reader } from '../../mail/names.ts';
import type { Database } from '../database.ts';

/** A thread's unanswered requests, oldest first, with who owes each. `readers` is empty for an open task. */
export function unansweredInThread(index: Database, thread: string): { id: string; readers: Reader[] }[] {
  const query = `SELECT id, iif(EXISTS (SELECT 1 FROM tasks WHERE id = m.id AND state = 'open'), '',
      (SELECT group_concat(reader, ' ') FROM inbox INDEXED BY inbox_n WHERE n = m.n AND owed AND addressed)) AS readers
    FROM messages m WHERE thread = ? AND NOT hidden AND readers NOT NULL ORDER BY sort, id`;
  const rows = index.all<{ id: string; readers: string }>(query, thread);
  return rows.map(({ id, readers }) => ({ id, readers: readers ? readers.split(' ') : [] }));
}
