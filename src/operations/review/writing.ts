// Queries for the page's composer.

import { ADMIN } from '../../mail/names.ts';
import { findByKey } from '../../store/index/read-messages.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Context } from '../call/context.ts';
import { requireMessage } from '../call/lookup.ts';
import { summarise } from '../reading/message-view.ts';
import { othersIn } from '../sending/follow-up.ts';

export interface Original {
  from: string;
  summary: string;
  /** The default recipients of a follow-up from `admin`. */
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

/** Which of the drafts with these keys have been sent, and the thread of each. */
export function sentDrafts({ store }: Context, keys: string[]): { key: string; thread: string }[] {
  return localOwners(store).flatMap(({ id }) =>
    keys.flatMap((key) => findByKey(store.index, id, key).map(({ thread }) => ({ key, thread }))),
  );
}
