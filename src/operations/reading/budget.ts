// Limits how much mail an agent gets from one call, because harnesses truncate long output.
import { printable } from '../../mail/text.ts';
import { readBody, type StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';

export const MAX_CHARACTERS_AT_ONCE = 24_000;
const ENVELOPE_CHARACTERS = 300;

/** Prefixes each line with `| `, as the envelope prints it. */
export function quoteBody(body: string): string {
  return printable(body).replace(/\n$/, '').replace(/^/gm, '| ');
}

/** The leading messages that fit in MAX_CHARACTERS_AT_ONCE, and always at least one. */
export function asMuchAsFits(store: Store, messages: StoredMessage[]): StoredMessage[] {
  let room = MAX_CHARACTERS_AT_ONCE;
  const overflow = messages.findIndex((message, at) => {
    const { subject, measured, attachments = [] } = message;
    const headers = [subject, measured, ...attachments.map(({ name }) => name)].join('');
    room -= quoteBody(readBody(store.index, message)).length + headers.length + ENVELOPE_CHARACTERS;
    return room < 0 && at > 0;
  });
  return overflow < 0 ? messages : messages.slice(0, overflow);
}
