// What the page's form needs to know before it sends, and after.
import { ADMIN } from '../../mail/names.ts';
import { findByKey } from '../../store/index/read-messages.ts';
import type { Context } from '../call/context.ts';
import { requireMessage } from '../call/lookup.ts';
import { summarise } from '../reading/message-view.ts';
import { othersIn } from '../sending/follow-up.ts';
import { localOwners } from './owners.ts';

export interface Original {
  from: string;
  summary: string;
  /** Whom a follow-up from `admin` goes to. */
  others: string[];
}

export async function original(context: Context, id: string): Promise<Original> {
  const { store } = context;
  const message = await requireMessage(context, id);
  return {
    from: summarise(store, message).from,
    summary: message.summary ?? message.subject,
    others: othersIn(store, message, `${store.machine}/${ADMIN}`),
  };
}

/** The thread of the message that each of these keys has made, for those that have made one. */
export function sentDrafts({ store }: Context, keys: string[]): { key: string; thread: string }[] {
  return localOwners(store).flatMap(({ id }) =>
    keys.flatMap((key) => findByKey(store.index, id, key).map(({ thread }) => ({ key, thread }))),
  );
}
