import { MailboxError } from '../../mail/errors.ts';
import { hint, operand, required, text } from '../../mail/fields.ts';
import { splitReader } from '../../mail/names.ts';
import { seatsOfPerson } from '../../mail/roster.ts';
import { someNames } from '../../mail/some-names.ts';
import type { TaskState } from '../../mail/tasks.ts';
import { isGroup } from '../../mail/tasks.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { cancellationOf } from '../../store/index/read-holds.ts';
import {
  answersBy,
  answersTo,
  currentRecipients,
  getMessage,
  type StoredMessage,
} from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { noteSeen } from '../../store/local/seen.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { prepareToWait, refuseRetracted, requireMessage, resolveNarrowing } from '../call/lookup.ts';
import { type Listener, MESSAGE_ID, OFFLINE, operation, READER } from '../call/operation.ts';
import { mayRepeatOlderMail, readDespitePartial } from '../call/partial-history.ts';
import { asMuchAsFits } from '../reading/budget.ts';
import { handOver, isUnread } from '../reading/hand-over.ts';
import { type MessageView, viewOf } from '../reading/message-view.ts';
import { isStillOpen, type RecipientState, recipientState } from '../reading/recipient-state.ts';
import { absenceWatcher, waitedOn } from '../roster/absent-recipients.ts';
import { taskViewOf } from '../teamwork/task-view.ts';
import { WAIT_LIMITS, type WaitLimits, waitAcrossRuns } from './across-runs.ts';

export interface Answers {
  id: string;
  /** Includes any question that a recipient has asked back. */
  answers: MessageView[];
  recipients: RecipientState[];
  /** Who has yet to finish answering. It is empty unless a question ended the wait. */
  owedBy: string[];
  /** The task's state, or `cancelled` for a cancelled request. */
  state?: TaskState;
  /** The ids of the answers that did not fit in the output. They were not acked. */
  overflow?: string[];
}

async function waitingCaller(context: Context): Promise<Caller> {
  const caller = await requireCaller(context);
  requireWritable(context.store);
  return caller;
}

/**
 * The unread messages that are safe to ack: those that fit in the output, or none if the caller may have gone. The rest
 * stay unread, with a warning.
 */
function safeToAck(
  { store, warn }: Context,
  caller: Caller,
  messages: StoredMessage[],
  callerIsListening: boolean,
): StoredMessage[] {
  const unread = messages.filter((message) => isUnread(store, caller, message));
  const sure = callerIsListening ? asMuchAsFits(store, unread) : [];
  const left = unread.slice(sure.length).map(({ id }) => id);
  noteSeen(store, caller.reader, left);
  if (left.length > 0)
    warn(
      `Still unread, in case this ${callerIsListening ? 'long output is cut short' : 'wait was interrupted'}: ${left.join(', ')}. Reply to each, or mark it read with \`mailbox claim <id>\`, or it is shown again.`,
    );
  return sure;
}

/** The ids that do not fit in the output. Unread answers go first, so that repeating `await` returns the next ones. */
function overflowOf(store: Store, caller: Caller, answers: StoredMessage[]): string[] | undefined {
  const unread = answers.filter((answer) => isUnread(store, caller, answer));
  const ordered = [...new Set([...unread, ...answers])];
  const overflow = ordered.slice(asMuchAsFits(store, ordered).length);
  return overflow.length > 0 ? overflow.map(({ id }) => id) : undefined;
}

/** Waits for an unread message in the thread, even one that came before the call, and prints and acks the oldest. */
async function awaitThread(
  context: Context,
  options: WaitLimits & { thread: string; from?: string },
  listener: Listener<MessageView>,
): Promise<MessageView | undefined> {
  const { store } = context;
  const caller = await waitingCaller(context);
  await prepareToWait(context, options);
  const firstUnread = (): StoredMessage[] =>
    listInbox(
      store.index,
      caller.reader,
      'unread',
      resolveNarrowing(store, options, { mayBeNew: true }),
      0,
    ).messages.slice(-1);
  return waitAcrossRuns(context, options, {
    seat: caller.seat,
    name: `${caller.reader} ${options.thread} ${options.from}`,
    progress: () => `Nothing new has come in that thread${options.from ? ` from ${options.from}` : ''}.`,
    async check(hasWaited) {
      if (firstUnread().length === 0) return undefined;
      return handOver(context, caller, listener, () => {
        const found = firstUnread();
        return {
          result: found[0] && viewOf(store, found[0]),
          messages: safeToAck(context, caller, found, !(hasWaited && listener.mayLeaveSilently)),
        };
      });
    },
  });
}

/**
 * Unanswered questions from the recipients in this thread. They end the wait, or both sides could wait for each other.
 */
function questionsBack(store: Store, { reader }: Caller, asked: StoredMessage): StoredMessage[] {
  const roster = readRoster(store.index);
  const seats = asked.recipients.flatMap((recipient) => seatsOfPerson(roster, splitReader(recipient).seat));
  return listInbox(store.index, reader, 'owed', { thread: asked.thread }, 0)
    .messages.filter(
      ({ id, n, sender = '' }) =>
        n > asked.n && (asked.task || seats.includes(sender)) && answersBy(store.index, id, reader).length === 0,
    )
    .reverse();
}

function statesOf(store: Store, asked: StoredMessage): RecipientState[] {
  return currentRecipients(store.index, asked).map((reader) =>
    recipientState(store, { ...asked, reply: 'required' }, reader),
  );
}

function describeProgress(store: Store, asked: StoredMessage): string {
  const task = taskViewOf(store, asked);
  if (task)
    return `The task is ${task.state}${task.holder ? `, with ${task.holder}` : `, for ${someNames(task.pool)}`}.`;
  const states = statesOf(store, asked);
  const describe = ({ seat, track, resolution, acked }: RecipientState): string =>
    `${seat}${track ? ` on track ${track}` : ''} (${resolution ?? (acked ? 'read' : 'unread')})`;
  const named = (some: RecipientState[]): string => someNames(some.map(describe)) || 'nobody';
  return `Answered: ${named(states.filter((state) => !isStillOpen(state)))}. Still owed by: ${named(states.filter(isStillOpen))}.`;
}

/** Waits until every recipient has answered `done` or `refused` or has left, or one asks back, and acks the answers. */
async function awaitAnswers(
  context: Context,
  { id, ...limits }: WaitLimits & { id: string },
  listener: Listener<Answers>,
): Promise<Answers | undefined> {
  const { store } = context;
  const caller = await waitingCaller(context);
  const asked = await requireMessage(context, id);
  if (mayRepeatOlderMail(store, asked)) await readDespitePartial(context);
  if (asked.reply === 'none')
    throw new MailboxError(
      'usage',
      `Message ${asked.id} asked for no answer, so none will come. \`mailbox show ${asked.id}\` says who has read it.`,
    );
  if (!seatsOfPerson(readRoster(store.index), caller.seat.id).includes(asked.sender ?? ''))
    context.warn(
      `${caller.seat.identity} did not send ${asked.id}, so its answers go to someone else. Waiting for them anyway.`,
    );
  const warnOfAbsent = absenceWatcher(context);
  return waitAcrossRuns(context, limits, {
    seat: caller.seat,
    name: `${caller.reader} ${asked.id}`,
    progress: () => describeProgress(store, asked),
    async check(hasWaited) {
      const message = refuseRetracted(getMessage(store.index, asked.id) ?? { ...asked, retracted: true });
      const questions = questionsBack(store, caller, message);
      const recipients = statesOf(store, message);
      const state =
        cancellationOf(store.index, message) && !message.task ? 'cancelled' : taskViewOf(store, message)?.state;
      // An open task for a group is still owed even with no recipients, since a worker may register later.
      const isOwed = recipients.some(isStillOpen) || (state === 'open' && Boolean(message.task?.some(isGroup)));
      if (isOwed && questions.length === 0) {
        const owing = currentRecipients(store.index, message).filter(
          (_, at) => recipients[at] && isStillOpen(recipients[at]),
        );
        return void warnOfAbsent(waitedOn(store, message, owing));
      }
      // Ack partial answers too, or they would ring the caller later.
      const all = [
        ...(message.task
          ? answersTo(store.index, message.id)
          : message.recipients.flatMap((reader) => answersBy(store.index, message.id, reader))),
        ...questions,
      ];
      const answers = [...new Map(all.map((answer) => [answer.id, answer])).values()];
      const owedBy = recipients.filter(isStillOpen).map(({ seat }) => seat);
      if (isOwed)
        context.warn(
          `A recipient has asked you a question, in ${questions.map((question) => question.id).join(', ')}. Reply to that, then run \`mailbox await ${message.id}\` again. ${describeProgress(store, message)}`,
        );
      return handOver(context, caller, listener, () => ({
        result: {
          id: message.id,
          answers: answers.map((answer) => viewOf(store, answer)),
          recipients,
          owedBy,
          state,
          overflow: overflowOf(store, caller, answers),
        },
        messages: safeToAck(context, caller, answers, !(hasWaited && listener.mayLeaveSilently)),
      }));
    },
  });
}

const thread = text('id', 'Print and ack the first unread message in this thread');
const from = hint('seat', 'With --thread: only from this seat');
const WAITING = { ...WAIT_LIMITS, ...READER, ...OFFLINE };

export const AWAIT_ANSWERS = operation({
  describe: "Wait for every recipient's answer to a message.",
  input: { ...MESSAGE_ID, ...WAITING },
  waits: true,
  run: awaitAnswers,
});

export const AWAIT_THREAD = operation({
  describe: 'Wait for the next unread message in a thread.',
  input: { thread: required(operand(thread)), from, ...WAITING },
  waits: true,
  run: awaitThread,
});

export const AWAIT = operation({
  describe: "Wait for every recipient's answer to a message, or for the next unread message in a thread.",
  input: { id: operand(text('id', 'A message')), thread, from, ...WAITING },
  waits: true,
  run(
    context,
    { id, thread, ...rest },
    listener: Listener<Answers | MessageView>,
  ): Promise<Answers | MessageView | undefined> {
    if (id && thread === undefined && !rest.from) return awaitAnswers(context, { id, ...rest }, listener);
    if (thread?.trim() && id === undefined) return awaitThread(context, { thread, ...rest }, listener);
    throw new MailboxError('usage', 'Give either the id of a message, or --thread <id> with or without --from.');
  },
});
