import { watchChanges } from '../store/changes.ts';
import { hasQueued } from '../store/index/read-files.ts';
import { refresh } from '../store/index/refresh.ts';
import type { Store } from '../store/store.ts';
import { withCurrentConfig } from '../store/store.ts';
import { closeBatch, isBatchOpen, isCrowded } from './batches.ts';
import { exchange } from './exchange.ts';
import { retryTime, unlessAhead } from './intervals.ts';
import { fetchInterval } from './pace.ts';
import { isSignalTrusted } from './signal.ts';
import { SignalListener } from './signal-listener.ts';
import { fetchFailure, lastFetch, pushDue, pushFailure } from './sync-notes.ts';

export interface Polling {
  signal: AbortSignal;
  /** A caller is blocked on new mail, so fetch every second unless the signal is working. */
  waiting?: boolean;
  /** Set only by the courier, the one poller that pushes. Called before each push, to add records to it. */
  beforePush?: () => Promise<void>;
}

/** The interval when the signal is working. It finds a push whose ping was lost or never sent. */
const SLOW_INTERVAL_MS = 30_000;

/** Syncs with the remote until `signal` aborts. Pollers in one clone share their fetches. */
export async function pollRemote(opened: Store, { signal, waiting = false, beforePush }: Polling): Promise<void> {
  if (!opened.writable) return;
  const changes = watchChanges(opened, signal);
  const listener = new SignalListener();
  let lastTry = 0;
  try {
    while (!signal.aborted) {
      await refresh(opened);
      const store = withCurrentConfig(opened);
      await listener.followConfig(store);
      if (!store.config.remote) {
        await changes.next(Number.POSITIVE_INFINITY);
        continue;
      }
      const fetchRetry = retryTime(fetchFailure.get(store));
      const fetchedAt = Math.max(unlessAhead(lastTry, 0), unlessAhead(lastFetch.get(store)?.at, 0));
      // Poll slowly while a batch is open: each fetch would rebase it, and its push fetches first anyway.
      const canWait = !fetchRetry && (isSignalTrusted(store) || (beforePush && isBatchOpen(store)));
      const slowest = canWait ? SLOW_INTERVAL_MS : 0;
      const fetchDue = Math.max(fetchedAt + Math.max(fetchInterval(store, waiting), slowest), fetchRetry);
      const pushAt =
        beforePush && hasQueued(store)
          ? Math.max(unlessAhead(pushDue.get(store), 300_000), retryTime(pushFailure.get(store)), fetchRetry)
          : Number.POSITIVE_INFINITY;
      const now = Date.now();
      if (now < Math.min(fetchDue, pushAt)) {
        await changes.next(Math.min(fetchDue, pushAt) - now);
        continue;
      }
      const push = now >= pushAt;
      // When crowded, fetch before pushing, since our base is almost certainly stale.
      const fetch = now >= fetchDue || isCrowded(store);
      if (push) closeBatch(store);
      if (push) await beforePush?.();
      if (fetch) lastTry = now;
      await exchange(store, { fetch, push, byPoll: true, signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    changes.close();
    await listener.close();
  }
}
