import { MailboxError } from '../../mail/errors.ts';
import { labelOf } from '../../mail/roster.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { wasOffered, wasShared } from '../../store/branch/offers.ts';
import { drop } from '../../store/branch/queue.ts';
import { withBothLocks } from '../../store/branch/with-branch.ts';
import { syncStateOf } from '../../store/index/read-files.ts';
import { currentRecipients, getMessage, type StoredMessage } from '../../store/index/read-messages.ts';
import { ringOf } from '../../store/local/rings.ts';
import { readersWhoSaw, seenAt } from '../../store/local/seen.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { isRefusal } from '../../sync/failures.ts';
import { pushFailure } from '../../sync/sync-notes.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchQuietly } from '../call/fetch-before-read.ts';
import { requireAnyMessage } from '../call/lookup.ts';
import { MESSAGE_ID, operation, READER, REQUIRE_SYNC } from '../call/operation.ts';
import { mayRepeatOlderMail } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { eraseOrHide } from './erase-or-hide.ts';

export interface Retracted extends Published {
  id: string;
  result: 'erased' | 'hidden';
}

function wasSeen(store: Store, message: StoredMessage): boolean {
  const { id, recipients } = message;
  return (
    readersWhoSaw(store, id).length > 0 ||
    [...recipients, ...currentRecipients(store.index, message)].some(
      (reader) => seenAt(store, id, reader) || ringOf(store, id, reader)?.attempt,
    )
  );
}

function isOffRemote(store: Store, id: string): boolean {
  return syncStateOf(store.index, id) === 'queued' && !wasOffered(store, id) && !getMessage(store.index, id)?.hasCopies;
}

/** Erases the message if nobody else can have it. Otherwise writes a retraction, which hides it in every clone. */
async function retract(context: Context, { id }: { id: string }): Promise<Retracted> {
  const { store } = context;
  const caller = await requireCaller(context);
  requireWritable(store);
  const message = await requireAnyMessage(context, id);
  if (message.sender !== caller.seat.id) {
    throw new MailboxError(
      'not_allowed',
      `Only its sender can retract ${message.id}. A recipient can take it out of its inbox with \`mailbox delete ${message.id}\`.`,
    );
  }
  // Fetch first: a copy of this clone may have pushed it.
  if (isOffRemote(store, message.id)) await fetchQuietly(context);

  const refusal = pushFailure.get(store);
  const { result, drop: dropped } = await withBothLocks(store, async () => {
    const decision = eraseOrHide({
      isOffRemote: isOffRemote(store, message.id),
      mayBeKnown:
        message.retracted ||
        mayRepeatOlderMail(store, message) ||
        wasShared(store, message.id) ||
        wasSeen(store, message),
      mayBlockQueue: refusal?.kind === 'content' || refusal?.kind === 'protected',
    });
    if (!decision.drop) return decision;
    // Clear the saved push error, which may be about this message and may quote it.
    pushFailure.set(store, undefined);
    await drop(store, message.id);
    return decision;
  });
  if (result === 'hidden' && !message.retracted) {
    await append(store, (write) =>
      write({ kind: 'retraction', from: labelOf(caller.seat), date: nextDate(), message: message.id }),
    );
    const limit = dropped ? 'someone may have read it' : 'stays in git history';
    context.warn(`It is hidden, but ${limit}. If it held a secret, rotate that secret.`);
    if (wasSeen(store, message))
      context.warn('A recipient has seen it, and is not told. If they may be acting on it, write to them.');
  }
  // After an erase there is nothing to push, unless the message was blocking the queue.
  const urgent = result === 'hidden' || isRefusal(refusal);
  return { id: message.id, result, ...(await pushAfterWrite(context, { urgent })) };
}

export const RETRACT = operation({
  describe: 'Take back a message. It is erased if it never left this clone and nobody saw it, and otherwise hidden.',
  input: { ...MESSAGE_ID, ...READER, ...REQUIRE_SYNC },
  run: retract,
});
