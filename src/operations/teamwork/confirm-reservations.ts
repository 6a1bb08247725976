import { MailboxError } from '../../mail/errors.ts';
import { type Hold, showThing } from '../../mail/holds.ts';
import { splitReader } from '../../mail/names.ts';
import { isPartial } from '../../store/index/read-files.ts';
import { isInForce } from '../../store/index/read-holds.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { changeUnconfirmed, type UnconfirmedHold, unconfirmedHolds } from '../../store/local/unconfirmed.ts';
import type { Store } from '../../store/store.ts';
import { retryTime } from '../../sync/intervals.ts';
import { fetchFailure, lastFetch, pushFailure } from '../../sync/sync-notes.ts';
import type { Context } from '../call/context.ts';
import { bestEffort } from '../call/system-errors.ts';
import { isUnconfirmed, reservationsOf } from './reservations.ts';
import { sendNotices, tellHolders } from './tell-holders.ts';
import { tellOfStalls } from './tell-of-stalls.ts';
import { acquireHolds } from './win-hold.ts';
import { recordFor, requireFree } from './win-reservation.ts';

/** Pushes the reservations of one offline `reserve` call, all or none. Returns false if the remote was not reached. */
async function confirm(context: Context, first: Hold): Promise<boolean> {
  const { store } = context;
  const { seat: id, track } = splitReader(first.holder);
  const seat = readRoster(store.index).seats.get(id);
  const isOfCall = ({ holder, date }: Hold): boolean => holder === first.holder && date === first.date;
  const waiting = (): UnconfirmedHold[] =>
    unconfirmedHolds(store).filter((hold) => isOfCall(hold) && isInForce(store.index, hold));
  try {
    const { problem } =
      !seat || seat.machine.fingerprint !== store.machine
        ? {}
        : await acquireHolds(context, { seat, track: track || undefined }, async ({ win, told }) => {
            let asked: UnconfirmedHold[] = [];
            const attempt = await win(() => {
              asked = waiting();
              const request = { ...first, until: first.until ?? 0, things: asked.map(({ thing }) => thing) };
              requireFree(store, request, { onBranchOnly: true });
              return asked.length > 0 ? recordFor(store, request) : undefined;
            });
            // The seat needs no "you hold" notice, unless `reserve` never printed its result, or it released during the
            // push.
            if (waiting().filter(({ untold }) => !untold).length === asked.length) told();
            return attempt;
          });
    if (problem) return false;
  } catch (error) {
    if (!(error instanceof MailboxError) || error.code !== 'reserved') throw error;
    // A failed renewal does not end the confirmed reservation that it was renewing.
    const kept = reservationsOf(store, first.holder).flatMap((hold) => (isUnconfirmed(hold) ? [] : hold.thing));
    const lost = waiting().flatMap(({ thing }) => (kept.includes(thing) ? [] : showThing(thing)));
    const subject = `You no longer hold ${lost.join(', ')}`;
    const body = `You reserved it while the remote was unreachable, and another seat reserved it first. ${error.message}`;
    if (lost.length > 0)
      await sendNotices(store, [{ to: first.holder, key: `lost ${first.date}`, subject, body, urgent: true }]);
  }
  changeUnconfirmed(store, (holds) => holds.filter((hold) => !isOfCall(hold)));
  return true;
}

const FRESH_FOR_MS = 5 * 60_000;

function isFresh(store: Store): boolean {
  return Date.now() - (lastFetch.get(store)?.at ?? 0) < FRESH_FOR_MS;
}

/** Runs after a fetch. Confirms reservations made offline, and notifies seats of changes to their holds and tasks. */
export async function followUpHolds(context: Context): Promise<void> {
  const { store } = context;
  if (!store.writable || !store.key) return;
  await bestEffort(context, 'Following up on holds', async () => {
    const mayAsk = (): boolean =>
      !context.offline &&
      !isPartial(store) &&
      !fetchFailure.get(store) &&
      retryTime(pushFailure.get(store)) <= Date.now();
    for (let [first] = unconfirmedHolds(store); first && mayAsk(); [first] = unconfirmedHolds(store))
      if (!(await confirm({ ...context, warn: () => {} }, first))) break;
    await tellHolders(store);
    // Without a recent fetch every other machine looks silent, and its tasks would be reported as stalled.
    if (!store.config.remote || (!context.offline && isFresh(store))) await tellOfStalls(store);
  });
}
