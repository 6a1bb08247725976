// Decides when this clone fetches and pushes, by applying intervals.ts to its local state.

import { countMachinesActiveSince } from '../store/index/read-roster.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND, shouldSkipRemote, unlessAhead, waitBeforePush, waitBetweenFetches } from './intervals.ts';
import type { Remote } from './remote.ts';
import type { RecordedFailure } from './sync-notes.ts';
import { checkedAt, checkedRemote, fetchFailure, pushDue, pushFailure } from './sync-notes.ts';

const DAY = 24 * 60 * MINUTE;

/** Poll at the fastest rate until this time. */
const quickUntil = hint<number>('quick-until');

function liveUntil(store: Store): number {
  return unlessAhead(quickUntil.get(store), 2 * MINUTE);
}

/** Keeps polling quick for the next minute. */
export function noteActivity(store: Store): void {
  if (liveUntil(store) < Date.now() + MINUTE) quickUntil.set(store, Date.now() + MINUTE + 10 * SECOND);
}

/** Check that the remote is private before the first push to its address, and then daily. */
export function isPublicCheckDue(store: Store, remote: Remote): boolean {
  if (store.config.public || remote.directory) return false;
  if (checkedRemote.get(store) !== remote.address) return true;
  const askedAt = checkedAt.get(store);
  // Skip the check for a CI job that joined an existing mailbox: it has no `init --public` with which to accept the
  // result.
  if (askedAt === undefined) return !store.env.MAILBOX_KEY;
  return Date.now() - unlessAhead(askedAt, MINUTE) >= DAY;
}

export function notePublicCheck(store: Store, remote: Remote): void {
  store.state.transaction(() => {
    checkedRemote.set(store, remote.address);
    checkedAt.set(store, Date.now());
  });
}

/** Hosted means a network remote. `checkedRemote` is set only for those. */
export function isHosted(store: Store): boolean {
  return store.config.public === true || checkedRemote.get(store) !== undefined;
}

/** How many machines were active in the last hour. Undefined for a local remote, which has no rate limits. */
function machinesOnHost(store: Store): number | undefined {
  if (!isHosted(store)) return undefined;
  return Math.max(countMachinesActiveSince(store.index, Date.now() - 60 * MINUTE), 1);
}

export function fetchInterval(store: Store, someoneWaits: boolean): number {
  return waitBetweenFetches(someoneWaits ? 0 : Date.now() - liveUntil(store), machinesOnHost(store));
}

/** Tells the courier when to push: now if `urgent`, or else after a delay in which other mail can share the push. */
export function schedulePush(store: Store, urgent: boolean): void {
  const scheduled = pushDue.get(store);
  if (scheduled !== undefined && (!urgent || scheduled <= Date.now())) return;
  pushDue.set(store, Date.now() + (urgent ? 0 : waitBeforePush(machinesOnHost(store))));
}

/** The recent failure, if any, because of which a command should skip the remote. */
export function reasonToSkipRemote(store: Store, courierIsRetrying: boolean): RecordedFailure | undefined {
  return [fetchFailure.get(store), pushFailure.get(store)].find(
    (failure) => failure && shouldSkipRemote(failure, courierIsRetrying),
  );
}
