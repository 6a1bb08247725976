// Seats that are registered with --for. The index decides when one has expired; this keeps one that is in use from doing so.

import { ADMIN, identityOf, type SeatId, splitReader } from '../../mail/names.ts';
import type { Machine, Seat } from '../../mail/roster.ts';
import { append, nextDate, type Write } from '../../store/branch/append.ts';
import { listHistory } from '../../store/index/list-messages.ts';
import { hasExpired, lastActivity, readRoster } from '../../store/index/read-roster.ts';
import { forgetLocalSeat, localSeats } from '../../store/local/local-seats.ts';
import { isLive, removeOccupants } from '../../store/local/occupants.ts';
import type { Store } from '../../store/store.ts';
import { schedulePush } from '../../sync/pace.ts';
import type { Context } from '../call/context.ts';
import { bestEffort } from '../call/system-errors.ts';
import { counterAfter, lastSeatFields, writeSeat } from './roster-changes.ts';

function adminOf(machine: Machine): Pick<Seat, 'id' | 'identity' | 'machine'> {
  return { id: `${machine.fingerprint}/${ADMIN}`, identity: ADMIN, machine };
}

/** When a seat will expire unless it acts, in milliseconds. */
export function expiryOf(store: Store, { id, identity, lifetime }: Seat): number | undefined {
  return lifetime === undefined || identity === ADMIN ? undefined : (lastActivity(store.index, id).at ?? 0) + lifetime;
}

/** Reading and waiting write nothing, so a seat that only does those says that it is still there when half its time is up. */
export async function renewSeat(context: Context, seat: Seat): Promise<void> {
  // What this writes is no part of the caller's own result.
  const store = { ...context.store };
  const isDue = (): boolean =>
    (expiryOf(store, seat) ?? Number.POSITIVE_INFINITY) - Date.now() < (seat.lifetime ?? 0) / 2;
  if (!store.writable || !isDue()) return;
  await bestEffort(context, 'Renewing the seat', async () => {
    await append(store, (write) => {
      const fields = readRoster(store.index).seats.has(seat.id) && isDue() && lastSeatFields(store, seat.id);
      if (fields) writeSeat(store, write, seat, fields);
    });
    if (store.config.remote) schedulePush(store, true);
  });
}

/** A machine that left the roster with its last seat, and is used again, has not vanished after all. */
export async function resumeMachine(store: Store): Promise<void> {
  const findExpired = (): Machine | undefined => {
    const roster = readRoster(store.index);
    return roster.machines.has(store.machine ?? '') ? undefined : roster.expiredMachine(store.machine ?? '');
  };
  if (!store.writable || !findExpired()) return;
  await append(store, (write) => {
    const machine = findExpired();
    if (!machine) return;
    const admin = adminOf(machine);
    // Its first records may have left the tree at the tip.
    write({
      kind: 'machine',
      from: `${machine.name}/${ADMIN}`,
      date: nextDate(),
      counter: counterAfter(machine.counter),
    });
    writeSeat(store, write, admin, lastSeatFields(store, admin.id) ?? { type: 'owner' });
  });
  if (store.config.remote) schedulePush(store, false);
}

/**
 * A container with no key joins as a new machine each time, and its `admin` would stay for ever. So a machine whose seats
 * all expire, and whose `admin` has never had mail, is given a lifetime too. It loses that when it gets a lasting seat.
 */
export function matchMachineToSeats(store: Store, write: Write, machine: Machine): void {
  const admin = adminOf(machine);
  const { seats } = readRoster(store.index);
  const others = seats
    .values()
    .filter((seat) => seat.machine.fingerprint === machine.fingerprint && seat.id !== admin.id);
  const fields = seats.has(admin.id) && lastSeatFields(store, admin.id);
  if (!fields) return;
  const isPassing =
    others.length > 0 &&
    others.every(({ lifetime }) => lifetime) &&
    !fields.sameAs &&
    listHistory(store.index, { parties: [admin.id] }, 1).total === 0;
  const lifetime = isPassing ? Math.max(...others.map((seat) => seat.lifetime ?? 0)) : undefined;
  if (lifetime !== fields.lifetime) writeSeat(store, write, admin, { ...fields, lifetime });
}

/** Keeps local state from growing as short-lived seats come and go. */
export function forgetExpiredSeats(store: Store): void {
  const isGone = (seat: SeatId): boolean => identityOf(seat) !== ADMIN && hasExpired(store.index, seat);
  store.state.transaction(() => {
    for (const seat of localSeats(store).filter(isGone)) forgetLocalSeat(store, seat);
    removeOccupants(store, (occupant) => isGone(splitReader(occupant.reader ?? '').seat) && !isLive(occupant));
  });
}
