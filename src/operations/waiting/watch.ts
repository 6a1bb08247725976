import { MailboxError } from '../../mail/errors.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { getMeta } from '../../store/index/meta.ts';
import { arrivedSince, lastArrival, type StoredMessage } from '../../store/index/read-messages.ts';
import { noteSeen } from '../../store/local/seen.ts';
import { fetchFailure } from '../../sync/sync-notes.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { type Narrowing, prepareToWait, resolveNarrowing } from '../call/lookup.ts';
import { ticks } from '../call/on-change.ts';
import { OFFLINE, operation, READER } from '../call/operation.ts';
import { NARROWING } from '../reading/inbox.ts';
import { type MessageSummary, type MessageView, summarise, viewOf } from '../reading/message-view.ts';

const UNREACHABLE_AFTER_MS = 60_000;

/** Each message that arrives from now on. It never acks. */
async function* watch(context: Context, options: Narrowing = {}): AsyncGenerator<MessageView> {
  const { store } = context;
  const { reader } = await requireCaller(context);
  await prepareToWait(context, options);
  const { from, thread } = resolveNarrowing(store, options, { mayBeNew: true });
  const unread = (): StoredMessage[] =>
    listInbox(store.index, reader, 'unread', { from, thread }, 0).messages.reverse();
  // A rebuilt index has a new `epoch` and renumbers messages. After a rebuild, yield the unread ones not in `known`.
  const known = new Set(unread().map(({ id }) => id));
  const position = (): { epoch?: string; n: number } => ({
    epoch: getMeta(store.index, 'epoch'),
    n: lastArrival(store.index),
  });
  let cursor = position();
  for await (const _ of ticks(context)) {
    const now = position();
    const arrived = now.epoch === cursor.epoch ? arrivedSince(store.index, reader, cursor.n) : unread();
    cursor = now;
    const fresh = arrived.filter(
      (message) =>
        !known.has(message.id) &&
        (!from || from.includes(message.sender ?? '')) &&
        (!thread || message.thread === thread),
    );
    const views = fresh.map((message) => viewOf(store, message));
    for (const { id } of fresh) known.add(id);
    noteSeen(
      store,
      reader,
      fresh.map(({ id }) => id),
    );
    yield* views;
  }
}

/** Returns as soon as there is unread mail, and writes nothing. Throws if the remote is unreachable for a minute. */
export async function watchOnce(
  context: Context,
  options: Narrowing = {},
): Promise<{ unread: number; latest: MessageSummary }> {
  const { store } = context;
  const { reader } = await requireCaller(context);
  await prepareToWait(context, options);
  const narrowing = resolveNarrowing(store, options, { mayBeNew: true });
  const started = Date.now();
  for await (const _ of ticks(context, { everyMs: 2000 })) {
    const { messages, unread } = listInbox(store.index, reader, 'unread', narrowing, 1);
    if (messages[0]) return { unread, latest: summarise(store, messages[0]) };
    const failure = context.offline ? undefined : fetchFailure.get(store);
    if (failure && Date.now() - Math.max(failure.since, started) > UNREACHABLE_AFTER_MS) break;
  }
  throw new MailboxError(
    'remote',
    `Not watching: the remote has been out of reach for a minute. ${fetchFailure.get(store)?.message}`,
  );
}

export const WATCH = operation({
  describe: 'Stream new mail, without acking it.',
  input: { ...NARROWING, ...READER, ...OFFLINE },
  waits: true,
  run: watch,
});
