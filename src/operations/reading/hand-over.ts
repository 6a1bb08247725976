// Calls that print and ack mail print it first. If the output failed after the ack, the mail would never be read.

import { append } from '../../store/branch/append.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';
import type { Caller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { entryFor } from '../call/lookup.ts';
import type { Listener } from '../call/operation.ts';
import { pushAfterWrite } from '../call/push-after-write.ts';
import { writeReceipt } from './receipts.ts';

export function isUnread(store: Store, caller: Caller, message: StoredMessage): boolean {
  return Boolean(entryFor(store, caller, message)?.unread);
}

/**
 * Prints the result of `choose`, then acks its messages, all under the write lock so that two callers never ack the
 * same one.
 */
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
  await pushAfterWrite(context);
  return handed;
}
