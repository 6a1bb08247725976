import { isoTime } from '../mail/text.ts';
import { hasBoundary } from '../store/branch/boundary.ts';
import {
  discardOlderHistory,
  finishStep,
  type OlderHistory,
  oldestFetched,
  readOlderHistory,
  startOlderHistory,
  startStep,
  unfinishedHistory,
} from '../store/branch/older-history.ts';
import { readRef } from '../store/branch/refs.ts';
import { withBranch } from '../store/branch/with-branch.ts';
import { adoptOlderHistory, indexOlderHistory } from '../store/index/index-history.ts';
import { isPartial } from '../store/index/read-files.ts';
import { rebuildIndex, refresh } from '../store/index/refresh.ts';
import { hint } from '../store/local/notes.ts';
import { waitForLock } from '../store/lock.ts';
import { requireIntact, type Store, withCurrentConfig } from '../store/store.ts';
import { exchange, type Plan, recording } from './exchange.ts';
import { RemoteError, type SyncFailure } from './failures.ts';
import { LATEST_COMMITS, refusesShallow } from './join.ts';
import { remoteOf } from './remote.ts';
import { historyFailure } from './sync-notes.ts';
import { type Connection, fetchBranch, fetchCommits } from './transport.ts';

type FetchOptions = Pick<Plan, 'signal' | 'interactive'>;

/** Steps double in size up to this limit, which bounds git's memory and the work lost to a kill. */
const MAX_COMMITS_IN_A_STEP = 32_000;

/** The latest progress line, shown by processes that are waiting for the history lock. */
const lastProgress = hint<string>('history-progress');

function report(store: Store, text: string): void {
  lastProgress.set(store, text);
  store.progress?.(text);
}

async function fetchStep(store: Store, history: OlderHistory, options: FetchOptions): Promise<OlderHistory> {
  const connect = (): Connection => ({
    ...options,
    env: store.env,
    gitDir: startStep(store, history),
    remote: remoteOf(store),
  });
  let connection = connect();
  const depth = Math.min(LATEST_COMMITS * 2 ** (history.steps.length + 1), MAX_COMMITS_IN_A_STEP);
  await fetchCommits(connection, history.next, depth).catch((error) => {
    if (!refusesShallow(error)) throw error;
    connection = connect();
    return fetchBranch(connection);
  });
  const longer = finishStep(store, history, connection.gitDir);
  if (longer) return longer;
  throw new RemoteError(
    'offline',
    'The remote did not send the older part of the mail branch. If the remote is a shallow repository itself, run `git fetch --unshallow` there.',
  );
}

async function fetchAndIndex(store: Store, head: string, options: FetchOptions): Promise<void> {
  let history = unfinishedHistory(store) ?? startOlderHistory(store, head);
  const started = history.head;
  const isStillWanted = (): boolean => readOlderHistory(store)?.head === started;
  const tell = (text: string): void => {
    options.signal?.throwIfAborted();
    requireIntact(store);
    if (!isStillWanted()) throw new Error('the branch was rewritten');
    report(store, text);
  };
  try {
    while (history.next.length > 0) {
      tell(`Fetching older mail: before ${isoTime(oldestFetched(store, history)).slice(0, 10)}`);
      history = await fetchStep(store, history, options);
    }
    await indexOlderHistory(store, history, (share) => tell(`Indexing older mail: ${Math.floor(100 * share)}%`));
    await adoptOlderHistory(store, history);
  } catch (error) {
    // If a concurrent fetch found the branch rewritten, it deleted our files. Ignore the error: the caller starts
    // again.
    if (isStillWanted() || options.signal?.aborted) throw error;
  }
  discardOlderHistory(store);
}

/** One attempt. Afterwards the history is complete, unless the remote's branch was rewritten meanwhile. */
async function fetchOnce(store: Store, options: FetchOptions): Promise<void> {
  // Fetch the tip first, so that we never ask for commits that have since been purged.
  const failure = await exchange(store, { ...options, fetch: true });
  // Carry on if the server refuses shallow clones: `fetchStep` falls back to the whole branch.
  if (failure && !/shallow/.test(failure.message)) throw new RemoteError(failure.kind, failure.message);
  const base = readRef(store, 'base');
  if (base && (hasBoundary(store) || unfinishedHistory(store))) return fetchAndIndex(store, base, options);
  // The branch is complete, but a process was killed before it updated the index.
  if (isPartial(store)) await withBranch(store, () => rebuildIndex(store));
}

/**
 * Completes a partial history, and returns the failure, if any. The history lock allows one process per clone. Others
 * wait, and take over if it dies.
 */
export async function fetchHistory(store: Store, options: FetchOptions): Promise<SyncFailure | undefined> {
  const unlock = await waitForLock(store.directory, 'history', () => {
    store.progress?.(lastProgress.get(store));
    return Boolean(options.signal?.aborted);
  });
  try {
    options.signal?.throwIfAborted();
    await recording(store, historyFailure, async () => {
      for (await refresh(store); isPartial(store); await refresh(store))
        await fetchOnce(withCurrentConfig(store), options);
    });
    discardOlderHistory(store);
    return undefined;
  } catch (error) {
    if (error instanceof RemoteError) return { kind: error.kind, message: error.message };
    throw error;
  } finally {
    unlock?.();
    store.progress?.();
  }
}
