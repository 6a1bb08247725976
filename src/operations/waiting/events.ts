import { toggle } from '../../mail/fields.ts';
import { splitReader } from '../../mail/names.ts';
import { showSeat } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { getMeta } from '../../store/index/meta.ts';
import { lastArrival, lastMark, marksSince, messagesSince } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import { allOccupants, isLive, type Occupant } from '../../store/local/occupants.ts';
import { ringsChangedSince } from '../../store/local/rings.ts';
import type { Store } from '../../store/store.ts';
import { attentionItems } from '../../wake/attention.ts';
import { observe } from '../../wake/gate.ts';
import type { Context } from '../call/context.ts';
import { ticks } from '../call/on-change.ts';
import { operation } from '../call/operation.ts';
import { DEFAULT_LIMIT, summarise } from '../reading/message-view.ts';

export interface MailEvent {
  /** The first three need a person. The rest appear only with `--firehose`. */
  type: 'owner-mail' | 'blocked' | 'attention' | 'message' | 'receipt' | 'wake';
  at: string;
  seat: string;
  /** A message's id, or a ring's token. */
  id?: string;
  detail: string;
  fix?: string;
}

function unreadOwnerMail(store: Store): MailEvent[] {
  const roster = readRoster(store.index);
  return localOwners(store).flatMap((owner) =>
    listInbox(store.index, owner.id, 'unread', {}, DEFAULT_LIMIT)
      .messages.reverse()
      .map((message): MailEvent => {
        const { id, from, subject, date } = summarise(store, message);
        return {
          type: 'owner-mail',
          at: date,
          seat: showSeat(roster, owner.id),
          id,
          detail: `${from}: ${subject}`,
          fix: `mailbox read ${id} --owner ${owner.identity}`,
        };
      }),
  );
}

/** This clone's blocked agents and rings that need attention. The default `isBlocked` captures every pane. */
export function stuckHere(
  store: Store,
  isBlocked = (occupant: Occupant): boolean => observe(occupant, store.env).activity === 'blocked',
): MailEvent[] {
  const roster = readRoster(store.index);
  const blocked = allOccupants(store)
    .filter((occupant) => occupant.reader && isBlocked(occupant) && isLive(occupant))
    .map(
      ({ reader = '', pane }): MailEvent => ({
        type: 'blocked',
        at: isoTime(Date.now()),
        seat: showSeat(roster, splitReader(reader).seat),
        detail: `It is waiting at a dialog${pane ? ` in pane ${pane.id}` : ''}.`,
      }),
    );
  const attention = attentionItems(store).map(
    ({ since, seat, token, detail, fix }): MailEvent => ({
      type: 'attention',
      at: since,
      seat,
      id: token,
      detail,
      fix,
    }),
  );
  return [...blocked, ...attention];
}

export interface EventCursor {
  epoch?: string;
  message: number;
  mark: number;
  time: number;
}

/** A cursor at the present, or `back` messages, receipts and ring changes earlier. */
export function eventCursor(store: Store, back = 0): EventCursor {
  const mark = lastMark(store.index);
  const time =
    back > 0
      ? (ringsChangedSince(store, 0, back).at(-1)?.changed ?? 1) - 1
      : (ringsChangedSince(store, 0, 1)[0]?.changed ?? 0);
  return { epoch: getMeta(store.index, 'epoch'), message: lastArrival(store.index) - back, mark: mark - back, time };
}

/** Every message, receipt and wake change after the cursor. */
export function eventsSince(store: Store, cursor: EventCursor): MailEvent[] {
  const roster = readRoster(store.index);
  const messages = messagesSince(store.index, cursor.message).map((message): MailEvent => {
    const { id, from, to, subject, date } = summarise(store, message);
    return { type: 'message', at: date, seat: from, id, detail: `to ${to.join(', ')}: ${subject}` };
  });
  const receipts = marksSince(store.index, cursor.mark).map(
    ({ id, seat, kind, at }): MailEvent => ({ type: 'receipt', at, seat: showSeat(roster, seat), id, detail: kind }),
  );
  const wakes = ringsChangedSince(store, cursor.time).map(
    ({ token, reader, state, reason, changed }): MailEvent => ({
      type: 'wake',
      at: isoTime(changed),
      seat: showSeat(roster, splitReader(reader).seat),
      id: token,
      detail: reason ? `${state}: ${reason}` : state,
    }),
  );
  return [...messages, ...receipts, ...wakes].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** Yields each thing that needs a person once, when it appears. With `firehose`, also every other event. */
async function* watchEvents(context: Context, { firehose }: { firehose?: boolean }): AsyncGenerator<MailEvent> {
  const { store } = context;
  let standing = new Set<string>();
  let cursor = eventCursor(store);
  const keyOf = ({ type, seat, id }: MailEvent): string => `${type} ${seat} ${id}`;
  for await (const _ of ticks(context, { everyMs: 1000 })) {
    const [now, flow] = store.index.snapshot(() =>
      store.state.snapshot(() => {
        const next = eventCursor(store);
        return [next, firehose && next.epoch === cursor.epoch ? eventsSince(store, cursor) : []] as const;
      }),
    );
    const needs = [...unreadOwnerMail(store), ...stuckHere(store)];
    const fresh = needs.filter((event) => !standing.has(keyOf(event)));
    [cursor, standing] = [now, new Set(needs.map(keyOf))];
    yield* [...flow, ...fresh];
  }
}

export const EVENTS = operation({
  describe: 'Stream what needs a person: owner mail, and blocked agents and attention items in this clone.',
  input: { firehose: toggle('Stream every message, receipt and wake change as well') },
  waits: true,
  run: watchEvents,
});
