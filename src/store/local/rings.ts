import type { Reader } from '../../mail/names.ts';
import type { ProcessId } from '../../system/processes.ts';
import { parseRow } from '../database.ts';
import { type StoredMessage, selectMessages } from '../index/read-messages.ts';
import type { Store } from '../store.ts';
import { nextState, type RingEvent, type RingState } from './ring-states.ts';

/** One attempt to tell a reader about mail. `ring_messages` links its token to the messages. */
export interface Ring {
  token: string;
  reader: Reader;
  state: RingState;
  /** When it entered this state. */
  changed: number;
  /** Why it is held or unclear. */
  reason?: string;
  route?: 'typed' | 'native' | 'hook';
  /** Set while `typing` or `unclear`: the line, the pane's occupant, the pane, and the process that is typing. */
  attempt?: { line: string; occupant: string; target: string; ringer: ProcessId };
  /** Spawning a presence has been tried for this ring. New mail resets it. */
  spawned?: boolean;
  /** The task that it offers. Such a ring has no other messages. */
  task?: string;
  /** How many older unread messages were left out, when the backlog was too large. */
  older?: number;
}

const TOKEN_PREFIX = 'ring-';
const KEPT_FOR_MS = 30 * 24 * 60 * 60_000;

export function isToken(text: string): boolean {
  return text.startsWith(TOKEN_PREFIX);
}

function selectRings(store: Store, where: string, ...values: (string | number)[]): Ring[] {
  return store.state
    .column<string>(`SELECT ring FROM rings WHERE ${where}`, ...values)
    .map((text) => parseRow<Ring>(text));
}

export function getRing(store: Store, token: string): Ring | undefined {
  return selectRings(store, 'token = ?', token)[0];
}

export function ringsIn(store: Store, states: RingState[], reader?: Reader): Ring[] {
  const where = `state IN (SELECT value FROM json_each(?)) ${reader ? 'AND reader = ?' : ''} ORDER BY changed`;
  return selectRings(store, where, JSON.stringify(states), ...(reader ? [reader] : []));
}

export function countRings(store: Store): number {
  return store.state.value('SELECT count(*) FROM rings') ?? 0;
}

/** Newest first. */
export function ringsChangedSince(store: Store, time: number, limit = -1): Ring[] {
  return selectRings(store, 'changed > ? ORDER BY changed DESC LIMIT ?', time, limit);
}

export function ringOf(store: Store, id: string, reader: Reader): Ring | undefined {
  // For mail to a whole seat, the ring of any of its tracks will do.
  const token = "(SELECT token FROM ring_messages WHERE id = ?1 AND reader BETWEEN ?2 AND ?2 || '$' ORDER BY reader)";
  return selectRings(store, `token = ${token}`, id, reader)[0];
}

function saveRing(store: Store, ring: Ring): Ring {
  const { token, reader, state, changed } = ring;
  store.state.run(
    'INSERT OR REPLACE INTO rings VALUES (?, ?, ?, ?, ?)',
    token,
    reader,
    state,
    changed,
    JSON.stringify(ring),
  );
  return ring;
}

function newRing(store: Store, fields: Pick<Ring, 'reader' | 'state' | 'task'>): Ring {
  const token = TOKEN_PREFIX + store.state.value<string>('SELECT lower(hex(randomblob(5)))');
  return saveRing(store, { token, ...fields, changed: Date.now() });
}

function ringsOfMail(store: Store, state: RingState, reader: Reader): Ring[] {
  return ringsIn(store, [state], reader).filter(({ task }) => !task);
}

/**
 * Adds messages to the reader's ring in that state, so that waiting mail shares one ring. Skips those that have one.
 */
export function bindToRing(store: Store, reader: Reader, state: RingState, ids: string[], older: number): void {
  const unbound =
    'SELECT value FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 FROM ring_messages WHERE (id, reader) = (value, ?2))';
  const fresh = store.state.column<string>(unbound, JSON.stringify(ids), reader);
  if (fresh.length === 0) return;
  const ring = ringsOfMail(store, state, reader)[0] ?? newRing(store, { reader, state });
  if (ring.spawned) annotate(store, ring, { spawned: false });
  if (older > 0) annotate(store, ring, { older });
  store.state.run(
    'INSERT INTO ring_messages SELECT value, ?, ? FROM json_each(?)',
    reader,
    ring.token,
    JSON.stringify(fresh),
  );
}

/** Those of `ids` that already have a ring for this reader, other than a task offer. */
export function boundAsMail(store: Store, reader: Reader, ids: string[]): string[] {
  const query = `SELECT value FROM json_each(?) CROSS JOIN ring_messages m ON (m.id, m.reader) = (value, ?)
    CROSS JOIN rings USING (token) WHERE ring ->> 'task' IS NULL`;
  return store.state.column(query, JSON.stringify(ids), reader);
}

export function heldOffers(store: Store): Ring[] {
  return ringsIn(store, ['held']).filter(({ task }) => task);
}

/** Deletes a task offer, if it is still held. */
export function dropOffer(store: Store, { token }: Ring): void {
  store.state.transaction(() => {
    if (store.state.run("DELETE FROM rings WHERE token = ? AND state = 'held'", token) > 0)
      store.state.run('DELETE FROM ring_messages WHERE token = ?', token);
  });
}

/** Creates a held ring that offers a task, replacing the reader's earlier held offer. */
export function openOffer(store: Store, reader: Reader, task: string): Ring {
  for (const waiting of heldOffers(store)) if (waiting.reader === reader) dropOffer(store, waiting);
  const ring = newRing(store, { reader, state: 'held', task });
  store.state.run('INSERT OR REPLACE INTO ring_messages VALUES (?, ?, ?)', task, reader, ring.token);
  return ring;
}

/**
 * A ring's messages, oldest first: all that are still listed, or only the unread. A task is unread while it is open.
 */
export function messagesOf(store: Store, { token, reader, task }: Ring, view: 'listed' | 'unread'): StoredMessage[] {
  const isNews = view === 'unread' ? "coalesce((SELECT state = 'open' FROM tasks WHERE id = m.id), 1)" : '1';
  if (task) return selectMessages(store.index, `messages m WHERE id = ? AND NOT hidden AND ${isNews}`, task);
  const ids = store.state.value<string>('SELECT json_group_array(id) FROM ring_messages WHERE token = ?', token);
  const from = `json_each(?) CROSS JOIN messages m ON m.id = value CROSS JOIN inbox i INDEXED BY inbox_n ON i.n = m.n
    WHERE reader = ? AND ${view} AND ${isNews} ORDER BY m.sort, m.id`;
  return selectMessages(store.index, from, ids ?? '[]', reader);
}

function absorbOtherHeldRing(store: Store, ring: Ring): void {
  for (const other of ringsOfMail(store, 'held', ring.reader).filter(({ token }) => token !== ring.token)) {
    store.state.run('UPDATE ring_messages SET token = ? WHERE token = ?', ring.token, other.token);
    store.state.run('DELETE FROM rings WHERE token = ?', other.token);
  }
}

/** Applies an event atomically. Returns undefined if it is not allowed now, as when another process won the race. */
export function advance(
  store: Store,
  { token }: Ring,
  event: RingEvent,
  details: Partial<Ring> = {},
): Ring | undefined {
  return store.state.transaction(() => {
    const ring = getRing(store, token);
    const state = ring && nextState(ring.state, event);
    if (!ring || !state) return undefined;
    // An owner and a seat can share a pane, and only one ring may type there at a time.
    const paneIsTaken = (other: Ring): boolean => other.attempt?.target === details.attempt?.target;
    if (state === 'typing' && ringsIn(store, ['typing']).some(paneIsTaken)) return undefined;
    // The line quotes a message's summary, so keep it only while it may still be in a composer.
    const attempt = state === 'typing' || state === 'unclear' ? (details.attempt ?? ring.attempt) : undefined;
    if (state === 'held' && !ring.task) absorbOtherHeldRing(store, ring);
    return saveRing(store, { ...ring, reason: undefined, ...details, attempt, state, changed: Date.now() });
  });
}

/** Updates a held ring's details, without changing its state or its `changed` time. */
export function annotate(store: Store, ring: Ring, notes: Pick<Ring, 'reason' | 'spawned' | 'older'>): void {
  if (Object.entries(notes).every(([name, value]) => ring[name as keyof Ring] === value)) return;
  store.state.run(
    "UPDATE rings SET ring = json_patch(ring, ?) WHERE token = ? AND state = 'held'",
    JSON.stringify(notes),
    ring.token,
  );
}

/** Deletes old rings with no unread mail, and unclear rings whose mail is gone. */
export function pruneRings(store: Store): void {
  // A random sample, since the first 500 may all have unread mail and stay.
  const old = selectRings(store, 'changed < ? ORDER BY random() LIMIT 500', Date.now() - KEPT_FOR_MS).filter(
    (ring) => messagesOf(store, ring, 'unread').length === 0,
  );
  const emptied = ringsIn(store, ['unclear']).filter((ring) => messagesOf(store, ring, 'listed').length === 0);
  const tokens = JSON.stringify([...old, ...emptied].map(({ token }) => token));
  if (tokens === '[]') return;
  store.state.transaction(() => {
    for (const table of ['rings', 'ring_messages'])
      store.state.run(`DELETE FROM ${table} WHERE token IN (SELECT value FROM json_each(?))`, tokens);
  });
}
