import { type Reader, type SeatId, splitReader } from '../mail/names.ts';
import { listInbox } from '../store/index/list-messages.ts';
import { getMeta } from '../store/index/meta.ts';
import { arrivedSince, lastArrival, mailBetween, type StoredMessage } from '../store/index/read-messages.ts';
import { readRoster } from '../store/index/read-roster.ts';
import { fact } from '../store/local/notes.ts';
import type { RingState } from '../store/local/ring-states.ts';
import { bindToRing } from '../store/local/rings.ts';
import { readSettings } from '../store/local/team-settings.ts';
import type { Store } from '../store/store.ts';

const DEFAULT_LOOP_LIMIT = 30;
const LOOP_WINDOW_MS = 60 * 60_000;
/** Ringing and claiming load all of a ring's messages, so only the latest of a larger backlog are added to it. */
const MAX_BOUND_AT_ONCE = 1000;

/** When a person last unmuted an exchange. Turns are counted from then. */
export const lastUnmuted = fact<number>('unmuted');

function countTurns(rows: { sent: number }[]): number {
  return rows.filter((row, at) => row.sent !== rows[at - 1]?.sent).length;
}

/** Two agents have taken `limit` turns in this thread within the hour, or three times that over all threads. */
function isEndlessExchange(store: Store, seat: SeatId, { sender, thread }: StoredMessage, limit: number): boolean {
  const { seats } = readRoster(store.index);
  if (!sender || [seat, sender].some((party) => seats.get(party)?.type !== 'agent')) return false;
  const since = Math.max(Date.now() - LOOP_WINDOW_MS, lastUnmuted.get(store) ?? 0);
  const between = mailBetween(store.index, seat, sender, since, 10 * limit);
  return countTurns(between.filter((row) => row.thread === thread)) >= limit || countTurns(between) >= 3 * limit;
}

/** Adds the reader's new mail to rings. A cursor limits the work to what has arrived since the last call. */
export async function collectNewMail(store: Store, reader: Reader): Promise<void> {
  const epoch = getMeta(store.index, 'epoch');
  const lookedThrough = fact<{ epoch?: string; n: number }>(`cursor ${reader}`);
  const cursor = lookedThrough.get(store);
  const n = lastArrival(store.index);
  const isValid = cursor !== undefined && cursor.epoch === epoch;
  const since = isValid ? arrivedSince(store.index, reader, cursor.n, MAX_BOUND_AT_ONCE + 1) : [];
  const follows = isValid && since.length <= MAX_BOUND_AT_ONCE;
  const backlog = follows ? undefined : listInbox(store.index, reader, 'unread', {}, MAX_BOUND_AT_ONCE);
  const arrived = backlog?.messages ?? since;
  // Skip saving the cursor: rescanning a few hundred rows is cheaper than a write.
  if (follows && arrived.length === 0 && n - cursor.n < 500) return;

  // An invalid `.mailbox` must not stop rings. Other commands report it.
  const settings = arrived.length > 0 ? await readSettings(store).catch(() => undefined) : undefined;
  const loops = new Map<string, boolean>();
  const stateFor = (message: StoredMessage): RingState => {
    if (message.nudge === false) return 'silent';
    const exchange = `${message.sender} ${message.thread}`;
    const isRecent = Date.now() - Date.parse(message.date) < LOOP_WINDOW_MS;
    if (follows && isRecent && !loops.has(exchange)) {
      loops.set(
        exchange,
        isEndlessExchange(store, splitReader(reader).seat, message, settings?.loopLimit ?? DEFAULT_LOOP_LIMIT),
      );
    }
    return loops.get(exchange) ? 'muted' : 'held';
  };
  const isWorker = readRoster(store.index).seats.get(splitReader(reader).seat)?.type === 'agent';
  // Skip tasks for agents, or a task would ring its whole pool. choose-workers.ts offers it to one worker.
  const states = arrived
    .map(stateFor)
    .map((state, at) => (state === 'held' && isWorker && arrived[at]?.task ? undefined : state));
  store.state.transaction(() => {
    for (const state of new Set(states.filter((each) => each !== undefined))) {
      bindToRing(
        store,
        reader,
        state,
        arrived.filter((_, at) => states[at] === state).map(({ id }) => id),
        backlog && state === 'held' ? backlog.total - arrived.length : 0,
      );
    }
    lookedThrough.set(store, { epoch, n });
  });
}
