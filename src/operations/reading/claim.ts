import { MailboxError } from '../../mail/errors.ts';
import { operand, required, text } from '../../mail/fields.ts';
import { identityOf, splitReader } from '../../mail/names.ts';
import { oneLine } from '../../mail/text.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Ring } from '../../store/local/rings.ts';
import { getRing, isToken, messagesOf } from '../../store/local/rings.ts';
import { requireWritable } from '../../store/store.ts';
import { type Caller, findCaller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { requireEntry, requireMessage } from '../call/lookup.ts';
import { CALL, type Listener, operation } from '../call/operation.ts';
import { asMuchAsFits } from './budget.ts';
import { handOver, isUnread } from './hand-over.ts';
import { type MessageView, viewOf } from './message-view.ts';

export interface ClaimedMessage extends MessageView {
  /** False when someone had claimed or acked it before. */
  claimed: boolean;
}

/** When a ring's token is claimed, the top-level fields are those of `messages[0]`. */
export interface Claim extends ClaimedMessage {
  messages?: ClaimedMessage[];
  /** How many of the ring's messages are still unread. Claiming the token again returns the next batch. */
  remaining?: number;
}

/** A token identifies its seat, so the caller needs none. A caller with another seat may claim only an owner's ring. */
async function callerForRing(context: Context, ring: Ring): Promise<Caller> {
  const { seat, track } = splitReader(ring.reader);
  const caller = await findCaller(context);
  const identity = identityOf(seat);
  const isOwners = readRoster(context.store.index).seats.get(seat)?.type === 'owner';
  const isActingFor = caller?.source === '--owner';
  if (!isActingFor && (!caller || caller.source === 'terminal' || caller.seat.id === seat)) {
    return requireCaller({
      ...context,
      as: caller?.by ?? identity,
      owner: caller?.by && identity,
      track: track || undefined,
    });
  }
  if (isOwners) return requireCaller({ ...context, owner: identity, track: track || undefined });
  throw new MailboxError(
    'not_allowed',
    `That ring was for ${identity}, and you are ${caller?.seat.identity}. \`mailbox inbox --unread\` shows your own unread mail.`,
  );
}

async function claimRing(context: Context, token: string, listener: Listener<Claim>): Promise<Claim> {
  const { store } = context;
  const ring = getRing(store, token);
  if (!ring)
    throw new MailboxError(
      'not_found',
      `This clone has no ring ${oneLine(token, 40)}. \`mailbox inbox --unread\` shows unread mail.`,
    );
  const caller = await callerForRing(context, ring);
  return handOver(context, caller, listener, () => {
    const unread = messagesOf(store, ring, 'unread');
    const batch = asMuchAsFits(store, unread.length > 0 ? unread : messagesOf(store, ring, 'listed'));
    const messages = batch.map((message) => ({ ...viewOf(store, message), claimed: isUnread(store, caller, message) }));
    if (!messages[0])
      throw new MailboxError(
        'not_found',
        'The mail of that ring has been retracted or deleted. There is nothing to do.',
      );
    return {
      result: { ...messages[0], messages, remaining: Math.max(unread.length - batch.length, 0) },
      messages: batch,
    };
  });
}

async function claim(context: Context, { id }: { id: string }, listener: Listener<Claim>): Promise<Claim> {
  const { store } = context;
  requireWritable(store);
  const typed = id.trim().toLowerCase();
  if (isToken(typed)) return claimRing(context, typed, listener);
  const caller = await requireCaller(context);
  const message = await requireMessage(context, typed);
  requireEntry(store, caller, message);
  return handOver(context, caller, listener, () => ({
    result: { ...viewOf(store, message), claimed: isUnread(store, caller, message) },
    messages: [message],
  }));
}

export const CLAIM = operation({
  describe: "Print a message and ack it, in one step. A ring's token claims every message of that ring.",
  input: { id: required(operand(text('id|token', 'A message id, or a ring- token'))), ...CALL },
  run: claim,
});
