import { count } from '../../mail/text.ts';
import { lostUnfetched } from '../../store/branch/queue.ts';
import { readRef } from '../../store/branch/refs.ts';
import { outboxCounts, upgradeNotice } from '../../store/index/read-files.ts';
import type { Store } from '../../store/store.ts';
import { exchange } from '../../sync/exchange.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { isHosted, reasonToSkipRemote } from '../../sync/pace.ts';
import { fetchFailure, lastFetch } from '../../sync/sync-notes.ts';
import { courierPid } from '../clone/courier-control.ts';
import { followUpHolds } from '../teamwork/confirm-reservations.ts';
import type { Context } from './context.ts';
import { readDespitePartial } from './partial-history.ts';

export const MAIL_IS_LOCAL =
  'Mail is local: this clone has no remote for it. `mailbox init --remote <name or URL>` shares it.';

export const MORE_MAY_BE_LOST =
  'This clone had only the latest mail when the remote lost it, so other clones may hold more.';

const FETCH_TIMEOUT_MS = 5000;
const JUST_FETCHED_MS = 1200;

export function lossNotice(store: Store): string | undefined {
  if (!readRef(store, 'lost')) return undefined;
  const { records, messages } = outboxCounts(store.index, true);
  const what = records > 0 ? `${count(records, 'record')} (${count(messages, 'message')})` : 'attachments';
  const more = lostUnfetched.get(store) ? ` ${MORE_MAY_BE_LOST}` : '';
  return `The remote has lost ${what} that this clone still holds.${more} If that was an accident, \`mailbox sync --heal\` puts them back. If it was a purge, \`mailbox sync --accept-remote\` erases them here.`;
}

async function fetchFirst({ store, signal }: Context): Promise<SyncFailure | undefined> {
  const hasCourier = courierPid(store) !== undefined;
  const skipped = reasonToSkipRemote(store, hasCourier);
  if (skipped) return skipped;
  const started = Date.now();
  const isDone = (): boolean => {
    const { at = 0, byPoll } = lastFetch.get(store) ?? {};
    // Reuse the courier's recent fetch only for a hosted remote. Checking a local one is free.
    const freshSince = byPoll && hasCourier && isHosted(store) ? started - JUST_FETCHED_MS : started;
    return at > freshSince && at <= Date.now() && !fetchFailure.get(store);
  };
  return isDone() ? undefined : exchange(store, { fetch: true, timeoutMs: FETCH_TIMEOUT_MS, signal, isDone });
}

/**
 * Fetches before a read, and returns true if the fetch failed. Unless `optional` is set, the read is a listing: a
 * failure calls `onMissedRemote`, and a partial history gives a warning.
 */
export async function fetchBeforeRead(context: Context, { optional = false } = {}): Promise<boolean> {
  const { store, warn } = context;
  if (!store.config.remote) warn(MAIL_IS_LOCAL);
  const failure = store.config.remote && store.writable && !context.offline ? await fetchFirst(context) : undefined;
  if (failure) warn(`STALE: this is the last fetched state. ${failure.message}`);
  if (failure && !optional) context.onMissedRemote?.();
  if (!optional) await readDespitePartial(context);
  await followUpHolds(context);
  for (const notice of [upgradeNotice(store), lossNotice(store)]) if (notice) warn(notice);
  return Boolean(failure);
}

/** Fetches with no warnings, for a caller that reports failures itself. */
export function fetchQuietly(context: Context): Promise<boolean> {
  return fetchBeforeRead({ ...context, warn: () => {} }, { optional: true });
}
