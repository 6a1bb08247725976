// How much mail an agent is given at once. A harness cuts longer output short.
import { printable } from '../../mail/text.ts';
import { readBody, type StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';

export const MOST_CHARACTERS_AT_ONCE = 24_000;
const ENVELOPE_CHARACTERS = 300;

/** A body as an envelope holds it. */
export function quoteBody(body: string): string {
  return printable(body).replace(/\n$/, '').replace(/^/gm, '| ');
}

/** At least the first. */
export function asMuchAsFits(store: Store, messages: StoredMessage[]): StoredMessage[] {
  let room = MOST_CHARACTERS_AT_ONCE;
  const overflow = messages.findIndex((message, at) => {
    const { subject, measured, attachments = [] } = message;
    const headers = [subject, measured, ...attachments.map(({ name }) => name)].join('');
    room -= quoteBody(readBody(store.index, message)).length + headers.length + ENVELOPE_CHARACTERS;
    return room < 0 && at > 0;
  });
  return overflow < 0 ? messages : messages.slice(0, overflow);
}
