import { choice } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { LIMITS } from '../../mail/limits.ts';
import { readerOf } from '../../mail/names.ts';
import { type MessageRecord, RESOLUTIONS } from '../../mail/records.ts';
import { labelOf } from '../../mail/roster.ts';
import { clip, firstLine } from '../../mail/text.ts';
import { append } from '../../store/branch/append.ts';
import { syncStateOf } from '../../store/index/read-files.ts';
import { cancellationOf } from '../../store/index/read-holds.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { requireEntry, requireMessage } from '../call/lookup.ts';
import { MESSAGE_ID, operation } from '../call/operation.ts';
import { canStillAnswer } from '../reading/recipient-state.ts';
import { holdForClosing } from '../teamwork/close-task.ts';
import type { Acquirer } from '../teamwork/win-hold.ts';
import { acquireHolds } from '../teamwork/win-hold.ts';
import { ringAndPush, type Sent } from './after-send.ts';
import {
  CONTENT,
  checkContent,
  draftMessage,
  findRepeat,
  PAGE_CONTENT,
  whereWritten,
  writeMessage,
} from './compose.ts';

const INPUT = {
  ...MESSAGE_ID,
  resolution: choice(
    RESOLUTIONS,
    'Partial leaves the answer owed. The default is done, or partial for a question about a task',
  ),
  ...CONTENT,
};

type ReplyInput = Input<typeof INPUT>;

export function answerSubject(store: Store, original: StoredMessage): string {
  // A message that the remote has lost may have been purged for a secret in its subject, so do not repeat the subject.
  const subject = syncStateOf(store.index, original.id) === 'lost' ? original.id : original.subject;
  return clip(/^re:/i.test(subject) ? subject : `Re: ${subject}`, LIMITS.headerCharacters);
}

export function draftAnswer(
  store: Store,
  caller: Caller,
  original: StoredMessage,
  options: Omit<ReplyInput, 'id'>,
  hold?: string,
): MessageRecord {
  const { sender, track } = original;
  const seat = sender ? readRoster(store.index).seats.get(sender) : undefined;
  // If the sender's track has been released, reply to its seat: nobody would see mail to the track.
  const recipients = sender ? [readerOf(sender, track && seat?.tracks.includes(track) ? track : undefined)] : [];
  return draftMessage(
    caller,
    { ...options, summary: options.summary ?? firstLine(options.body) },
    {
      to: [seat ? labelOf(seat) : original.from],
      recipients,
      subject: options.subject ?? answerSubject(store, original),
      thread: original.thread,
      replyTo: original.id,
      resolution: options.resolution ?? 'done',
      hold,
      ...whereWritten(store),
    },
  );
}

async function reply(context: Context, { id, ...options }: ReplyInput): Promise<Sent> {
  const { store, warn } = context;
  const caller = await requireCaller(context);
  await checkContent(options);
  requireWritable(store);
  const original = await requireMessage(context, id);
  // Any seat may reply to a task, for example to ask about it. Other messages need a recipient.
  const isTask = getTask(store.index, original.id) !== undefined;
  if (!isTask) requireEntry(store, caller, original);
  // Asking about a task must not take it and close it for the whole pool.
  if (isTask && options.reply === 'required') options.resolution ??= 'partial';
  if (!original.sender)
    warn('No seat sent the original, so this answer reaches no inbox. It is in the thread, and in `git log`.');
  else if (!canStillAnswer(store, original.sender))
    warn('Its sender is no longer active, so this answer may go unread.');
  else if (original.reply === 'none') warn('Its sender asked for no answer.');
  else if (!isTask && cancellationOf(store.index, original))
    warn('Its sender has cancelled it, so no answer was owed.');

  const commit = (hold?: string): Promise<{ message: StoredMessage; repeated: boolean }> =>
    append(store, (write) => {
      const record = draftAnswer(store, caller, original, options, hold);
      const repeat = findRepeat(store, caller, record);
      return { message: repeat ?? writeMessage(store, write, record, options), repeated: Boolean(repeat) };
    });
  const closeTask = async (acquirer: Acquirer): ReturnType<typeof commit> => {
    const committed = await commit(await holdForClosing(context, caller, acquirer, original));
    acquirer.told();
    return committed;
  };
  const { message, repeated } = await (isTask && options.resolution !== 'partial'
    ? acquireHolds(context, caller, closeTask)
    : commit());
  return ringAndPush(context, message, { repeated });
}

export const REPLY = operation({
  describe: 'Answer a message, which also acks it.',
  input: INPUT,
  page: ['id', 'owner', 'resolution', ...PAGE_CONTENT],
  run: reply,
});
