import { splitReader } from '../mail/names.ts';
import { findCaller } from './caller.ts';
import type { Context } from './context.ts';
import { freshen } from './freshen.ts';
import { refuseRetracted, requireFetched } from './lookup.ts';
import { type RecipientState, recipientState } from './recipient-state.ts';
import { type MessageView, viewOf } from './views.ts';

export interface Shown extends MessageView {
  recipients: RecipientState[];
  stale: boolean;
}

/** Writes nothing. A recipient is shown its own row, and anyone else every row. */
export async function show(context: Context, id: string): Promise<Shown> {
  const { store } = context;
  const seat = (await findCaller(context))?.seat.id;
  // The message may be here already, but its receipts move.
  const stale = await freshen(context, { optional: true });
  const message = refuseRetracted(requireFetched(store, id, stale));
  const own = message.sender === seat ? [] : message.recipients.filter((reader) => splitReader(reader).seat === seat);
  const recipients = (own.length > 0 ? own : message.recipients).map((reader) =>
    recipientState(store, message, reader),
  );
  return { ...viewOf(store, message), recipients, stale };
}
