// A clone that joins a large mailbox gets the roster and the latest mail first, and older history later. Until then, an
// operation whose result depends on older history either waits for it or warns that the result is partial.
import { MailboxError } from '../../mail/errors.ts';
import { readRef } from '../../store/branch/refs.ts';
import { isPartial } from '../../store/index/read-files.ts';
import { hint } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { exchange } from '../../sync/exchange.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { fetchHistory } from '../../sync/fetch-history.ts';
import { type Context, isCi } from './context.ts';

export interface MayBePartial {
  /** Older mail has not been fetched yet, and is left out. */
  partialHistory?: true;
}

const PARTIAL_HISTORY =
  'PARTIAL: this clone has only the latest mail so far, so older mail, answers owed and holds are left out. The courier fetches the rest, and `mailbox sync` does so now.';

/** Tells the courier to fetch older history. A job that only sends never sets it. */
const isWanted = hint<true>('history-wanted');

export function partialMark(store: Store): MayBePartial {
  return isPartial(store) ? { partialHistory: true } : {};
}

/** A keyed message may repeat an older, unfetched one that was already acked, answered or retracted. */
export function mayRepeatOlderMail(store: Store, { key }: { key?: string }): boolean {
  return key !== undefined && isPartial(store);
}

/** Also applies to a clone that has never fetched, since its first fetch may be shallow. */
export function wantHistory(store: Store): void {
  if (isPartial(store) || (store.config.remote && !readRef(store, 'base'))) isWanted.set(store, true);
}

export function historyIsDue(store: Store): boolean {
  return isPartial(store) && store.config.remote !== undefined && isWanted.get(store) === true;
}

export function sayIfPartial({ store, warn }: Context): void {
  if (isPartial(store)) warn(PARTIAL_HISTORY);
}

/** Fetches the older history, and returns the failure, if any. */
export async function waitForHistory(context: Context): Promise<SyncFailure | undefined> {
  const { store, signal, warn } = context;
  if (!isPartial(store)) return undefined;
  wantHistory(store);
  if (context.offline || !store.writable)
    return { kind: 'offline', message: 'The rest cannot be fetched from here. `mailbox sync` fetches it.' };
  warn('Waiting for older mail, which this clone has not fetched yet. If this is interrupted, run it again to resume.');
  // Fetch the tip again, since the wait may have taken minutes.
  return (await fetchHistory(store, { signal })) ?? exchange(store, { fetch: true, signal });
}

/**
 * Waits for the whole history, or throws. Call it after fetching, since the first fetch is what makes a clone partial.
 */
export async function requireHistory(context: Context, cause: string): Promise<void> {
  const failure = await waitForHistory(context);
  if (!failure) return;
  const state = isPartial(context.store) ? 'This clone has only the latest mail.' : 'The last fetch failed.';
  throw new MailboxError('remote', `${cause} ${state} ${failure.message}`);
}

/**
 * Warns that a read is partial. In CI it waits instead: nobody sees warnings, and the job ends before a courier
 * finishes.
 */
export async function readDespitePartial(context: Context): Promise<void> {
  wantHistory(context.store);
  if (isCi(context.store.env) && !context.offline && (await waitForHistory(context))) context.onMissedRemote?.();
  sayIfPartial(context);
}
