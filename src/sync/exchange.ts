import { join } from 'node:path';
import { withdrawOffers } from '../store/branch/offers.ts';
import type { Proposal } from '../store/branch/queue.ts';
import { finishTakingIn, isTakenIn, markPushed, prepareToPush, takeIn } from '../store/branch/queue.ts';
import { clearStaleLock, REFS, readRef } from '../store/branch/refs.ts';
import { MOST_PACKS_FOR_A_COMMAND, mergePacks, removeLeftovers } from '../store/branch/upkeep.ts';
import { withBranch } from '../store/branch/with-branch.ts';
import { hasQueued } from '../store/index/read-files.ts';
import { refresh } from '../store/index/refresh.ts';
import type { Note } from '../store/local/notes.ts';
import { waitForLock } from '../store/lock.ts';
import { asItIsNow, type Store } from '../store/store.ts';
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
import type { StandingFailure } from './sync-notes.ts';
import { branchWasDeleted, fetchFailure, lastFetch, pushDue, pushFailure } from './sync-notes.ts';
import type { Connection } from './transport.ts';
import { pushBranch } from './transport.ts';

export interface Plan {
  /** Without it, a fetch happens only when a push needs one. */
  fetch?: boolean;
  push?: boolean;
  /** Asked again before each try of the push. */
  propose?: Proposal;
  /** It stops once it keeps losing races, with the mail still queued. */
  givesWay?: boolean;
  timeoutMs?: number;
  /** A transfer that is under way when the time is up goes on to its end. */
  finishTransfer?: boolean;
  signal?: AbortSignal;
  interactive?: boolean;
  byPoll?: boolean;
  /** Another process of this clone may do the work while this one waits its turn. */
  isDone?: () => boolean;
}

interface Turn extends Plan {
  onPushed(commit: string): void;
}

const MOST_RACES = 40;
/** A race that nobody wins is a lock that the server has left behind. */
const MOST_RACES_WITHOUT_A_WINNER = 3;
/** A lost push costs as much as one that lands, so losers spread out widely. A growing wait would starve the unlucky. */
const BACK_OFF_IN_PUSHES = 16;
/** Batches are spread out already, so a loser has only a few rivals. */
const BACK_OFF_OF_A_BATCH = 4;
const LONGEST_BACK_OFF_MS = 3000;
const LONGEST_WAIT_FOR_A_TURN_MS = 10 * 60_000;

/** Remembers how a step went, for `status` and for the poll's back-off. */
export async function recording(
  store: Store,
  failure: Note<StandingFailure>,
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
    mergePacks(store, MOST_PACKS_FOR_A_COMMAND);
  }
  lastFetch.set(store, { at: started, byPoll });
}

async function pushQueue(store: Store, connection: Connection, { propose, onPushed }: Turn): Promise<void> {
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

/** A remote on disk can be watched for nothing, which spares a fetch and a push that would lose as well. */
async function keepsMovingOnDisk({ remote }: Connection, pushMs: number): Promise<boolean> {
  const tip = peekAtTip(remote);
  const patienceMs = Math.min(2 * pushMs, LONGEST_BACK_OFF_MS);
  return tip !== undefined && pollUntil(() => peekAtTip(remote) !== tip, patienceMs);
}

/** The first loss usually means only that the remote had moved. After that, clones spread out by the time a push takes. */
function backOffMs(pushMs: number, races: number, isBatch: boolean): number {
  const pushes = isBatch ? BACK_OFF_OF_A_BATCH : races > 0 ? BACK_OFF_IN_PUSHES : 0;
  return Math.random() * Math.min(pushes * pushMs, LONGEST_BACK_OFF_MS);
}

/** Hosts have many words for a lost race, so any push that is turned down is followed by a look at the remote. */
async function pushThroughRaces(store: Store, connect: () => Connection, turn: Turn): Promise<void> {
  const hasWork = (): boolean => turn.propose !== undefined || hasQueued(store);
  for (let races = 0, unwon = 0; hasWork(); races++) {
    const started = Date.now();
    const connection = connect();
    const error = await pushQueue(store, connection, turn).catch((thrown) => {
      if (thrown instanceof RemoteError && thrown.mayBeRace) return thrown;
      throw thrown;
    });
    if (!error) return;
    const isLate = (): boolean => Date.now() > (connection.deadline ?? Number.POSITIVE_INFINITY);
    const saysRace = error.kind === 'race';
    if (isLate()) throw error;
    const pushMs = Date.now() - started;
    const isBatch = Boolean(turn.byPoll) && isCrowded(store);
    if (saysRace && turn.givesWay && (await keepsMovingOnDisk(connection, pushMs))) return noteCrowding(store, pushMs);
    if (saysRace && !turn.givesWay) await pause(backOffMs(pushMs, races, isBatch));
    const base = readRef(store, 'base');
    await fetchAndRebase(store, connect()).catch((fetchError) =>
      Promise.reject(fetchError instanceof RemoteError && !saysRace ? error : fetchError),
    );
    unwon = readRef(store, 'base') === base ? unwon + 1 : 0;
    if (unwon > 0 && !saysRace) {
      // A remote that is still at our base and said no holds none of the queue, even from a push that broke off.
      if (error.outcome === 'rejected') withdrawOffers(store);
      throw error;
    }
    if (unwon === 0 && (races > 0 || isBatch) && !turn.propose && hasWork()) {
      noteCrowding(store, pushMs);
      if (turn.givesWay) return;
    }
    if (hasWork() && (races >= MOST_RACES || unwon > MOST_RACES_WITHOUT_A_WINNER || isLate())) throw lostRace(error);
  }
}

async function talk(store: Store, plan: Turn, deadline: number | undefined): Promise<void> {
  const { env, git, progress } = store;
  const failures = [pushFailure.get(store), fetchFailure.get(store)];
  // Git cannot resume a transfer, so one that every command cut short would never end.
  const finishTransfer = plan.finishTransfer || failures.some((failure) => failure?.kind === 'slow');
  const line = { ...plan, env, gitDir: git.cwd, deadline, finishTransfer, progress };
  const connect = (): Connection => ({ ...line, remote: remoteOf(store) });
  // A push alone is one round trip, and is safe since it lands only on the base that this clone knows.
  let mustFetch = plan.fetch || !readRef(store, 'base') || failures.some(Boolean);
  await recording(store, mustFetch ? fetchFailure : pushFailure, async () => {
    const connection = connect();
    mustFetch ||= connection.remote.directory !== undefined || isPublicCheckDue(store, connection.remote);
    if (mustFetch) await fetchAndRebase(store, connection, plan.byPoll);
  });
  if (plan.push) await recording(store, pushFailure, () => pushThroughRaces(store, connect, plan));
}

/**
 * Fetches, rebases and pushes as the plan says, and returns why it could not. One process of a clone talks to the
 * remote at a time, and its push carries the mail of all that wait behind it.
 */
export async function exchange(store: Store, plan: Plan): Promise<SyncFailure | undefined> {
  const deadline = plan.timeoutMs === undefined ? undefined : Date.now() + plan.timeoutMs;
  const turnDeadline = deadline ?? Date.now() + LONGEST_WAIT_FOR_A_TURN_MS;
  const unlock = await waitForLock(store.directory, 'sync', () =>
    Boolean(plan.isDone?.() || plan.signal?.aborted || Date.now() > turnDeadline),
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
    // `init` may have pointed the clone elsewhere since this process began.
    await talk(asItIsNow(store), { ...plan, onPushed }, deadline);
    return undefined;
  } catch (error) {
    if (error instanceof RemoteError) return { kind: error.kind, message: error.message };
    throw error;
  } finally {
    unlock?.();
    if (pushed) await announcePush(store, pushed);
  }
}
