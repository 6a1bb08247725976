// GitHub recommends at most 6 pushes a minute and 15 reads a second per repository, so the intervals for a hosted
// remote grow with the number of machines that use it.

import type { RecordedFailure } from './sync-notes.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
/** Leaves a second for the fetch, so that mail reaches a quiet clone within 15 s. */
const QUIET_INTERVAL = 14 * SECOND;

/** Returns 0 for a time more than `maxMs` in the future, which means that the clock has been set back since. */
export function unlessAhead(time: number | undefined, maxMs: number): number {
  return time === undefined || time > Date.now() + maxMs ? 0 : time;
}

export function isWithin(time: number | undefined, spanMs: number): boolean {
  return Date.now() - unlessAhead(time, SECOND) < spanMs;
}

export function waitBetweenFetches(quietForMs: number, machinesOnHost = 0): number {
  return Math.max(Math.min(SECOND + Math.max(quietForMs, 0) / 4, QUIET_INTERVAL), machinesOnHost * 100);
}

/** How long records that are not urgent, such as acks, wait in the hope of sharing a push. */
export function waitBeforePush(machinesOnHost?: number): number {
  return machinesOnHost ? Math.min(machinesOnHost * 30 * SECOND, 4 * MINUTE) : 2 * SECOND;
}

/** Seat states get a push of their own at most every five minutes, so five machines add one push a minute. */
export function timeToPublishStates(changedAt: number, lastPublishedAt: number, isPressing: boolean): number {
  // Wait a moment, so that a quick restart of an agent publishes nothing.
  return isPressing
    ? changedAt + SECOND
    : Math.max(changedAt + MINUTE, Math.min(lastPublishedAt, changedAt) + 5 * MINUTE);
}

/**
 * When to retry automatically. Back off further after a refusal (bad passwords can lock an account) or a rate limit.
 */
export function retryTime(failure: RecordedFailure | undefined): number {
  if (!failure || failure.at > Date.now()) return 0;
  const doubling = (first: number, most: number): number =>
    failure.at + Math.min(first * 2 ** (failure.attempts - 1), most);
  if (['offline', 'hung', 'slow', 'race', 'storage'].includes(failure.kind)) return doubling(SECOND, QUIET_INTERVAL);
  return doubling(30 * SECOND, 10 * MINUTE);
}

/** Whether a command should skip the remote for now, rather than make the user wait for the same failure. */
export function shouldSkipRemote(failure: RecordedFailure, courierIsRetrying: boolean): boolean {
  if (failure.kind === 'overloaded') return Date.now() < retryTime(failure);
  return (
    (failure.kind === 'hung' || failure.kind === 'slow') &&
    courierIsRetrying &&
    Date.now() - unlessAhead(failure.at, 0) < MINUTE
  );
}
