import { MailboxError } from '../../mail/errors.ts';
import { readerOf, type SeatId, splitReader } from '../../mail/names.ts';
import { canHold } from '../../mail/tasks.ts';
import { firstLine } from '../../mail/text.ts';
import { currentRecipients, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { requireMessage } from '../call/lookup.ts';
import { MESSAGE_ID, operation } from '../call/operation.ts';
import { showHolder } from '../teamwork/task-view.ts';
import type { Sent } from './after-send.ts';
import { CONTENT, PAGE_CONTENT } from './compose.ts';
import { answerSubject } from './reply.ts';
import { SEND, send } from './send.ts';

/** The addresses of a message's sender and recipients, without `self` and those who have left. */
export function othersIn(store: Store, message: StoredMessage, self: SeatId): string[] {
  const roster = readRoster(store.index);
  const sender = message.sender ? [readerOf(message.sender, message.track)] : [];
  return [...new Set([...sender, ...currentRecipients(store.index, message)])]
    .filter((reader) => splitReader(reader).seat !== self && canHold(roster, reader))
    .map((reader) => showHolder(store, reader));
}

async function sameReaders(context: Context, original: StoredMessage): Promise<string[]> {
  const { seat } = await requireCaller({ ...context, warn: () => {} }, { mayDeclareTrack: true });
  const others = othersIn(context.store, original, seat.id);
  if (others.length > 0) return others;
  throw new MailboxError('usage', 'Everyone else on that message has left the roster. Give --to <address>.');
}

export const FOLLOW_UP = operation({
  describe: "Join someone else's conversation. It reads like a reply, but acks and answers nothing.",
  input: { ...MESSAGE_ID, to: SEND.input.to, ...CONTENT },
  page: ['id', 'to', ...PAGE_CONTENT],
  async run(context, input): Promise<Sent> {
    const original = await requireMessage(context, input.id);
    const subject = answerSubject(context.store, original);
    const to = input.to ?? (await sameReaders(context, original));
    return send(context, { subject, summary: firstLine(input.body), ...input, to, replyTo: original.id });
  },
});
