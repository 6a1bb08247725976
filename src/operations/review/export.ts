// The data for `ui --export`: only the mail that the filter selects, and none of this clone's local state.

import { MailboxError } from '../../mail/errors.ts';
import { splitReader } from '../../mail/names.ts';
import { showSeat } from '../../mail/roster.ts';
import { listHistory } from '../../store/index/list-messages.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Context } from '../call/context.ts';
import { type MayBePartial, partialMark } from '../call/partial-history.ts';
import { readAttachment } from '../reading/attachments.ts';
import { type HistoryOptions, prepareFilter } from '../reading/history.ts';
import { projectName } from './overview.ts';
import { type ThreadMessage, threadMessage } from './threads.ts';

export interface Extract extends MayBePartial {
  project: string;
  /** The role of each seat that takes part, if it has one. */
  roles: Record<string, string>;
  /** Oldest first. */
  messages: ThreadMessage[];
  /** Read one at a time, since they can be large. */
  attachments: Iterable<{ id: string; position: number; bytes: Buffer }>;
}

function* attachmentsOf({ store, warn }: Context, messages: StoredMessage[]): Extract['attachments'] {
  for (const message of messages) {
    for (const position of message.attachments?.keys() ?? []) {
      try {
        yield { id: message.id, position, bytes: readAttachment(store, message, position) };
      } catch (error) {
        if (!(error instanceof MailboxError)) throw error;
        warn(error.message);
      }
    }
  }
}

export async function extract(context: Context, options: HistoryOptions): Promise<Extract> {
  const { store } = context;
  const { filter } = await prepareFilter(context, { ...options, all: true });
  const stored = listHistory(store.index, filter, 0).messages.reverse();
  // Throw, so that a mistyped filter does not overwrite a good export with an empty one.
  if (stored.length === 0 && Object.keys(options).length > 0)
    throw new MailboxError('not_found', 'No mail matches those filters, so nothing was written. Check their spelling.');
  const roster = readRoster(store.index);
  const parties = new Set(stored.flatMap(({ sender = '', recipients }) => [sender, ...recipients]));
  const roles = [...parties].flatMap((reader) => {
    const seat = roster.seats.get(splitReader(reader).seat);
    return seat?.role ? [[showSeat(roster, seat.id), seat.role]] : [];
  });
  const messages = stored.map((original): ThreadMessage => {
    const message = threadMessage(store, original);
    // Drop `reason`: it quotes the answer, which the filter may have left out.
    const recipients = message.recipients.map((state) => (state.answered ? { ...state, reason: null } : state));
    return { ...message, recipients, owners: [], sentBy: undefined, unpushed: false };
  });
  return {
    project: projectName(store),
    roles: Object.fromEntries(roles),
    messages,
    ...partialMark(store),
    attachments: attachmentsOf(context, stored),
  };
}
