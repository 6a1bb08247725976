import { append } from '../../store/branch/append.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { requireEntry, requireMessage } from '../call/lookup.ts';
import { CALL, MESSAGE_ID, operation } from '../call/operation.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { writeReceipt } from './receipts.ts';

export interface Deleted extends Published {
  id: string;
  deleted: true;
  note: string;
}

async function deleteMessage(context: Context, { id }: { id: string }): Promise<Deleted> {
  const { store } = context;
  const caller = await requireCaller(context);
  const message = await requireMessage(context, id);
  const { owed } = await append(store, (write) => {
    const entry = requireEntry(store, caller, message);
    if (entry.listed) writeReceipt(store, write, caller, 'deleted', [message]);
    return entry;
  });
  if (owed)
    context.warn(
      `Its answer is still owed, so it stays in the tray. \`mailbox reply ${message.id} --resolution refused --body <why>\` closes it.`,
    );
  return {
    id: message.id,
    deleted: true,
    note: 'It is out of this inbox. History keeps it.',
    ...(await pushAfterWrite(context)),
  };
}

export const DELETE = operation({
  describe: 'Take a message out of this inbox for good. History keeps it.',
  input: { ...MESSAGE_ID, ...CALL },
  run: deleteMessage,
});
