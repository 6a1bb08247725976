// Local state about this clone's syncs. Times are in milliseconds.
import { hasQueued } from '../store/index/read-files.ts';
import { fact, hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import type { SyncFailure } from './failures.ts';

export interface RecordedFailure extends SyncFailure {
  /** The times of the first and the latest failure in this series. */
  since: number;
  at: number;
  attempts: number;
}

export const lastFetch = hint<{ at: number; byPoll: boolean }>('fetched');
/** Kept separately, because fetches can succeed while pushes are refused. */
export const fetchFailure = fact<RecordedFailure>('fetchFailure');
export const pushFailure = fact<RecordedFailure>('pushFailure');
/** Why fetching the older history failed. */
export const historyFailure = fact<RecordedFailure>('historyFailure');
/** The address that passed the public check, without credentials, and when it was checked. */
export const checkedRemote = fact<string>('checkedRemote');
export const checkedAt = fact<number>('checkedAt');
/** When the courier should push. */
export const pushDue = hint<number>('push-due');
/** The remote's branch was deleted rather than rewritten. That is the normal last step of moving a mailbox. */
export const branchWasDeleted = fact<true>('branchWasDeleted');

/** Call when the clone moves to another remote. */
export function forgetRemote(store: Store): void {
  for (const note of [lastFetch, fetchFailure, pushFailure, historyFailure, checkedRemote, branchWasDeleted])
    note.set(store, undefined);
}

/** The failure that currently blocks syncing, if any. */
export function currentSyncProblem(store: Store): SyncFailure | undefined {
  const failure = fetchFailure.get(store) ?? (hasQueued(store) ? pushFailure.get(store) : undefined);
  return store.config.remote && failure ? { kind: failure.kind, message: failure.message } : undefined;
}
