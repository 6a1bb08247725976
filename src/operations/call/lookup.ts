import { findSeats } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { machineOf, type SeatId, splitReader } from '../../mail/names.ts';
import { knownMachine, seatsOfPerson, showSeat } from '../../mail/roster.ts';
import { oneLine } from '../../mail/text.ts';
import { isPartial } from '../../store/index/read-files.ts';
import {
  currentRecipients,
  findMessage,
  hasThread,
  type InboxEntry,
  inboxEntry,
  recentIdStartingWith,
  SHORTEST_PREFIX,
  type StoredMessage,
} from '../../store/index/read-messages.ts';
import { readRoster, seatsEverCalled } from '../../store/index/read-roster.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import { taskViewOf } from '../teamwork/task-view.ts';
import type { Caller } from './caller.ts';
import type { Context } from './context.ts';
import { fetchBeforeRead } from './fetch-before-read.ts';
import { mayRepeatOlderMail, readDespitePartial, requireHistory, sayIfPartial } from './partial-history.ts';

/** A shorter `--thread` label could match the start of an id by chance. */
const SHORTEST_THREAD_PREFIX = 6;
const MAX_CANDIDATES = 10;
const START_OF_ID = /^[0-9a-v]{3,16}$/i;
const ID_LENGTH = 16;

export function refuseRetracted(message: StoredMessage): StoredMessage {
  if (message.retracted)
    throw new MailboxError('not_found', `Message ${message.id} was retracted by its sender. Nothing is owed for it.`);
  return message;
}

/** In a partial history, a short prefix finds nothing, because it could also match an older message. */
function findUnambiguous(context: Context, typed: string): StoredMessage | undefined {
  const { store } = context;
  if (typed.trim().length < SHORTEST_THREAD_PREFIX && isPartial(store)) return undefined;
  const message = findMessage(store.index, typed);
  if (message && mayRepeatOlderMail(store, message)) sayIfPartial(context);
  return message;
}

/** Finds a message after a fetch, waiting for older history if needed. `stale` means that the fetch failed. */
export async function requireFetched(context: Context, typed: string, stale: boolean): Promise<StoredMessage> {
  const known = findUnambiguous(context, typed);
  if (!known && START_OF_ID.test(typed.trim()))
    await requireHistory(context, `${oneLine(typed, 40)} may be the id of an older message.`);
  const message = known ?? findMessage(context.store.index, typed);
  if (message) return message;
  const missing = `No message ${stale ? 'here ' : ''}has an id that starts with ${JSON.stringify(oneLine(typed, 40))}.`;
  if (stale)
    throw new MailboxError('remote', `${missing} The remote may have it, so try again when that can be reached.`);
  throw new MailboxError('not_found', `${missing} \`mailbox inbox\` and \`mailbox search <words>\` list ids.`);
}

/** Finds a message by its id or a unique prefix, even if it was retracted. */
export async function requireAnyMessage(context: Context, typed: string): Promise<StoredMessage> {
  return (
    findUnambiguous(context, typed) ??
    requireFetched(context, typed, await fetchBeforeRead(context, { optional: true }))
  );
}

/** Checks a wait's filters. If `from` is unknown it fetches, since that seat may have just joined. */
export async function prepareToWait(context: Context, { from, thread }: Narrowing): Promise<void> {
  await readDespitePartial(context);
  warnOfShortId(context, thread);
  try {
    resolveNarrowing(context.store, { from });
  } catch {
    await fetchBeforeRead(context, { optional: true });
  }
}

export async function requireMessage(context: Context, typed: string): Promise<StoredMessage> {
  return refuseRetracted(await requireAnyMessage(context, typed));
}

/** A caller with no track also gets its tracks' mail by id, since its ack covers every track. */
export function entryFor(
  store: Store,
  { reader, seat, track }: Caller,
  message: StoredMessage,
): InboxEntry | undefined {
  const own = inboxEntry(store.index, reader, message);
  if (own || track) return own;
  const tracks = currentRecipients(store.index, message).filter((recipient) => splitReader(recipient).seat === seat.id);
  const entries = tracks.flatMap((recipient) => inboxEntry(store.index, recipient, message) ?? []);
  return entries.find(({ unread }) => unread) ?? entries[0];
}

export function requireEntry(store: Store, caller: Caller, message: StoredMessage): InboxEntry {
  const entry = entryFor(store, caller, message);
  if (entry) return entry;
  const { state, holder } = taskViewOf(store, message) ?? {};
  if (state && state !== 'open') {
    const cause = `Task ${message.id} is ${state}${holder ? `, by ${holder}` : ''}, so it has left this inbox.`;
    throw new MailboxError(
      'taken',
      `${cause} \`mailbox show ${message.id}\` prints it for anyone.`,
      holder ? [holder] : [],
    );
  }
  const name = showSeat(readRoster(store.index), caller.seat.id) + (caller.track ? ` (track ${caller.track})` : '');
  const owner = localOwners(store).find(({ id }) => inboxEntry(store.index, id, message));
  // An agent is not invited to answer for a person.
  const wayOut =
    owner && caller.source === 'terminal'
      ? `It is for ${owner.identity}, so pass --as ${owner.identity}.`
      : `Only a recipient can do that; \`mailbox show ${message.id}\` prints it for anyone.`;
  throw new MailboxError('not_allowed', `Message ${message.id} was not sent to ${name}. ${wayOut}`);
}

/**
 * Returns `typed` if a thread has that label, else the thread of the message with that id, else `typed` as a new label.
 */
export function resolveThread(store: Store, typed: string, { mayBeNew = false } = {}): string {
  if (hasThread(store.index, typed)) return typed;
  return (!(mayBeNew && typed.length < SHORTEST_THREAD_PREFIX) && findMessage(store.index, typed)?.thread) || typed;
}

/**
 * In a partial history, a send's `--thread` may be the id of an older message. Wait for the history only for a full id:
 * many labels look like id prefixes, and a job that only sends must not fetch everything for those.
 */
export async function prepareThread(context: Context, typed: string | undefined): Promise<void> {
  const { store, warn } = context;
  warnOfShortId(context, typed);
  if (typed === undefined || typed.length < SHORTEST_THREAD_PREFIX || !START_OF_ID.test(typed)) return;
  if (!isPartial(store) || hasThread(store.index, typed) || findMessage(store.index, typed)) return;
  if (typed.length === ID_LENGTH) await requireHistory(context, `Nothing was sent: ${typed} may be an older message.`);
  else if (/\d/.test(typed))
    warn(`--thread ${typed} is taken as a label. For the thread of an older message, give its whole id.`);
}

/** Warns when a short `--thread` is used as a new label although a recent id starts with it. */
function warnOfShortId({ store, warn }: Context, typed: string | undefined): void {
  if (typed === undefined || typed.length < SHORTEST_PREFIX || typed.length >= SHORTEST_THREAD_PREFIX) return;
  const id = hasThread(store.index, typed) ? undefined : recentIdStartingWith(store.index, typed);
  if (id)
    warn(
      `--thread ${typed} is taken as a new label. For the thread of message ${id}, give ${SHORTEST_THREAD_PREFIX} characters of its id.`,
    );
}

/** A seat to filter by. Unlike an address it may have retired or expired, or be on a machine that is gone. */
function findSeatEver(store: Store, typed: string): SeatId {
  const roster = readRoster(store.index);
  const name = typed.trim().toLowerCase();
  try {
    return findSeats({ roster, home: store.machine }, name)[0].id;
  } catch (error) {
    if (!(error instanceof MailboxError) || error.code !== 'unknown_address') throw error;
    const [identity = '', machine] = name.split('/').reverse();
    const [machineName, keyStart = ''] = machine?.split('~') ?? [];
    const past = seatsEverCalled(store.index, identity).filter(
      (seat) => !machine || (knownMachine(roster, machineOf(seat))?.name === machineName && seat.startsWith(keyStart)),
    );
    if (past.length <= 1 && past[0]) return past[0];
    const names = past.slice(0, MAX_CANDIDATES).map((seat) => showSeat(roster, seat));
    throw past.length === 0
      ? error
      : new MailboxError('ambiguous', `${name} could be ${names.join(' or ')}. Use the full name.`, names);
  }
}

/** The seats that a filter's name stands for: one, or all those of a person. */
export function resolveSeatFilter(store: Store, typed: string): SeatId[] {
  return seatsOfPerson(readRoster(store.index), findSeatEver(store, typed));
}

export interface Narrowing {
  from?: string;
  thread?: string;
}

export function resolveNarrowing(
  store: Store,
  { from, thread }: Narrowing,
  { mayBeNew = false } = {},
): { from?: SeatId[]; thread?: string } {
  return {
    from: from === undefined ? undefined : resolveSeatFilter(store, from),
    thread: thread === undefined ? undefined : resolveThread(store, thread, { mayBeNew }),
  };
}
