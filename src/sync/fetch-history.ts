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
import { asItIsNow, requireIntact, type Store } from '../store/store.ts';
import { exchange, type Plan, recording } from './exchange.ts';
import { RemoteError, type SyncFailure } from './failures.ts';
import { LATEST_COMMITS, refusesSteps } from './join.ts';
import { remoteOf } from './remote.ts';
import { historyFailure } from './sync-notes.ts';
import { type Connection, fetchBranch, fetchCommits } from './transport.ts';

type Line = Pick<Plan, 'signal' | 'interactive'>;

/** Steps double up to this. Git's memory, and what a kill wastes, follow the size of one. */
const MOST_COMMITS_IN_A_STEP = 32_000;

/** For processes that wait for the one that is at work. */
const lastProgress = hint<string>('history-progress');

function report(store: Store, text: string): void {
  lastProgress.set(store, text);
  store.progress?.(text);
}

async function fetchStep(store: Store, history: OlderHistory, line: Line): Promise<OlderHistory> {
  const connect = (): Connection => ({
    ...line,
    env: store.env,
    gitDir: startStep(store, history),
    remote: remoteOf(store),
  });
  let connection = connect();
  const depth = Math.min(LATEST_COMMITS * 2 ** (history.steps.length + 1), MOST_COMMITS_IN_A_STEP);
  await fetchCommits(connection, history.next, depth).catch((error) => {
    if (!refusesSteps(error)) throw error;
    connection = connect();
    return fetchBranch(connection);
  });
  const longer = finishStep(store, history, connection.gitDir);
  if (longer) return longer;
  throw new RemoteError(
    'offline',
    'The remote did not give the older part of the mail branch. If the remote is a shallow repository itself, run `git fetch --unshallow` there.',
  );
}

async function gather(store: Store, head: string, line: Line): Promise<void> {
  let history = unfinishedHistory(store) ?? startOlderHistory(store, head);
  const started = history.head;
  const isStillWanted = (): boolean => readOlderHistory(store)?.head === started;
  const tell = (text: string): void => {
    line.signal?.throwIfAborted();
    requireIntact(store);
    if (!isStillWanted()) throw new Error('the branch was rewritten');
    report(store, text);
  };
  try {
    while (history.next.length > 0) {
      tell(`Fetching older mail: before ${isoTime(oldestFetched(store, history)).slice(0, 10)}`);
      history = await fetchStep(store, history, line);
    }
    await indexOlderHistory(store, history, (share) => tell(`Indexing older mail: ${Math.floor(100 * share)}%`));
    await adoptOlderHistory(store, history);
  } catch (error) {
    // A fetch that finds the branch rewritten deletes the files that this is working on.
    if (isStillWanted() || line.signal?.aborted) throw error;
  }
  discardOlderHistory(store);
}

/** One try, after which the clone is whole unless the remote's branch has been rewritten meanwhile. */
async function fetchOnce(store: Store, line: Line): Promise<void> {
  // Mail that was purged since the last fetch must not be asked for.
  const failure = await exchange(store, { ...line, fetch: true });
  // A server that turns shallow clones away still gives the whole branch.
  if (failure && !/shallow/.test(failure.message)) throw new RemoteError(failure.kind, failure.message);
  const base = readRef(store, 'base');
  if (base && (hasBoundary(store) || unfinishedHistory(store))) return gather(store, base, line);
  // The branch is whole, and a kill has left the index as it was.
  if (isPartial(store)) await withBranch(store, () => rebuildIndex(store));
}

/**
 * Makes a partial history whole, or returns why it could not. One process of a clone does so at a time. Any other
 * waits, and takes over if that one ends first.
 */
export async function fetchHistory(store: Store, line: Line): Promise<SyncFailure | undefined> {
  const unlock = await waitForLock(store.directory, 'history', () => {
    store.progress?.(lastProgress.get(store));
    return Boolean(line.signal?.aborted);
  });
  try {
    line.signal?.throwIfAborted();
    await recording(store, historyFailure, async () => {
      for (await refresh(store); isPartial(store); await refresh(store)) await fetchOnce(asItIsNow(store), line);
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
