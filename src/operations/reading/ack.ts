import { MailboxError } from '../../mail/errors.ts';
import { list, operand, text, toggle } from '../../mail/fields.ts';
import { append } from '../../store/branch/append.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { requireEntry, requireMessage } from '../call/lookup.ts';
import { CALL, operation } from '../call/operation.ts';
import { requireHistory } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { isUnread } from './hand-over.ts';
import { writeReceipt } from './receipts.ts';

export interface Acked extends Published {
  /** The messages that were unread until now. */
  acked: string[];
}

/**
 * Acks the unread ones among `choose()`, which runs under the write lock so that two callers never ack the same
 * message.
 */
async function ackMessages(context: Context, caller: Caller, choose: () => StoredMessage[]): Promise<Acked> {
  const { store } = context;
  const acked = await append(store, (write) => {
    const unread = choose().filter((message) => isUnread(store, caller, message));
    writeReceipt(store, write, caller, 'acked', unread);
    return unread.map(({ id }) => id);
  });
  return { acked, ...(await pushAfterWrite(context)) };
}

async function ack(context: Context, ids: string[], all?: boolean): Promise<Acked> {
  if (all && ids.length > 0) throw new MailboxError('usage', 'Give either ids or --all.');
  const { store } = context;
  const caller = await requireCaller(context);
  if (all) {
    await fetchBeforeRead(context, { optional: true });
    await requireHistory(context, 'Nothing was acked, since older mail may be unread too.');
    return ackMessages(context, caller, () => listInbox(store.index, caller.reader, 'unread', {}, 0).messages);
  }
  if (ids.length === 0) throw new MailboxError('usage', 'Say what to ack. Give one or more ids, or --all.');
  const messages = new Map<string, StoredMessage>();
  for (const id of ids) {
    const message = await requireMessage(context, id);
    requireEntry(store, caller, message);
    messages.set(message.id, message);
  }
  return ackMessages(context, caller, () => [...messages.values()]);
}

export const ACK = operation({
  describe: 'Mark mail as read.',
  input: {
    id: operand(list(text('id', 'The messages'))),
    all: toggle('Everything that is unread, in one commit'),
    ...CALL,
  },
  page: ['id', 'owner'],
  run: (context, { id = [], all }) => ack(context, id, all),
});
