// How this clone's syncs have gone. Times are in milliseconds.
import { hasQueued } from '../store/index/read-files.ts';
import { fact, hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import type { SyncFailure } from './failures.ts';

export interface StandingFailure extends SyncFailure {
  /** When this run of failures began, and when the last of them was. */
  since: number;
  at: number;
  attempts: number;
}

export const lastFetch = hint<{ at: number; byPoll: boolean }>('fetched');
/** Fetches can work while pushes are refused, so each has its own. */
export const fetchFailure = fact<StandingFailure>('fetchFailure');
export const pushFailure = fact<StandingFailure>('pushFailure');
/** Why the older history of a clone that joined from the tip has not come. */
export const historyFailure = fact<StandingFailure>('historyFailure');
/** The address, without credentials, that was found not to be public, and when that was last asked. */
export const checkedRemote = fact<string>('checkedRemote');
export const checkedAt = fact<number>('checkedAt');
/** When the queued records should leave. */
export const pushDue = hint<number>('push-due');
/** The remote's branch has been deleted outright, as the last step of moving a mailbox is. */
export const branchWasDeleted = fact<true>('branchWasDeleted');

/** For a move to another remote. */
export function forgetRemote(store: Store): void {
  for (const note of [lastFetch, fetchFailure, pushFailure, historyFailure, checkedRemote, branchWasDeleted])
    note.set(store, undefined);
}

/** Why mail is not moving, if it is not. */
export function standingProblem(store: Store): SyncFailure | undefined {
  const failure = fetchFailure.get(store) ?? (hasQueued(store) ? pushFailure.get(store) : undefined);
  return store.config.remote && failure ? { kind: failure.kind, message: failure.message } : undefined;
}
