// Mail that is acked and never read is as good as lost. So a call that does both gives the mail out first.

import { append } from '../../store/branch/append.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { entryFor } from '../call/lookup.ts';
import type { Listener } from '../call/operation.ts';
import { publish } from '../call/push-after-write.ts';
import { writeReceipt } from './receipts.ts';

export function isUnread(store: Store, caller: Caller, message: StoredMessage): boolean {
  return Boolean(entryFor(store, caller, message)?.unread);
}

/** Prints the result of `choose`, then acks its messages. It chooses under the lock, so racing callers never both ack one. */
export async function handOver<Result>(
  context: Context,
  caller: Caller,
  { print }: Listener<NoInfer<Result>>,
  choose: () => { result: Result; messages: StoredMessage[] },
): Promise<Result> {
  const { store } = context;
  const handed = await append(store, (write) => {
    context.signal?.throwIfAborted();
    const { result, messages } = choose();
    if (result) print?.(result);
    const unread = messages.filter((message) => isUnread(store, caller, message));
    writeReceipt(store, write, caller, 'acked', unread);
    return result;
  });
  await publish(context);
  return handed;
}
