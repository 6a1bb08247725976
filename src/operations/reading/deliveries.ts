import { listHistory } from '../../store/index/list-messages.ts';
import { syncStateOf } from '../../store/index/read-files.ts';
import { currentRecipients } from '../../store/index/read-messages.ts';
import type { WakeState } from '../../store/local/ring-states.ts';
import { markAbandonedRingsUnclear } from '../../wake/attention.ts';
import { wakeStateOf } from '../../wake/wake-state.ts';
import type { Context } from '../call/context.ts';
import { operation } from '../call/operation.ts';
import { partialMark } from '../call/partial-history.ts';
import { FILTERS, type History, type HistoryOptions, prepareFilter } from './history.ts';
import { LISTING } from './inbox.ts';
import { DEFAULT_LIMIT, summarise } from './message-view.ts';
import { type RecipientState, recipientState } from './recipient-state.ts';

export interface Delivery {
  id: string;
  from: string;
  to: string;
  date: string;
  mailbox: 'unread' | 'seen' | 'acked' | 'partial' | 'done' | 'refused' | 'cancelled';
  sync: 'pushed' | 'queued' | 'lost' | 'local';
  wake: WakeState;
  subject: string;
}

function furthest({ resolution, acked, seen }: RecipientState): Delivery['mailbox'] {
  return resolution ?? (acked ? 'acked' : seen ? 'seen' : 'unread');
}

/** A row for each recipient of the latest messages, oldest first. `total` counts messages. */
async function messages(context: Context, options: HistoryOptions): Promise<History<Delivery>> {
  const { store } = context;
  const { filter, stale } = await prepareFilter(context, { ...options, all: true });
  markAbandonedRingsUnclear(store);
  const page = listHistory(store.index, filter, options.limit ?? DEFAULT_LIMIT);
  const rows = page.messages.reverse().flatMap((message) => {
    const { id, from, date, subject } = summarise(store, message);
    const sync = store.config.remote ? syncStateOf(store.index, id) : 'local';
    return currentRecipients(store.index, message).map((reader): Delivery => {
      const state = recipientState(store, message, reader);
      return {
        id,
        from,
        to: state.seat,
        date,
        mailbox: furthest(state),
        sync,
        wake: wakeStateOf(store, message, reader).state,
        subject,
      };
    });
  });
  return { messages: rows, total: page.total, stale, ...partialMark(store) };
}

export const MESSAGES = operation({
  describe: 'List a row for each message and recipient, with its mailbox, sync and wake state.',
  input: { ...FILTERS, ...LISTING },
  readOnly: true,
  run: messages,
});
