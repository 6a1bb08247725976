import { MOST_PACKS_WHEN_IDLE, tidyPacks } from '../../store/branch/upkeep.ts';
import { watchChanges } from '../../store/changes.ts';
import { inodeOf } from '../../store/database-file.ts';
import { pruneRings, ringsIn } from '../../store/local/rings.ts';
import { type CourierPost, tryLock, waitForLock } from '../../store/lock.ts';
import type { Store } from '../../store/store.ts';
import { deleteOtherIndexes, isIntact } from '../../store/store.ts';
import { isBatchOpen, isCrowded } from '../../sync/batches.ts';
import { pollRemote } from '../../sync/poll.ts';
import { standingProblem } from '../../sync/sync-notes.ts';
import { updateUserCopy, userCopyIsBehind } from '../../sync/user-copy.ts';
import { pause, pollUntil } from '../../system/pause.ts';
import { hasEnded, processId, seenRunning } from '../../system/processes.ts';
import { doubtAbandonedRings } from '../../wake/attention.ts';
import type { Context } from '../call/context.ts';
import { perform } from '../call/perform.ts';
import { bestEffort } from '../call/system-errors.ts';
import { Notifier } from '../notifying/notifier.ts';
import { publishSeen } from '../reading/receipts.ts';
import { lookAfterAgents } from '../roster/look-after-agents.ts';
import { publishStates } from '../roster/publish-states.ts';
import { followUpHolds } from '../teamwork/confirm-reservations.ts';
import { warnOfLapses } from '../teamwork/tell-holders.ts';
import { courierHasWork, findCourier, holderOf, ourInstallation, outdatedCourier } from './courier-control.ts';
import { HistoryFetcher } from './history-fetcher.ts';
import { ringAll } from './sync.ts';

const HELD_LOOK_MS = 400;
const SLOW_RING_MS = 200;
const QUIET_LOOK_MS = 2000;
/** Long enough for a disk to be cleared. After that, the next command starts another courier. */
const MOST_FAILED_LOOKS = 300;
/** Each copy leaves a few loose objects in the user's repository, so a busy hour makes few of them. */
const COPY_EVERY_MS = 30_000;
const TIME_TO_GIVE_WAY_MS = 10_000;

/** Ends a courier of another release. Returns false if another process is doing so, and will take the post. */
async function clearPost(store: Store, post: CourierPost): Promise<boolean> {
  const outdated = outdatedCourier(store, post);
  if (!outdated) return true;
  // A second SIGTERM would end it at once, perhaps in the middle of a ring.
  const unlock = tryLock(store.directory, `${post}-next`);
  if (!unlock) return false;
  try {
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      if (seenRunning(outdated)) process.kill(outdated.pid, signal);
      await pollUntil(() => hasEnded(outdated), TIME_TO_GIVE_WAY_MS);
    }
    // It builds its own index again whenever that is deleted.
    deleteOtherIndexes(store);
    return true;
  } finally {
    unlock();
  }
}

function tidy({ store }: Context): void {
  if (userCopyIsBehind(store)) updateUserCopy(store);
  pruneRings(store);
}

async function pollUntilStopped(context: Context, signal: AbortSignal): Promise<void> {
  const { store } = context;
  const beforePush = async (): Promise<void> => {
    await bestEffort(context, 'Publishing what was seen', () => publishSeen(context.store));
    await bestEffort(context, 'Publishing states', () => publishStates(context.store));
  };
  while (!signal.aborted) {
    await bestEffort(context, 'Syncing', () => pollRemote(store, { signal, beforePush }));
    // It has failed.
    for (let waited = 0; waited < 5000 && !signal.aborted; waited += 250) await pause(250);
  }
}

/** Returns whether there is still work. */
async function lookOnce(context: Context, ringing: Set<Promise<unknown>>, notifier: Notifier): Promise<boolean> {
  const { store } = context;
  doubtAbandonedRings(store);
  await followUpHolds(context);
  await bestEffort(context, 'Warning of lapses', () => warnOfLapses(store));
  await bestEffort(context, 'Notifying', () => notifier.look(context));
  const round = ringAll(context, { inBackground: true });
  const ended: Promise<unknown> = round.catch(() => {}).then(() => ringing.delete(ended));
  ringing.add(ended);
  // One slow pane must not hold up the others, so the next look starts without it.
  await Promise.race([round.then(() => ended), pause(SLOW_RING_MS)]);
  await bestEffort(context, 'Looking after agents', () => lookAfterAgents(context));
  // Tidying would hold up a batch's push, so most of it waits until the crowd has gone.
  tidyPacks(store, MOST_PACKS_WHEN_IDLE * (isCrowded(store) ? 3 : 1));
  return ringing.size > 0 || courierHasWork(store);
}

/** Returns false when the clone has gone, or the courier was told to stop. */
async function workUntilIdle(context: Context, noteAsHolder: () => void): Promise<boolean> {
  const { store, signal, warn } = context;
  const repository = inodeOf(store.git.cwd);
  const stop = new AbortController();
  const changes = watchChanges(store, signal);
  const polling = pollUntilStopped(context, stop.signal);
  const ringing = new Set<Promise<unknown>>();
  const notifier = new Notifier();
  const history = new HistoryFetcher();
  let lastTidy = 0;
  let failedLooks = 0;
  let lastProblem: string | undefined;
  try {
    for (;;) {
      if (inodeOf(store.git.cwd) !== repository || !isIntact(store) || signal?.aborted) return false;
      const hasWork = await bestEffort(context, 'Looking for work', () =>
        perform(context, () => {
          // Each time, since state that has been reset would have every command start another courier.
          noteAsHolder();
          history.look(context.store);
          return lookOnce(context, ringing, notifier);
        }),
      );
      failedLooks = hasWork === undefined ? failedLooks + 1 : 0;
      if (failedLooks > MOST_FAILED_LOOKS) return false;
      if (failedLooks > 0) {
        await pause(QUIET_LOOK_MS);
        continue;
      }
      const problem = standingProblem(context.store)?.message;
      if (problem !== lastProblem) warn(problem ?? 'The remote is in step again.');
      lastProblem = problem;
      if (!hasWork || (Math.abs(Date.now() - lastTidy) > COPY_EVERY_MS && !isBatchOpen(store))) {
        tidy(context);
        lastTidy = Date.now();
      }
      if (!hasWork) return true;
      await changes.next(ringsIn(store, ['held']).length > 0 ? HELD_LOOK_MS : QUIET_LOOK_MS);
      // A burst of writes is taken in one look.
      await pause(20);
    }
  } finally {
    changes.close();
    history.stop();
    stop.abort();
    await Promise.all([polling, notifier.stop(), ...ringing]);
  }
}

/** Pushes, fetches, rings and notifies for as long as there is work. A post has one courier at a time. */
export async function runCourier(context: Context): Promise<void> {
  const { store } = context;
  const { post } = findCourier(store);
  const holder = { ...processId(process.pid), ...ourInstallation() };
  if (!(await clearPost(store, post))) return;
  do {
    // The last courier may be a moment from letting go.
    const deadline = Date.now() + 1000;
    const unlock = await waitForLock(store.directory, post, () => Date.now() > deadline);
    if (!unlock) return;
    try {
      if (!(await workUntilIdle(context, () => holderOf(post).set(store, holder)))) return;
      holderOf(post).set(store, undefined);
    } finally {
      unlock();
    }
    // A command that added work just now saw this courier running, and started none.
  } while (courierHasWork(context.store));
}
