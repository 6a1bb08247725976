import type { Reader } from '../../mail/names.ts';
import type { Database } from '../database.ts';
import { type StoredMessage, selectMessages } from './read-messages.ts';

export function readersThatOwe(index: Database): Reader[] {
  return index.column('SELECT reader FROM counts WHERE owed > 0');
}

/** The unanswered requests to these readers, oldest first, without tasks. */
export function owedAnswers(
  index: Database,
  readers: Reader[],
  limit: number,
): { rows: { id: string; reader: Reader }[]; total: number } {
  const from = `FROM inbox INDEXED BY inbox_asked WHERE owed AND addressed AND NOT isTask
    AND reader IN (SELECT value FROM json_each(?))`;
  const among = JSON.stringify(readers);
  return {
    rows: index.all(`SELECT id, reader ${from} ORDER BY sort, id LIMIT ?`, among, limit || -1),
    total: index.value(`SELECT count(*) ${from}`, among) ?? 0,
  };
}

/** Up to `limit` unpushed messages, in no particular order. */
export function queuedMessages(index: Database, limit: number): StoredMessage[] {
  const from = 'outbox o INDEXED BY outbox_id CROSS JOIN messages m USING (id) WHERE o.id NOT NULL AND NOT lost';
  return selectMessages(index, `${from} AND NOT hidden LIMIT ?`, limit);
}

/** The recipients of a message that have not answered it in full. */
export function readersOwing(index: Database, { n }: StoredMessage): Reader[] {
  return index.column('SELECT reader FROM inbox INDEXED BY inbox_n WHERE n = ? AND owed AND addressed', n);
}

/** A thread's unanswered requests, oldest first, with who owes each. `readers` is empty for an open task. */
export function unansweredInThread(index: Database, thread: string): { id: string; readers: Reader[] }[] {
  const query = `SELECT id, iif(EXISTS (SELECT 1 FROM tasks WHERE id = m.id AND state = 'open'), '',
      (SELECT group_concat(reader, ' ') FROM inbox INDEXED BY inbox_n WHERE n = m.n AND owed AND addressed)) AS readers
    FROM messages m WHERE thread = ? AND NOT hidden AND readers NOT NULL ORDER BY sort, id`;
  const rows = index.all<{ id: string; readers: string }>(query, thread);
  return rows.map(({ id, readers }) => ({ id, readers: readers ? readers.split(' ') : [] }));
}
