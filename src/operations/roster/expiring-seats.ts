// Seats registered with --for. The index decides when one has expired. This file renews those that are in use.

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

/** When the seat will expire unless it writes something, in epoch milliseconds. */
export function expiryOf(store: Store, { id, identity, lifetime }: Seat): number | undefined {
  return lifetime === undefined || identity === ADMIN ? undefined : (lastActivity(store.index, id).at ?? 0) + lifetime;
}

/**
 * Rewrites the seat's record once half its lifetime has passed, so that a seat that only reads or waits does not
 * expire.
 */
export async function renewSeat(context: Context, seat: Seat): Promise<void> {
  // Use a copy of the store, so that this write is not reported in the caller's own result.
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

/** Puts this machine back on the roster if it expired with its last seat. */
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
    // Write the machine record again: the first one may have been archived out of the tip's tree.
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
 * A container with no key joins as a new machine each time, and its `admin` would stay on the roster for ever. So
 * `admin` gets a lifetime too, while every other seat of the machine has one and `admin` has never had mail.
 */
export function updateAdminLifetime(store: Store, write: Write, machine: Machine): void {
  const admin = adminOf(machine);
  const { seats } = readRoster(store.index);
  const others = seats
    .values()
    .filter((seat) => seat.machine.fingerprint === machine.fingerprint && seat.id !== admin.id);
  const fields = seats.has(admin.id) && lastSeatFields(store, admin.id);
  if (!fields) return;
  const isTemporary =
    others.length > 0 &&
    others.every(({ lifetime }) => lifetime) &&
    !fields.sameAs &&
    listHistory(store.index, { parties: [admin.id] }, 1).total === 0;
  const lifetime = isTemporary ? Math.max(...others.map((seat) => seat.lifetime ?? 0)) : undefined;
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
