import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { hasQueued } from '../../store/index/read-files.ts';
import { standingReservations } from '../../store/index/read-holds.ts';
import { hasUnclosedTasks } from '../../store/index/read-tasks.ts';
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
import { isInOwnNamespace, lookFor, ownNamespace, processId, seenRunning, tryKill } from '../../system/processes.ts';
import { mainCheckout } from '../../system/repository.ts';
import { historyIsDue } from '../call/partial-history.ts';
import { channelsOf } from '../notifying/channels.ts';
import { unpublishedStates } from '../roster/seat-states.ts';
import type { Installation } from './gives-way.ts';
import { givesWay } from './gives-way.ts';

export function holderOf(post: CourierPost): Note<ProcessId & Installation> {
  return fact(post);
}

/** The installation on disk now, which a new courier would run. Empty if an upgrade has moved it. */
export function ourInstallation(): Installation {
  return existsSync(commandPath) ? { version: packageVersion(), command: commandPath } : {};
}

/** The courier at `post`, if it is from another release and should be replaced. */
export function outdatedCourier(store: Store, post: CourierPost): ProcessId | undefined {
  const holder = holderOf(post).get(store);
  // Skip our own record: our parent wrote it, and may be of another release.
  if (!holder || holder.pid === process.pid) return undefined;
  return givesWay(holder, ourInstallation()) && seenRunning(holder) ? holder : undefined;
}

export function courierIsAllowed(store: Store): boolean {
  return store.writable && !/^(off|0|false|no)$/i.test(store.env.MAILBOX_COURIER ?? '');
}

/** The running courier at `post`. If its process is hidden, its lock shows whether it is running. */
function courierAt(store: Store, post: CourierPost): { post: CourierPost; pid: number; hidden: boolean } | undefined {
  const id = holderOf(post).get(store);
  const found = lookFor(id);
  const unlock = found === 'hidden' && store.writable ? tryLock(store.directory, post) : undefined;
  unlock?.();
  return !id || found === 'ended' || unlock ? undefined : { post, pid: id.pid, hidden: found === 'hidden' };
}

/**
 * The post (lock name) of the courier that serves this process, and its pid if it is running. A clone normally has one
 * courier. If that one is in another pid namespace it cannot ring our agents, so this namespace gets a second.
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

/** With no remote, a live agent alone is not work: there is nothing to fetch, and senders ring it themselves. */
export function courierHasWork(store: Store): boolean {
  if (hasQueued(store) || unconfirmedHolds(store).length > 0 || channelsOf(store).length > 0) return true;
  if (historyIsDue(store)) return true;
  const isHolding = ringsIn(store, ['held']).length > 0;
  // The courier offers a task to the next worker, and warns a holder before its reservation lapses.
  const hasTeamwork = (): boolean =>
    hasUnclosedTasks(store.index) || standingReservations(store.index, Date.now()).length > 0;
  if (!isHolding && store.config.remote === undefined && !hasTeamwork()) return false;
  const occupants = allOccupants(store);
  if (occupants.some((occupant) => occupant.process && isInOwnNamespace(occupant.process) && isLive(occupant)))
    return true;
  if (store.config.remote && unpublishedStates(store).size > 0) return true;
  // Held rings for a live agent in another namespace are left to that namespace's courier.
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
  // The new courier stops the old one, so that this command need not wait.
  if (running.pid && outdatedCourier(store, running.post)) startCourier(store);
  if (running.pid || !courierHasWork(store)) return;
  // Record the pid now, so that the next command does not start another. The courier's lock settles any remaining race.
  store.state.transaction(() => {
    const { post, pid } = findCourier(store);
    const started = !pid && courierHasWork(store) && startCourier(store);
    if (started) holderOf(post).set(store, { ...processId(started), ...ourInstallation() });
  });
}

/** Does not signal a hidden courier, whose pid may belong to another process here. It exits when it has no work. */
export function stopCourier(store: Store): boolean {
  const courier = seenRunning(holderOf(findCourier(store).post).get(store));
  return courier !== undefined && tryKill(courier.pid, 'SIGTERM');
}
