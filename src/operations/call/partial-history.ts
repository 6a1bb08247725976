// A clone that joins a large mailbox has the roster and the latest mail at once, and the rest later. Until then each
// operation that the rest could change either waits for it, or says that its answer is partial.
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

export const PARTIAL_HISTORY =
  'PARTIAL: this clone has only the latest mail so far, so older mail, answers owed and holds are left out. The courier fetches the rest, and `mailbox sync` does so now.';

/** Someone has a use for the rest, so the courier fetches it. A job that only sends has none. */
const isWanted = hint<true>('history-wanted');

export function partialMark(store: Store): MayBePartial {
  return isPartial(store) ? { partialHistory: true } : {};
}

/** A message with a key may be a copy of one that has not been fetched, and was acked, answered or retracted long ago. */
export function mayRepeatOlderMail(store: Store, { key }: { key?: string }): boolean {
  return key !== undefined && isPartial(store);
}

/** A clone that has yet to reach its remote may still become partial. */
export function wantHistory(store: Store): void {
  if (isPartial(store) || (store.config.remote && !readRef(store, 'base'))) isWanted.set(store, true);
}

export function historyIsDue(store: Store): boolean {
  return isPartial(store) && store.config.remote !== undefined && isWanted.get(store) === true;
}

export function sayIfPartial({ store, warn }: Context): void {
  if (isPartial(store)) warn(PARTIAL_HISTORY);
}

/** Returns once the history is whole, or with why it cannot be. */
export async function waitForHistory(context: Context): Promise<SyncFailure | undefined> {
  const { store, signal, warn } = context;
  if (!isPartial(store)) return undefined;
  wantHistory(store);
  if (context.offline || !store.writable)
    return { kind: 'offline', message: 'The rest cannot be fetched from here. `mailbox sync` fetches it.' };
  warn('Waiting for older mail, which this clone has not fetched yet. If this is cut short, repeat it: it goes on.');
  // What was fetched before the wait may be minutes old after it.
  return (await fetchHistory(store, { signal })) ?? exchange(store, { fetch: true, signal });
}

/** For what would be wrong without the whole history. Call it after a fetch, since a clone's first makes it partial. */
export async function requireHistory(context: Context, cause: string): Promise<void> {
  const failure = await waitForHistory(context);
  if (failure) throw new MailboxError('remote', `${cause} This clone has only the latest mail. ${failure.message}`);
}

/** For a read. In CI it waits, since nobody would see a warning, and the job would end before a courier had finished. */
export async function readDespitePartial(context: Context): Promise<void> {
  wantHistory(context.store);
  if (isCi(context.store.env) && !context.offline && (await waitForHistory(context))) context.onMissedRemote?.();
  sayIfPartial(context);
}
