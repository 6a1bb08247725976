import { MailboxError } from '../../mail/errors.ts';
import { hint } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { LIMITS } from '../../mail/limits.ts';
import type { Reader } from '../../mail/names.ts';
import { recipientLabels } from '../../mail/roster.ts';
import { canHold, isClosed } from '../../mail/tasks.ts';
import { clip } from '../../mail/text.ts';
import { append } from '../../store/branch/append.ts';
import { cancellationOf } from '../../store/index/read-holds.ts';
import { currentRecipients, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { seenAt } from '../../store/local/seen.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchQuietly } from '../call/fetch-before-read.ts';
import { requireMessage } from '../call/lookup.ts';
import { CALL, MESSAGE_ID, operation } from '../call/operation.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { isStillOpen, recipientState } from '../reading/recipient-state.ts';
import { ringAndPush } from '../sending/after-send.ts';
import { checkContent, draftMessage, writeMessage } from '../sending/compose.ts';

export interface Cancelled extends Published {
  id: string;
  state: 'cancelled';
  /** The seats that were sent the cancellation. Any other holder or reader is notified by its own clone. */
  told: string[];
}

const INPUT = { ...MESSAGE_ID, body: hint('text', 'Why'), ...CALL };

/**
 * Who should get the cancellation. For an open task, only the seats that have seen it. Throws if the request is closed.
 */
function whomToTell(store: Store, request: StoredMessage): Reader[] {
  const task = getTask(store.index, request.id);
  const owing = currentRecipients(store.index, request).filter((reader) =>
    isStillOpen(recipientState(store, request, reader)),
  );
  if (task ? isClosed(task.state) : owing.length === 0)
    throw new MailboxError(
      'not_allowed',
      `${request.id} is ${task?.state ?? 'answered'} already, so there is nothing to cancel.`,
    );
  return task?.state === 'open' ? owing.filter((reader) => seenAt(store, request.id, reader)) : owing;
}

async function cancel(context: Context, { id: typed, body }: Input<typeof INPUT>): Promise<Cancelled> {
  const { store } = context;
  const caller = await requireCaller(context);
  const content = {
    body: body ?? 'Its sender has cancelled it. Stop work on it: no answer is owed.',
    reply: 'none',
  } as const;
  await checkContent(content);
  requireWritable(store);
  await fetchQuietly(context);
  const request = await requireMessage(context, typed);
  const { id, thread } = request;
  if (request.sender !== caller.seat.id)
    throw new MailboxError(
      'not_allowed',
      `Only its sender can cancel ${id}. A holder gives a task back with \`mailbox release ${id}\`.`,
    );
  if (request.reply !== 'required')
    throw new MailboxError(
      'usage',
      `Message ${id} asks for no answer, so there is nothing to cancel. \`mailbox retract ${id}\` takes it back.`,
    );

  const notice = await append(store, (write) => {
    if (cancellationOf(store.index, request)) return undefined;
    const roster = readRoster(store.index);
    const recipients = whomToTell(store, request).filter((reader) => canHold(roster, reader));
    const subject = clip(`Cancelled: ${request.subject}`, LIMITS.headerCharacters);
    const routing = {
      to: recipientLabels(roster, recipients),
      recipients,
      subject,
      thread,
      replyTo: id,
      cancels: true,
    };
    return writeMessage(store, write, draftMessage(caller, content, routing));
  });
  const {
    sync,
    problem,
    to = [],
  } = notice
    ? await ringAndPush(context, notice, { urgent: !request.here })
    : { ...(await pushAfterWrite(context, { urgent: true })), to: [] };
  return { id, state: 'cancelled', told: to, sync, problem };
}

export const CANCEL = operation({
  describe: 'Close a task or a request of your own. It stays on record, and whoever holds or has read it is told.',
  input: INPUT,
  page: ['id', 'owner', 'body'],
  run: cancel,
});
