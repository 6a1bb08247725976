// GitHub recommends at most 6 pushes a minute and 15 reads a second for a repository, so a hosted remote is asked less
// often the more machines share it.

import type { StandingFailure } from './sync-notes.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
/** With the fetch itself, mail reaches a quiet clone within 15 s. */
const QUIET_INTERVAL = 14 * SECOND;

/** A time too far ahead was noted by a clock that has since been put back, and counts as long ago. */
export function unlessAhead(time: number | undefined, mostMs: number): number {
  return time === undefined || time > Date.now() + mostMs ? 0 : time;
}

export function waitBetweenFetches(quietForMs: number, machinesOnHost = 0): number {
  return Math.max(Math.min(SECOND + Math.max(quietForMs, 0) / 4, QUIET_INTERVAL), machinesOnHost * 100);
}

/** For what can wait to ride with other mail. */
export function waitBeforePush(machinesOnHost?: number): number {
  return machinesOnHost ? Math.min(machinesOnHost * 30 * SECOND, 4 * MINUTE) : 2 * SECOND;
}

/** States that no other push carries go out once in five minutes, so that five machines push at most once a minute. */
export function timeToPublishStates(changedAt: number, lastPublishedAt: number, isPressing: boolean): number {
  // The short wait lets an agent be restarted without a word.
  return isPressing
    ? changedAt + SECOND
    : Math.max(changedAt + MINUTE, Math.min(lastPublishedAt, changedAt) + 5 * MINUTE);
}

/** When to try again unasked. Repeated bad passwords can lock an account, and a host under load should be left alone. */
export function retryTime(failure: StandingFailure | undefined): number {
  if (!failure || failure.at > Date.now()) return 0;
  const doubling = (first: number, most: number): number =>
    failure.at + Math.min(first * 2 ** (failure.attempts - 1), most);
  if (['offline', 'hung', 'slow', 'race', 'storage'].includes(failure.kind)) return doubling(SECOND, QUIET_INTERVAL);
  return doubling(30 * SECOND, 10 * MINUTE);
}

/** Whether a failure says not to make a user wait on the remote just now. */
export function sparesRemote(failure: StandingFailure, courierIsRetrying: boolean): boolean {
  if (failure.kind === 'overloaded') return Date.now() < retryTime(failure);
  return (
    (failure.kind === 'hung' || failure.kind === 'slow') &&
    courierIsRetrying &&
    Date.now() - unlessAhead(failure.at, 0) < MINUTE
  );
}
