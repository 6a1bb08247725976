import { MAX_PACKS_WHEN_IDLE, tidyPacks } from '../../store/branch/upkeep.ts';
import { watchChanges } from '../../store/changes.ts';
import { inodeOf } from '../../store/database-file.ts';
import { pruneRings, ringsIn } from '../../store/local/rings.ts';
import { type CourierPost, tryLock, waitForLock } from '../../store/lock.ts';
import type { Store } from '../../store/store.ts';
import { deleteOtherIndexes, isIntact } from '../../store/store.ts';
import { isBatchOpen, isCrowded } from '../../sync/batches.ts';
import { pollRemote } from '../../sync/poll.ts';
import { currentSyncProblem } from '../../sync/sync-notes.ts';
import { updateUserCopy, userCopyIsBehind } from '../../sync/user-copy.ts';
import { pause, pollUntil } from '../../system/pause.ts';
import { hasEnded, processId, seenRunning, tryKill } from '../../system/processes.ts';
import { markAbandonedRingsUnclear } from '../../wake/attention.ts';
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
/** About ten minutes, enough to free a full disk. Then this courier exits, and the next command starts another. */
const MAX_FAILED_LOOKS = 300;
/** Each `updateUserCopy` leaves loose objects in the user's repository, so limit how often it runs. */
const COPY_EVERY_MS = 30_000;
const TIME_TO_GIVE_WAY_MS = 10_000;

/** Stops an outdated courier. Returns false if another process is already replacing it. */
async function stopOutdatedCourier(store: Store, post: CourierPost): Promise<boolean> {
  const outdated = outdatedCourier(store, post);
  if (!outdated) return true;
  // Only one process may signal it: a second SIGTERM would kill it at once, perhaps in the middle of a ring.
  const unlock = tryLock(store.directory, `${post}-next`);
  if (!unlock) return false;
  try {
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      if (seenRunning(outdated)) tryKill(outdated.pid, signal);
      await pollUntil(() => hasEnded(outdated), TIME_TO_GIVE_WAY_MS);
    }
    // Delete its index only now, since it would have rebuilt it while running.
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
    // `pollRemote` failed, so wait before retrying.
    for (let waited = 0; waited < 5000 && !signal.aborted; waited += 250) await pause(250);
  }
}

/** Returns whether there is still work. */
async function lookOnce(context: Context, ringing: Set<Promise<unknown>>, notifier: Notifier): Promise<boolean> {
  const { store } = context;
  markAbandonedRingsUnclear(store);
  await followUpHolds(context);
  await bestEffort(context, 'Warning of reservations that will lapse', () => warnOfLapses(store));
  await bestEffort(context, 'Notifying', () => notifier.look(context));
  const round = ringAll(context, { inBackground: true });
  const ended: Promise<unknown> = round.catch(() => {}).then(() => ringing.delete(ended));
  ringing.add(ended);
  // Do not wait long, or one slow pane would delay the other rings.
  await Promise.race([round.then(() => ended), pause(SLOW_RING_MS)]);
  await bestEffort(context, 'Checking on agents', () => lookAfterAgents(context));
  // Repacking would delay a batch's push, so allow more packs while crowded.
  tidyPacks(store, MAX_PACKS_WHEN_IDLE * (isCrowded(store) ? 3 : 1));
  return ringing.size > 0 || courierHasWork(store);
}

/** Returns true when there is no more work, and false if the courier must exit regardless. */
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
          // Do this every time: if `state.db` was reset, every command would otherwise start another courier.
          noteAsHolder();
          history.look(context.store);
          return lookOnce(context, ringing, notifier);
        }),
      );
      failedLooks = hasWork === undefined ? failedLooks + 1 : 0;
      if (failedLooks > MAX_FAILED_LOOKS) return false;
      if (failedLooks > 0) {
        await pause(QUIET_LOOK_MS);
        continue;
      }
      const problem = currentSyncProblem(context.store)?.message;
      if (problem !== lastProblem) warn(problem ?? 'Syncing works again.');
      lastProblem = problem;
      if (!hasWork || (Math.abs(Date.now() - lastTidy) > COPY_EVERY_MS && !isBatchOpen(store))) {
        tidy(context);
        lastTidy = Date.now();
      }
      if (!hasWork) return true;
      await changes.next(ringsIn(store, ['held']).length > 0 ? HELD_LOOK_MS : QUIET_LOOK_MS);
      // Debounce a burst of writes.
      await pause(20);
    }
  } finally {
    changes.close();
    history.stop();
    stop.abort();
    await Promise.all([polling, notifier.stop(), ...ringing]);
  }
}

/** Pushes, fetches, rings and notifies for as long as there is work. The post's lock allows one courier at a time. */
export async function runCourier(context: Context): Promise<void> {
  const { store } = context;
  const { post } = findCourier(store);
  const holder = { ...processId(process.pid), ...ourInstallation() };
  if (!(await stopOutdatedCourier(store, post))) return;
  do {
    // The previous courier may be about to release the lock.
    const deadline = Date.now() + 1000;
    const unlock = await waitForLock(store.directory, post, () => Date.now() > deadline);
    if (!unlock) return;
    try {
      if (!(await workUntilIdle(context, () => holderOf(post).set(store, holder)))) return;
      holderOf(post).set(store, undefined);
    } finally {
      unlock();
    }
    // Check again: a command that just added work saw this courier running, and did not start another.
  } while (courierHasWork(context.store));
}
