// Indexing has two phases, so that the result does not depend on the order of records. The `add…` functions store
// records and note the affected messages. `settle` then recomputes those messages' derived rows.

import type { Message, MessageHeader } from '../../mail/message.ts';
import { type SeatId, splitReader } from '../../mail/names.ts';
import type { Mark } from '../../mail/record-kinds.ts';
import { searchedText } from '../../mail/words.ts';
import { type Database, parseRow } from '../database.ts';
import { FILL_INBOXES, FILL_INBOXES_OF_PEOPLE, FILL_ONE_INBOX } from './fill-inboxes.ts';
import { updateExpiries } from './index-expiry.ts';
import { settleTask, tasksThatFollowRoster } from './index-tasks.ts';
import { readBody } from './read-messages.ts';
import { EVERY_MESSAGE } from './schema.ts';
import { partyWord, searchableText, trackParty } from './search-words.ts';

/** Message ids whose derived rows are stale. The value is the one seat affected, or null for all. */
export type Unsettled = Map<string, SeatId | null>;

/** A key in `Unsettled` that means every open or held task. */
export const ROSTER_CHANGED = '*';

interface Row {
  n: number;
  id: string;
  parent: string | null;
  came: number;
  sort: number | null;
  thread: string | null;
  hidden: number;
  isTask: number;
  header: string;
}

function findRow(index: Database, id: string): Row | undefined {
  return index.get('SELECT n, id, parent, came, sort, thread, hidden, isTask, header FROM messages WHERE id = ?', id);
}

export function unsettle(unsettled: Unsettled, id: string, seat: SeatId | null = null): void {
  unsettled.set(id, unsettled.has(id) && unsettled.get(id) !== seat ? null : seat);
}

export function addMark(
  index: Database,
  unsettled: Unsettled,
  seat: SeatId,
  { id, kind, track = '', at, by = '' }: Omit<Mark, 'kind'> & { kind: Mark['kind'] | 'answered' },
): void {
  index.run(
    `INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET at = excluded.at, by = excluded.by WHERE (excluded.at, excluded.by) < (at, by)`,
    ...[id, seat, kind, track, at, by],
  );
  if (kind !== 'seen') unsettle(unsettled, id, kind === 'retracted' ? null : seat);
}

/** The FTS5 command, rowid and two column values for one change to the search index. */
type WordsChange = ['delete' | null, number, string, string];

/** Run these together, because FTS5 flushes its buffer whenever a statement on another table comes in between. */
function changeWords(index: Database, changes: WordsChange[]): void {
  for (const change of changes)
    index.run('INSERT INTO words (words, rowid, text, parties) VALUES (?, ?, ?, ?)', ...change);
  const added = changes.reduce((sum, [command]) => sum + (command ? -1 : 1), 0);
  if (added === 0) return;
  index.run(
    'INSERT INTO counts VALUES (?1, ?2, 0, 0) ON CONFLICT DO UPDATE SET listed = listed + ?2',
    EVERY_MESSAGE,
    added,
  );
}

/** Adds or removes the message's `parties` rows, and returns the matching change to the search index. */
function setVisible(index: Database, row: Row, header: MessageHeader, visible: boolean): WordsChange {
  const seats = new Set([header.sender ?? [], header.recipients.map((reader) => splitReader(reader).seat)].flat());
  for (const track of [header.track, ...header.recipients.map((reader) => splitReader(reader).track)])
    if (track) seats.add(trackParty(track));
  const text = searchableText(searchedText(header, readBody(index, row)));
  for (const seat of seats) {
    if (visible)
      index.run('INSERT INTO parties VALUES (?, ?, ?, ?)', seat, row.sort, row.id, +(seat === header.sender));
    else index.run('DELETE FROM parties WHERE (seat, sort, id) = (?, ?, ?)', seat, row.sort, row.id);
  }
  return [visible ? null : 'delete', row.n, text, [...seats].map(partyWord).join(' ')];
}

/** An answer acks its message too. */
function markAnswered(index: Database, unsettled: Unsettled, answer: MessageHeader): void {
  const { replyTo, resolution, sender, track, date, by } = answer;
  if (replyTo && resolution && sender)
    addMark(index, unsettled, sender, { id: replyTo, kind: 'answered', track, at: date, by });
}

/** Deletes every row of a message, including those in the search index. */
export function removeMessage(index: Database, unsettled: Unsettled, id: string): void {
  const row = findRow(index, id);
  if (!row) return;
  const header = parseRow<MessageHeader>(row.header);
  if (!row.hidden) changeWords(index, [setVisible(index, row, header, false)]);
  for (const table of ['inbox', 'bodies', 'messages']) index.run(`DELETE FROM ${table} WHERE n = ?`, row.n);
  for (const table of ['deliveries', 'tasks']) index.run(`DELETE FROM ${table} WHERE id = ?`, id);
  if (header.replyTo) {
    // Only the first answer has a mark, so recompute it from those that remain.
    index.run("DELETE FROM marks WHERE id = ? AND kind = 'answered'", header.replyTo);
    for (const answer of index.column<string>('SELECT header FROM messages WHERE parent = ?', header.replyTo))
      markAnswered(index, unsettled, parseRow(answer));
    unsettle(unsettled, header.replyTo);
  }
  for (const child of index.column<string>('SELECT id FROM messages WHERE parent = ?', id)) unsettle(unsettled, child);
}

/** Two copies of a keyed message may have different recipients. Deliver to both sets. */
function mergeCopies(a: MessageHeader, b: MessageHeader): MessageHeader {
  // The order is arbitrary, but must be the same in every clone.
  const rank = ({ date, hash, from }: MessageHeader): string => `${date} ${hash} ${from}`;
  const [shown, other] = rank(a) <= rank(b) ? [a, b] : [b, a];
  const labels = new Map(
    [other, shown].flatMap(({ recipients, to }) => recipients.map((reader, at) => [reader, to[at] ?? ''] as const)),
  );
  const recipients = [...labels.keys()].sort();
  return { ...shown, recipients, to: recipients.map((reader) => labels.get(reader) ?? ''), hasCopies: true };
}

/** `came` is the message's date, corrected by `believableDates`. */
export function addMessage(index: Database, unsettled: Unsettled, { body, ...added }: Message, came: number): void {
  const known = findRow(index, added.id);
  if (known?.header === JSON.stringify(added)) return;
  const header = known ? mergeCopies(parseRow(known.header), added) : added;
  if (known) removeMessage(index, unsettled, added.id);
  const { id, sender, track = '', replyTo, resolution, key, codeBranch } = header;
  const columns = [known?.n, id, sender, track, replyTo, sender && resolution, key, codeBranch].map(
    (value) => value ?? null,
  );
  // It stays hidden until `settle` sets its sort order and thread.
  index.run(
    'INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, 1, ?, ?)',
    ...columns,
    Math.min(came, known?.came ?? came),
    +Boolean(header.task),
    JSON.stringify(header),
  );
  index.run('INSERT INTO bodies VALUES (last_insert_rowid(), ?)', Buffer.from(body));
  for (const reader of header.recipients) {
    const recipient = splitReader(reader);
    index.run('INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?)', id, recipient.seat, recipient.track);
  }
  markAnswered(index, unsettled, header);
  unsettle(unsettled, id);
}

/**
 * Sets a message's sort order, thread and visibility. A reply always sorts after its parent, even if it arrived first.
 */
function place(index: Database, unsettled: Unsettled, row: Row, words: WordsChange[]): void {
  const header = parseRow<MessageHeader>(row.header);
  const parent = header.replyTo ? findRow(index, header.replyTo) : undefined;
  const sort = Math.max(row.came, (parent?.sort ?? 0) + 1);
  const thread = header.thread ?? parent?.thread ?? header.id;
  const retraction = "SELECT count(*) FROM marks WHERE id = ? AND seat = ? AND kind = 'retracted'";
  const hidden = index.value<number>(retraction, row.id, header.sender ?? '') ? 1 : 0;
  if (sort === row.sort && thread === row.thread && hidden === row.hidden) return;

  if (!row.hidden) words.push(setVisible(index, row, header, false));
  index.run('UPDATE messages SET sort = ?, thread = ?, hidden = ? WHERE n = ?', sort, thread, hidden, row.n);
  if (!hidden) words.push(setVisible(index, { ...row, sort }, header, true));
  if (header.replyTo && header.resolution && header.sender) unsettle(unsettled, header.replyTo, header.sender);
  for (const child of index.column<string>('SELECT id FROM messages WHERE parent = ?', row.id))
    unsettle(unsettled, child);
}

/** The message and its unsettled ancestors, oldest first. In any other order, settling a reply chain is quadratic. */
function parentsFirst(index: Database, unsettled: Unsettled, id: string): Row[] {
  const rows: Row[] = [];
  for (let next: string | null = id; next; ) {
    const row = findRow(index, next);
    if (row) rows.push(row);
    else unsettled.delete(next);
    next = row?.parent && unsettled.get(row.parent) === null ? row.parent : null;
  }
  return rows.reverse();
}

export function settle(index: Database, unsettled: Unsettled): void {
  const words: WordsChange[] = [];
  const joined = new Set(index.column<SeatId>('SELECT seat FROM people'));
  if (updateExpiries(index)) unsettle(unsettled, ROSTER_CHANGED);
  if (unsettled.delete(ROSTER_CHANGED))
    for (const id of tasksThatFollowRoster(index)) if (settleTask(index, id)) unsettle(unsettled, id);
  // Iterating a Map also visits keys added during the loop, so a change propagates down the thread.
  for (const id of unsettled.keys()) {
    for (const row of parentsFirst(index, unsettled, id)) {
      const seat = unsettled.get(row.id);
      unsettled.delete(row.id);
      if (seat && !joined.has(seat) && !(row.isTask && settleTask(index, row.id))) {
        index.run("DELETE FROM inbox WHERE n = ?1 AND reader BETWEEN ?2 AND ?2 || '$'", row.n, seat);
        index.run(FILL_ONE_INBOX, row.id, seat);
      } else {
        place(index, unsettled, row, words);
        if (row.isTask) settleTask(index, row.id);
        // A new message has no inbox rows to delete.
        if (row.sort !== null) index.run('DELETE FROM inbox WHERE n = ?', row.n);
        index.run(joined.size > 0 ? FILL_INBOXES_OF_PEOPLE : FILL_INBOXES, row.id);
      }
    }
  }
  changeWords(index, words);
}
