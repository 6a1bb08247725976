import { MailboxError } from '../../mail/errors.ts';
import { toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { noteSeen } from '../../store/local/seen.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { requireEntry, requireMessage } from '../call/lookup.ts';
import { CALL, type Listener, MESSAGE_ID, operation } from '../call/operation.ts';
import { SAVE, saveAttachments } from './attachments.ts';
import { handOver } from './hand-over.ts';
import { type MessageView, viewOf } from './message-view.ts';

const INPUT = {
  ...MESSAGE_ID,
  ack: toggle('Ack it too'),
  ...SAVE,
  ...CALL,
};

export type Read = MessageView & { saved?: string[] };

async function read(context: Context, { id, ack, save }: Input<typeof INPUT>, listener: Listener<Read>): Promise<Read> {
  const { store } = context;
  const caller = await requireCaller(context);
  const message = await requireMessage(context, id);
  const entry = requireEntry(store, caller, message);
  if (!entry.listed)
    throw new MailboxError(
      'not_found',
      `Message ${message.id} was deleted from this inbox. \`mailbox show ${message.id}\` still prints it.`,
    );
  const saved = save === undefined ? undefined : saveAttachments(context, message, save);
  if (entry.unread) noteSeen(store, caller.reader, [message.id]);
  const result = { ...viewOf(store, message), saved };
  if (ack) return handOver(context, caller, listener, () => ({ result, messages: [message] }));
  listener.print?.(result);
  return result;
}

export const READ = operation({
  describe: 'Print a message from this inbox. It stays unread without --ack.',
  input: INPUT,
  run: read,
});
