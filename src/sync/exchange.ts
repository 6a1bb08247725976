import { join } from 'node:path';
import { withdrawOffers } from '../store/branch/offers.ts';
import type { Proposal } from '../store/branch/queue.ts';
import { finishTakingIn, isTakenIn, markPushed, prepareToPush, takeIn } from '../store/branch/queue.ts';
import { clearStaleLock, REFS, readRef } from '../store/branch/refs.ts';
import { MAX_PACKS_FOR_A_COMMAND, mergePacks, removeLeftovers } from '../store/branch/upkeep.ts';
import { withBranch } from '../store/branch/with-branch.ts';
import { hasQueued } from '../store/index/read-files.ts';
import { refresh } from '../store/index/refresh.ts';
import type { Note } from '../store/local/notes.ts';
import { waitForLock } from '../store/lock.ts';
import { type Store, withCurrentConfig } from '../store/store.ts';
import { pause, pollUntil } from '../system/pause.ts';
import { isCrowded, noteCrowding } from './batches.ts';
import { commitAsUser } from './commit-as-user.ts';
import type { SyncFailure } from './failures.ts';
import { hungRemote, lostRace, notAMailbox, RemoteError } from './failures.ts';
import { fetchOrJoin } from './join.ts';
import { isPublicCheckDue, noteActivity, notePublicCheck } from './pace.ts';
import { nameRefusedMail } from './refused-mail.ts';
import { peekAtTip, remoteOf } from './remote.ts';
import { announcePush } from './signal.ts';
import type { RecordedFailure } from './sync-notes.ts';
import { branchWasDeleted, fetchFailure, lastFetch, pushDue, pushFailure } from './sync-notes.ts';
import type { Connection } from './transport.ts';
import { pushBranch } from './transport.ts';

export interface Plan {
  /** If false, fetch only when the push needs it. */
  fetch?: boolean;
  push?: boolean;
  /** Called before each push attempt. */
  propose?: Proposal;
  /** After repeated lost races, stop and leave the mail queued for the courier. */
  mayLeaveToCourier?: boolean;
  timeoutMs?: number;
  /** Let a transfer that is in progress run past the timeout. */
  finishTransfer?: boolean;
  signal?: AbortSignal;
  interactive?: boolean;
  byPoll?: boolean;
  /** Checked while waiting for the sync lock, since its holder may do our work too. */
  isDone?: () => boolean;
}

interface PushPlan extends Plan {
  onPushed(commit: string): void;
}

const MAX_RACES = 40;
/** If we keep losing but the remote does not move, the server has a stale ref lock. */
const MAX_RACES_WITHOUT_A_WINNER = 3;
/**
 * The most back-off, in push durations. It is constant, because an exponential one would starve a clone that lost
 * often.
 */
const BACK_OFF_IN_PUSHES = 16;
/** Batches already have jitter, so they need less back-off. */
const BACK_OFF_OF_A_BATCH = 4;
const LONGEST_BACK_OFF_MS = 3000;
const SYNC_LOCK_TIMEOUT_MS = 10 * 60_000;

/** Runs `step`, and records or clears its failure for `status` and the poll's back-off. */
export async function recording(
  store: Store,
  failure: Note<RecordedFailure>,
  step: () => Promise<void>,
): Promise<void> {
  try {
    await step();
    failure.set(store, undefined);
  } catch (error) {
    if (error instanceof RemoteError) {
      const { since = Date.now(), attempts = 0 } = failure.get(store) ?? {};
      failure.set(store, { kind: error.kind, message: error.message, since, at: Date.now(), attempts: attempts + 1 });
    }
    throw error;
  }
}

async function fetchAndRebase(store: Store, connection: Connection, byPoll = false): Promise<void> {
  const started = Date.now();
  const base = readRef(store, 'base');
  const hasCaughtUp = readRef(store, 'incoming') === base;
  if (base && hasCaughtUp && peekAtTip(connection.remote) === base) {
    if (Math.abs(started - (lastFetch.get(store)?.at ?? 0)) > 30_000)
      lastFetch.set(store, { at: started, byPoll: false });
    return;
  }
  if (!hasCaughtUp) await withBranch(store, () => finishTakingIn(store));
  removeLeftovers(store);
  clearStaleLock(join(store.git.cwd, REFS.incoming));
  const remoteTip = (await fetchOrJoin(store, connection)) ? readRef(store, 'incoming') : undefined;
  if (!isTakenIn(store, remoteTip)) {
    if (!readRef(store, 'lost')) branchWasDeleted.set(store, remoteTip ? undefined : true);
    if (!(await withBranch(store, () => takeIn(store, remoteTip)))) throw notAMailbox(store.config.branch);
    noteActivity(store);
    mergePacks(store, MAX_PACKS_FOR_A_COMMAND);
  }
  lastFetch.set(store, { at: started, byPoll });
}

async function pushQueue(store: Store, connection: Connection, { propose, onPushed }: PushPlan): Promise<void> {
  if (isPublicCheckDue(store, connection.remote)) {
    await (await import('./public-check.ts')).requirePrivate(connection);
    notePublicCheck(store, connection.remote);
  }
  const { tip, base, outgoing, newlyOffered } = await withBranch(store, () => prepareToPush(store, propose));
  if (!outgoing || outgoing === base) return;
  let pushed = outgoing;
  try {
    if (connection.remote.userCommits) pushed = await commitAsUser(store, connection, outgoing, base);
    await pushBranch(connection, pushed, base);
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    if (error.outcome !== 'unknown') withdrawOffers(store, newlyOffered);
    throw error.kind === 'content' ? nameRefusedMail(store, error) : error;
  }
  onPushed(pushed);
  await withBranch(store, async () => {
    await markPushed(store, pushed, tip);
    if (!hasQueued(store)) pushDue.set(store, undefined);
  });
}

/** Whether a local remote moves again soon. Watching it is free, and saves a fetch and a push that would also lose. */
async function keepsMovingOnDisk({ remote }: Connection, pushMs: number): Promise<boolean> {
  const tip = peekAtTip(remote);
  const timeoutMs = Math.min(2 * pushMs, LONGEST_BACK_OFF_MS);
  return tip !== undefined && pollUntil(() => peekAtTip(remote) !== tip, timeoutMs);
}

/** No wait after the first loss, which usually means only that our base was stale. Later waits scale with `pushMs`. */
function backOffMs(pushMs: number, races: number, isBatch: boolean): number {
  const pushes = isBatch ? BACK_OFF_OF_A_BATCH : races > 0 ? BACK_OFF_IN_PUSHES : 0;
  return Math.random() * Math.min(pushes * pushMs, LONGEST_BACK_OFF_MS);
}

/** Hosts word a lost race in many ways, so after any rejected push we fetch, and retry if the remote has moved. */
async function pushWithRetries(store: Store, connect: () => Connection, plan: PushPlan): Promise<void> {
  const hasWork = (): boolean => plan.propose !== undefined || hasQueued(store);
  for (let races = 0, unmoved = 0; hasWork(); races++) {
    const started = Date.now();
    const connection = connect();
    const error = await pushQueue(store, connection, plan).catch((thrown) => {
      if (thrown instanceof RemoteError && thrown.mayBeRace) return thrown;
      throw thrown;
    });
    if (!error) return;
    const isLate = (): boolean => Date.now() > (connection.deadline ?? Number.POSITIVE_INFINITY);
    const saysRace = error.kind === 'race';
    if (isLate()) throw error;
    const pushMs = Date.now() - started;
    const isBatch = Boolean(plan.byPoll) && isCrowded(store);
    if (saysRace && plan.mayLeaveToCourier && (await keepsMovingOnDisk(connection, pushMs)))
      return noteCrowding(store, pushMs);
    if (saysRace && !plan.mayLeaveToCourier) await pause(backOffMs(pushMs, races, isBatch));
    const base = readRef(store, 'base');
    await fetchAndRebase(store, connect()).catch((fetchError) =>
      Promise.reject(fetchError instanceof RemoteError && !saysRace ? error : fetchError),
    );
    unmoved = readRef(store, 'base') === base ? unmoved + 1 : 0;
    if (unmoved > 0 && !saysRace) {
      // The remote rejected this push and is still at our base, so no earlier interrupted push landed either.
      if (error.outcome === 'rejected') withdrawOffers(store);
      throw error;
    }
    if (unmoved === 0 && (races > 0 || isBatch) && !plan.propose && hasWork()) {
      noteCrowding(store, pushMs);
      if (plan.mayLeaveToCourier) return;
    }
    if (hasWork() && (races >= MAX_RACES || unmoved > MAX_RACES_WITHOUT_A_WINNER || isLate())) throw lostRace(error);
  }
}

async function fetchAndPush(store: Store, plan: PushPlan, deadline: number | undefined): Promise<void> {
  const { env, git, progress } = store;
  const failures = [pushFailure.get(store), fetchFailure.get(store)];
  // Git cannot resume a transfer. After one has timed out, let the next finish, or it would never complete.
  const finishTransfer = plan.finishTransfer || failures.some((failure) => failure?.kind === 'slow');
  const options = { ...plan, env, gitDir: git.cwd, deadline, finishTransfer, progress };
  const connect = (): Connection => ({ ...options, remote: remoteOf(store) });
  // Skip the fetch when we can, to save a round trip. That is safe because the push has a lease on `base`.
  let mustFetch = plan.fetch || !readRef(store, 'base') || failures.some(Boolean);
  await recording(store, mustFetch ? fetchFailure : pushFailure, async () => {
    const connection = connect();
    mustFetch ||= connection.remote.directory !== undefined || isPublicCheckDue(store, connection.remote);
    if (mustFetch) await fetchAndRebase(store, connection, plan.byPoll);
  });
  if (plan.push) await recording(store, pushFailure, () => pushWithRetries(store, connect, plan));
}

/**
 * Fetches, rebases and pushes as `plan` says, and returns the failure, if any. The sync lock lets one process per clone
 * talk to the remote, and its push includes the mail of those that are waiting for the lock.
 */
export async function exchange(store: Store, plan: Plan): Promise<SyncFailure | undefined> {
  const deadline = plan.timeoutMs === undefined ? undefined : Date.now() + plan.timeoutMs;
  const lockDeadline = deadline ?? Date.now() + SYNC_LOCK_TIMEOUT_MS;
  const unlock = await waitForLock(store.directory, 'sync', () =>
    Boolean(plan.isDone?.() || plan.signal?.aborted || Date.now() > lockDeadline),
  );
  let pushed: string | undefined;
  const onPushed = (commit: string): void => {
    pushed = commit;
  };
  try {
    plan.signal?.throwIfAborted();
    await refresh(store);
    if (plan.isDone?.()) return undefined;
    if (!unlock) throw hungRemote();
    // Reread the config: `init` may have changed the remote since this process started.
    await fetchAndPush(withCurrentConfig(store), { ...plan, onPushed }, deadline);
    return undefined;
  } catch (error) {
    if (error instanceof RemoteError) return { kind: error.kind, message: error.message };
    throw error;
  } finally {
    unlock?.();
    if (pushed) await announcePush(store, pushed);
  }
}
