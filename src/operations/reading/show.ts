import { MailboxError } from '../../mail/errors.ts';
import { hint, operand, required, text, wholeNumber } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { splitReader } from '../../mail/names.ts';
import { fitsPool } from '../../mail/tasks.ts';
import { oneLine } from '../../mail/text.ts';
import { positionInThread, threadLength, threadSlice } from '../../store/index/list-threads.ts';
import { currentRecipients, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { cloneId } from '../../store/local/clone-id.ts';
import type { Store } from '../../store/store.ts';
import { type Caller, findCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { entryFor, refuseRetracted, requireFetched, resolveThread } from '../call/lookup.ts';
import { MESSAGE_ID, OFFLINE, operation, READER } from '../call/operation.ts';
import { type MayBePartial, partialMark, readDespitePartial, requireHistory } from '../call/partial-history.ts';
import { SAVE, saveAttachments } from './attachments.ts';
import { asMuchAsFits } from './budget.ts';
import { type MessageView, viewOf } from './message-view.ts';
import { type RecipientState, recipientState } from './recipient-state.ts';

export interface AnyonesMessage extends MessageView {
  /** What the caller may do about it. */
  may: 'reply' | 'take' | null;
}

export interface Shown extends AnyonesMessage {
  recipients: RecipientState[];
  saved?: string[];
  stale: boolean;
}

export interface ShownThread extends MayBePartial {
  thread: string;
  /** Oldest first. */
  messages: AnyonesMessage[];
  total: number;
  /** How many messages follow these. Pass the last id as `after` to get them. */
  remaining: number;
  stale: boolean;
}

/** More messages than can ever fit in MAX_CHARACTERS_AT_ONCE. */
const MAX_MESSAGES_AT_ONCE = 100;

function allowedAction(store: Store, caller: Caller, message: StoredMessage): AnyonesMessage['may'] {
  const { state } = getTask(store.index, message.id) ?? {};
  if (state === 'open') {
    const isReachable = !message.here || message.here === cloneId.get(store);
    return isReachable && fitsPool(readRoster(store.index), caller.seat, caller.reader, message) ? 'take' : null;
  }
  return (!state || state === 'held') && entryFor(store, caller, message) ? 'reply' : null;
}

function viewFor(store: Store, caller: Caller | undefined, message: StoredMessage): AnyonesMessage {
  return { ...viewOf(store, message), may: caller ? allowedAction(store, caller, message) : null };
}

/** Marks nothing as seen. The caller's own row comes first. */
async function showMessage(context: Context, { id, save }: { id: string; save?: string }): Promise<Shown> {
  const { store } = context;
  const caller = await findCaller(context);
  // Fetch even if the message is here already, to get its latest receipts.
  const stale = await fetchBeforeRead(context, { optional: true });
  const message = refuseRetracted(await requireFetched(context, id, stale));
  const all = currentRecipients(store.index, message);
  const own = all.filter((reader) => splitReader(reader).seat === caller?.seat.id);
  const recipients = [...new Set([...own, ...all])].map((reader) => recipientState(store, message, reader));
  const saved = save === undefined ? undefined : saveAttachments(context, message, save);
  return { ...viewFor(store, caller, message), recipients, saved, stale };
}

async function positionAfter(context: Context, thread: string, typed: string, stale: boolean): Promise<number> {
  const message = await requireFetched(context, typed, stale);
  if (message.thread !== thread)
    throw new MailboxError('usage', `Message ${message.id} is not in that thread. Give --after one that is.`);
  return positionInThread(context.store.index, message) + (message.retracted ? 0 : 1);
}

const thread = text('id', 'Print a conversation, by its label or any of its messages');
const PAGING = {
  after: hint('id', 'With --thread: start after this message'),
  limit: wholeNumber('With --thread: how many messages; 0 for all. The default is what fits in 24,000 characters'),
};

async function showThread(
  context: Context,
  { thread: typed, after, limit }: Input<typeof PAGING> & { thread: string },
): Promise<ShownThread> {
  const { store } = context;
  const caller = await findCaller(context);
  const stale = await fetchBeforeRead(context, { optional: true });
  if (threadLength(store.index, resolveThread(store, typed)) === 0)
    await requireHistory(context, `${oneLine(typed, 40)} may be an older thread.`);
  await readDespitePartial(context);
  const label = resolveThread(store, typed);
  if (threadLength(store.index, label) === 0)
    throw new MailboxError(
      stale ? 'remote' : 'not_found',
      `No thread ${stale ? 'here ' : ''}has the label or id ${JSON.stringify(oneLine(typed, 40))}. \`mailbox search <words> --all\` finds mail by its words or its label.`,
    );
  const start = after === undefined ? 0 : await positionAfter(context, label, after, stale);
  const total = threadLength(store.index, label);
  const next = threadSlice(store.index, label, start, limit === 0 ? total : (limit ?? MAX_MESSAGES_AT_ONCE));
  const messages = (limit === undefined ? asMuchAsFits(store, next) : next).map((one) => viewFor(store, caller, one));
  return { thread: label, messages, total, remaining: total - start - messages.length, stale, ...partialMark(store) };
}

export const SHOW_MESSAGE = operation({
  describe: 'Print any message, with who has seen, acked and answered it.',
  input: { ...MESSAGE_ID, ...SAVE, ...READER, ...OFFLINE },
  run: showMessage,
});

export const SHOW_THREAD = operation({
  describe: "Print anyone's conversation, oldest first.",
  input: { thread: required(operand(thread)), ...PAGING, ...READER, ...OFFLINE },
  readOnly: true,
  run: showThread,
});

export const SHOW = operation({
  describe: "Print anyone's message, with who has seen, acked and answered it, or a whole thread. It acks nothing.",
  input: { id: operand(text('id', 'A message')), ...SAVE, thread, ...PAGING, ...READER, ...OFFLINE },
  run(context, { id, save, thread, after, limit }): Promise<Shown | ShownThread> {
    if ((id === undefined) === (thread === undefined))
      throw new MailboxError('usage', 'Give either the id of a message, or --thread <id>.');
    if (id !== undefined && (after ?? limit) !== undefined)
      throw new MailboxError('usage', '--after and --limit are for --thread.');
    if (id === undefined && save !== undefined)
      throw new MailboxError('usage', '--save is for one message. Give its id in place of --thread.');
    return id === undefined
      ? showThread(context, { thread: thread ?? '', after, limit })
      : showMessage(context, { id, save });
  },
});
