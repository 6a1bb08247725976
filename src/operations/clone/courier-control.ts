import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { hasQueued } from '../../store/index/read-files.ts';
import { hasUnclosedTasks, standingReservations } from '../../store/index/read-holds.ts';
import type { Note } from '../../store/local/notes.ts';
import { fact } from '../../store/local/notes.ts';
import { allOccupants, isLive } from '../../store/local/occupants.ts';
import { ringsIn } from '../../store/local/rings.ts';
import { unconfirmedHolds } from '../../store/local/unconfirmed.ts';
import { type CourierPost, tryLock } from '../../store/lock.ts';
import type { Store } from '../../store/store.ts';
import { withoutRepositoryVariables } from '../../system/git.ts';
import { commandLine, commandPath, packageVersion } from '../../system/package.ts';
import type { ProcessId } from '../../system/processes.ts';
import { isInOwnNamespace, lookFor, ownNamespace, processId, seenRunning } from '../../system/processes.ts';
import { mainCheckout } from '../../system/repository.ts';
import { historyIsDue } from '../call/partial-history.ts';
import { channelsOf } from '../notifying/channels.ts';
import { unpublishedStates } from '../roster/seat-states.ts';
import type { Installation } from './gives-way.ts';
import { givesWay } from './gives-way.ts';

export function holderOf(post: CourierPost): Note<ProcessId & Installation> {
  return fact(post);
}

/** What is on disk now, and so what a new courier would run. An upgrade may have moved it. */
export function ourInstallation(): Installation {
  return existsSync(commandPath) ? { version: packageVersion(), command: commandPath } : {};
}

/** The courier at a post, if another release started it and it has to give way. */
export function outdatedCourier(store: Store, post: CourierPost): ProcessId | undefined {
  const holder = holderOf(post).get(store);
  // Whoever started this process noted it, and may be of another release.
  if (!holder || holder.pid === process.pid) return undefined;
  return givesWay(holder, ourInstallation()) && seenRunning(holder) ? holder : undefined;
}

export function courierIsAllowed(store: Store): boolean {
  return store.writable && !/^(off|0|false|no)$/i.test(store.env.MAILBOX_COURIER ?? '');
}

/** The courier at a post, if there is one. Where its process is hidden, its lock shows whether it still runs. */
function courierAt(store: Store, post: CourierPost): { post: CourierPost; pid: number; hidden: boolean } | undefined {
  const id = holderOf(post).get(store);
  const found = lookFor(id);
  const unlock = found === 'hidden' && store.writable ? tryLock(store.directory, post) : undefined;
  unlock?.();
  return !id || found === 'ended' || unlock ? undefined : { post, pid: id.pid, hidden: found === 'hidden' };
}

/**
 * The post whose courier serves this process, and that courier's pid if it runs. A clone has one courier, unless that
 * one is in a container or a sandbox, or outside ours: it could not ring the agents that we see, so they get a second.
 */
export function findCourier(store: Store): { post: CourierPost; pid?: number } {
  const second: CourierPost = `courier-${ownNamespace().namespace}`;
  const courier = courierAt(store, second) ?? courierAt(store, 'courier');
  const missesAgents = courier?.hidden && allOccupants(store).some(({ process }) => seenRunning(process));
  return missesAgents && courier.post !== second ? { post: second } : (courier ?? { post: 'courier' });
}

export function courierPid(store: Store): number | undefined {
  return findCourier(store).pid;
}

/** With no remote there is nothing to fetch for a seat, and whoever sends to it rings it. */
export function courierHasWork(store: Store): boolean {
  if (hasQueued(store) || unconfirmedHolds(store).length > 0 || channelsOf(store).length > 0) return true;
  if (historyIsDue(store)) return true;
  const isHolding = ringsIn(store, ['held']).length > 0;
  // A task may have to ring the next worker, and a holder is warned before its reservation lapses.
  const hasTeamwork = (): boolean =>
    hasUnclosedTasks(store.index) || standingReservations(store.index, Date.now()).length > 0;
  if (!isHolding && store.config.remote === undefined && !hasTeamwork()) return false;
  const occupants = allOccupants(store);
  if (occupants.some((occupant) => occupant.process && isInOwnNamespace(occupant.process) && isLive(occupant)))
    return true;
  if (store.config.remote && unpublishedStates(store).size > 0) return true;
  // A ring for an agent in another namespace is work for the courier there.
  return isHolding && !occupants.some(isLive);
}

function startCourier(store: Store): number | undefined {
  const env = { ...withoutRepositoryVariables(store.env), MAILBOX_REPO: mainCheckout(store.repository) };
  const child = spawn(...commandLine(env, 'courier'), { cwd: '/', env, detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  return child.pid;
}

export function ensureCourier(store: Store): void {
  if (!courierIsAllowed(store)) return;
  const running = findCourier(store);
  // The new courier ends the old one, so that no command waits for that.
  if (running.pid && outdatedCourier(store, running.post)) startCourier(store);
  if (running.pid || !courierHasWork(store)) return;
  // Noting it at once stops the next command starting another. Its lock settles any that still race.
  store.state.transaction(() => {
    const { post, pid } = findCourier(store);
    const started = !pid && courierHasWork(store) && startCourier(store);
    if (started) holderOf(post).set(store, { ...processId(started), ...ourInstallation() });
  });
}

/** A hidden courier's pid may be another process's here, so it is left to end when it has no work. */
export function stopCourier(store: Store): boolean {
  const courier = seenRunning(holderOf(findCourier(store).post).get(store));
  return courier !== undefined && process.kill(courier.pid, 'SIGTERM');
}
