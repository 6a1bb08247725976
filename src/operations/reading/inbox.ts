import { hint, toggle, wholeNumber } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { type Reader, readerOf, type SeatId, splitReader } from '../../mail/names.ts';
import { seatsOfPerson } from '../../mail/roster.ts';
import { isGroup } from '../../mail/tasks.ts';
import { count } from '../../mail/text.ts';
import { hasOwnMailWaiting, type InboxView, listAwaited, listInbox } from '../../store/index/list-messages.ts';
import {
  getMessage,
  type InboxEntry,
  inboxCounts,
  inboxEntry,
  type StoredMessage,
} from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { tasksWithoutPool } from '../../store/index/read-tasks.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import { noteSeen } from '../../store/local/seen.ts';
import type { Store } from '../../store/store.ts';
import { type Caller, needsDeclaring, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { resolveNarrowing } from '../call/lookup.ts';
import { OFFLINE, operation, READER } from '../call/operation.ts';
import { type MayBePartial, partialMark } from '../call/partial-history.ts';
import { pushAfterWrite } from '../call/push-after-write.ts';
import { waitedOn, warnOfAbsent } from '../roster/absent-recipients.ts';
import { declareTrack } from '../roster/roster-changes.ts';
import { DEFAULT_LIMIT, type MessageSummary, summarise } from './message-view.ts';
import { canStillAnswer, recipientName } from './recipient-state.ts';

export const NARROWING = { from: hint('seat', 'Only mail from this seat'), thread: hint('id', 'Only this thread') };
export const LIMIT = { limit: wholeNumber(`How many rows; 0 for all. The default is ${DEFAULT_LIMIT}`) };
export const LISTING = { ...NARROWING, ...LIMIT, ...READER, ...OFFLINE };

type ListOptions = Input<typeof LISTING>;

export interface ListedMessage extends Omit<MessageSummary, 'to'> {
  read: boolean;
  /** In `tray --sent`: who has not answered. */
  owedBy?: string[];
}

export interface Listing extends MayBePartial {
  messages: ListedMessage[];
  total: number;
  unread: number;
  /** The remote was not reached, so this is the last fetched state. */
  stale: boolean;
}

function listed(store: Store, message: StoredMessage, entry?: InboxEntry): ListedMessage {
  const { id, from, subject, thread, to: _, ...rest } = summarise(store, { ...message, recipients: [] });
  return {
    id,
    from,
    subject,
    thread,
    read: !entry?.unread,
    ...rest,
    ...(entry && rest.owed && { owed: Boolean(entry.owed) }),
  };
}

async function declareAndPublish(context: Context, { seat, track }: Caller): Promise<void> {
  await declareTrack(context.store, { seat, track });
  context.warn(`Declared the track ${track}. If that was a typo, run \`mailbox track release ${track}\`.`);
  await pushAfterWrite(context, { urgent: !context.offline });
}

/** Mail to a track is listed only with --track. Warn, since a restarted agent may have forgotten its track. */
function mentionTracks({ store, warn }: Context, { seat, track }: Caller): void {
  const waiting = (track ? [] : seat.tracks).filter((slug) => hasOwnMailWaiting(store.index, readerOf(seat.id, slug)));
  if (waiting.length > 0)
    warn(
      `Mail also waits on the track ${waiting.join(' and the track ')}. Move to it with \`mailbox register ${seat.identity} --track ${waiting[0]}\`, or to see it add --track ${waiting[0]}.`,
    );
}

/** A person at a terminal is `admin` by default, and would otherwise miss the mail in their own name. */
function mentionOwners({ store, warn }: Context, { source, seat }: Caller): void {
  if (source !== 'terminal') return;
  for (const { id, identity } of localOwners(store)) {
    const { unread, owed } = inboxCounts(store.index, id);
    if (id !== seat.id && unread + owed > 0)
      warn(
        `${identity} has ${unread} unread, and owes ${count(owed, 'answer')}. To see that mail, add --as ${identity}.`,
      );
  }
}

async function listView(context: Context, view: InboxView, options: ListOptions): Promise<Listing> {
  const { store } = context;
  const caller = await requireCaller(context, { mayDeclareTrack: view !== 'owed' });
  const stale = await fetchBeforeRead(context);
  const narrowing = resolveNarrowing(store, options);
  if (needsDeclaring(caller)) await declareAndPublish(context, caller);
  const { messages, total, unread } = listInbox(
    store.index,
    caller.reader,
    view,
    narrowing,
    options.limit ?? DEFAULT_LIMIT,
  );
  const rows = messages.map((message) => listed(store, message, inboxEntry(store.index, caller.reader, message)));
  noteSeen(
    store,
    caller.reader,
    rows.filter(({ read }) => !read).map(({ id }) => id),
  );
  mentionTracks(context, caller);
  mentionOwners(context, caller);
  return { messages: rows, total, unread, stale, ...partialMark(store) };
}

/** The sender's requests that an active recipient has yet to answer, newest first. */
function awaitedMessages(store: Store, sender: SeatId): { message: StoredMessage; owedBy: Reader[] }[] {
  const senders = seatsOfPerson(readRoster(store.index), sender);
  const unclaimable = senders.flatMap((seat) => tasksWithoutPool(store.index, seat)).map((id) => ({ id, owedBy: [] }));
  return [...unclaimable, ...listAwaited(store.index, senders)].flatMap(({ id, owedBy }) => {
    const message = getMessage(store.index, id);
    const active = owedBy.filter((reader) => canStillAnswer(store, reader));
    return message && (active.length > 0 || message.task?.some(isGroup)) ? { message, owedBy: active } : [];
  });
}

async function listAwaitedAnswers(context: Context, options: ListOptions): Promise<Listing> {
  const { store } = context;
  const { seat, track } = await requireCaller(context);
  const stale = await fetchBeforeRead(context);
  const { thread, from } = resolveNarrowing(store, options);
  const awaited = awaitedMessages(store, seat.id).filter(
    ({ message, owedBy }) =>
      (!track || !message.track || message.track === track) &&
      (!thread || message.thread === thread) &&
      (!from || owedBy.some((reader) => from.includes(splitReader(reader).seat))),
  );
  const shown = awaited.slice(0, (options.limit ?? DEFAULT_LIMIT) || undefined);
  warnOfAbsent(
    context,
    shown.flatMap(({ message, owedBy }) => waitedOn(store, message, owedBy)),
  );
  const messages = shown.map(({ message, owedBy }) => ({
    ...listed(store, message),
    owedBy: owedBy.map((reader) => recipientName(store, message, reader)),
  }));
  return { messages, total: awaited.length, unread: 0, stale, ...partialMark(store) };
}

export const INBOX = operation({
  describe: 'List the latest mail, oldest first.',
  input: { unread: toggle('Only what is unread'), ...LISTING },
  readOnly: true,
  async run(context, input): Promise<Listing> {
    const listing = await listView(context, input.unread ? 'unread' : 'listed', input);
    return { ...listing, messages: listing.messages.reverse() };
  },
});

export const LIST = operation({
  describe: 'List unread mail, newest first.',
  input: LISTING,
  readOnly: true,
  run: (context, input) => listView(context, 'unread', input),
});

export const TRAY = operation({
  describe: 'List the answers that this seat owes.',
  input: { sent: toggle('The answers that it is owed, and by whom'), ...LISTING },
  readOnly: true,
  run: (context, input) => (input.sent ? listAwaitedAnswers(context, input) : listView(context, 'owed', input)),
});
