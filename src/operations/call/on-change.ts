import { watchChanges } from '../../store/changes.ts';
import { refresh } from '../../store/index/refresh.ts';
import { pollRemote } from '../../sync/poll.ts';
import { fetchFailure } from '../../sync/sync-notes.ts';
import { ensureCourier } from '../clone/courier-control.ts';
import { followUpHolds } from '../teamwork/confirm-reservations.ts';
import type { Context } from './context.ts';
import { MAIL_IS_LOCAL } from './fetch-before-read.ts';

export interface Ticking {
  /** When to stop. The last tick comes at that time. */
  until?: number;
  /** Also tick at this interval, for changes that no file watcher sees, such as a pane's. */
  everyMs?: number;
}

/** Yields immediately, then whenever this clone changes. Polls the remote meanwhile. */
export async function* ticks(
  context: Context,
  { until = Number.POSITIVE_INFINITY, everyMs = 5000 }: Ticking = {},
): AsyncGenerator<void> {
  const { store, signal, warn } = context;
  const stop = new AbortController();
  const changes = watchChanges(store, signal);
  const started = Date.now();
  let crash: unknown;
  let warned = false;
  if (!store.config.remote) warn(MAIL_IS_LOCAL);
  ensureCourier(store);
  const polling = (
    context.offline ? Promise.resolve() : pollRemote(store, { signal: stop.signal, waiting: true })
  ).catch((error) => {
    crash = error;
  });
  try {
    for (;;) {
      signal?.throwIfAborted();
      if (crash) throw crash;
      await refresh(store);
      await followUpHolds(context);
      const failure = fetchFailure.get(store);
      if (failure && failure.at >= started && !warned)
        warn(`Fetching failed, so only mail sent from this clone can arrive for now. ${failure.message}`);
      warned = failure !== undefined && (warned || failure.at >= started);
      yield;
      if (Date.now() >= until) return;
      await changes.next(Math.min(everyMs, until - Date.now()));
    }
  } finally {
    changes.close();
    stop.abort();
    await polling;
  }
}
