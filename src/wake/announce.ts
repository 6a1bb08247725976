import type { Reader } from '../mail/names.ts';
import type { StoredMessage } from '../store/index/read-messages.ts';
import type { RingState } from '../store/local/ring-states.ts';
import type { Ring } from '../store/local/rings.ts';
import { advance, messagesOf, ringsIn } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { collectNewMail } from './collect.ts';

/** Marks the reader's rings in `states` as announced by a route that types nothing. Only one caller gets each ring. */
export async function announce(
  store: Store,
  reader: Reader,
  states: RingState[],
  route: Ring['route'],
): Promise<{ ring: Ring; messages: StoredMessage[] }[]> {
  if (!store.writable) return [];
  await collectNewMail(store, reader);
  return ringsIn(store, states, reader).flatMap((ring) => {
    const messages = messagesOf(store, ring, 'unread');
    return messages.length > 0 && advance(store, ring, 'announce', { route }) ? { ring, messages } : [];
  });
}
