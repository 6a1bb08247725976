import { firstLine } from '../../mail/text.ts';
import { requireMessage } from '../call/lookup.ts';
import { MESSAGE_ID, operation } from '../call/operation.ts';
import type { Sent } from './after-send.ts';
import { CONTENT, PAGE_CONTENT } from './compose.ts';
import { answerSubject } from './reply.ts';
import { SEND, send } from './send.ts';

export const FOLLOW_UP = operation({
  describe: "Join someone else's conversation. It reads like a reply, but acks and answers nothing.",
  input: { ...MESSAGE_ID, to: SEND.input.to, ...CONTENT },
  page: ['id', 'to', ...PAGE_CONTENT],
  async run(context, input): Promise<Sent> {
    const original = await requireMessage(context, input.id);
    const subject = answerSubject(context.store, original);
    return send(context, { subject, summary: firstLine(input.body), ...input, replyTo: original.id });
  },
});
