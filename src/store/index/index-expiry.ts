// A seat with a lifetime expires after writing nothing for that long, and returns if a later record arrives. This is
// the only part of the index that depends on the clock. A machine, with its `admin`, expires after its last seat.

import { ADMIN, identityOf, machineOf, type SeatId } from '../../mail/names.ts';
import type { Database } from '../database.ts';

const EXPIRING = 'activity INDEXED BY activity_expiry';
/** In a shallow clone, assume that each seat was active as late as the oldest fetched commit. */
const OLDEST_FETCHED = "coalesce((SELECT CAST(value AS INT) FROM meta WHERE name = 'partial'), 0)";
const IS_DUE = `lifetime NOT NULL AND expired = 0 AND at + lifetime <= ?1 AND ${OLDEST_FETCHED} + lifetime <= ?1`;
const IS_BACK = 'lifetime NOT NULL AND expired = 1 AND at + lifetime > ?1';

export function setLifetime(index: Database, seat: SeatId, lifetime: number | undefined): void {
  const row = identityOf(seat) === ADMIN ? machineOf(seat) : seat;
  index.run('UPDATE activity SET lifetime = ?, expired = 0 WHERE seat = ?', lifetime ?? null, row);
}

/** Copies `activity.expired` to the roster rows of the seat, its tracks and its machine. */
export function markExpired(index: Database, seat: SeatId): void {
  const machine = machineOf(seat);
  const admin = `${machine}/${ADMIN}`;
  const withTracks = "subject BETWEEN ?1 AND ?1 || '$'";
  if (seat !== admin)
    index.run(`UPDATE roster SET expired = (SELECT expired FROM activity WHERE seat = ?1) WHERE ${withTracks}`, seat);
  // A revoked machine never expires, so that its names stay taken.
  const hasLeft = `(SELECT expired FROM activity WHERE seat = ?2) AND NOT EXISTS (SELECT 1 FROM roster
    WHERE subject BETWEEN ?2 || ' revocation' AND ?2 || '0' AND NOT (${withTracks} OR ended OR expired))`;
  const ofMachine = `${withTracks} OR subject BETWEEN ?2 || ' machine ' AND ?2 || ' machine!'`;
  index.run(`UPDATE roster SET expired = ${hasLeft} WHERE ${ofMachine}`, admin, machine);
}

export function hasDueExpiry(index: Database): boolean {
  return index.value(`SELECT 1 FROM ${EXPIRING} WHERE ${IS_DUE} LIMIT 1`, Date.now()) === 1;
}

/** Returns whether any seat has expired or come back. */
export function updateExpiries(index: Database): boolean {
  const changed = index.column<string>(
    `SELECT seat FROM ${EXPIRING} WHERE ${IS_DUE} UNION ALL SELECT seat FROM ${EXPIRING} WHERE ${IS_BACK}`,
    Date.now(),
  );
  for (const row of changed) {
    index.run('UPDATE activity SET expired = NOT expired WHERE seat = ?', row);
    markExpired(index, row.includes('/') ? row : `${row}/${ADMIN}`);
  }
  if (changed.length > 0) index.run("INSERT OR REPLACE INTO meta VALUES ('expiry', hex(randomblob(8)))");
  return changed.length > 0;
}
