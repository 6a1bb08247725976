import type { SeatId } from '../../mail/names.ts';
import type { RosterRecord, Signed } from '../../mail/records.ts';
import { buildRoster, type Machine, type Roster } from '../../mail/roster.ts';
import { type Database, parseRow, type SqlValue } from '../database.ts';

const built = new WeakMap<Database, { revision: number; lastChange?: string; roster: Roster }>();

/** The SQL condition for `roster` rows that are in effect. */
export const CURRENT = 'ended = 0 AND expired = 0';

function selectSigned(index: Database, from: string, ...values: SqlValue[]): Signed<RosterRecord>[] {
  return parseRow(index.value<string>(`SELECT '[' || group_concat(signed) || ']' FROM ${from}`, ...values) ?? '[]');
}

function findExpiredMachine(index: Database, fingerprint: string): Machine | undefined {
  const from = "roster WHERE subject BETWEEN ?1 || ' machine ' AND ?1 || ' machine!'";
  return buildRoster(selectSigned(index, from, fingerprint)).machines.get(fingerprint);
}

/** One query, so that the roster is a consistent snapshot. Plain seats are parsed lazily. */
function loadRoster(index: Database): Roster {
  const query = `SELECT group_concat(signed) FILTER (WHERE NOT plain) AS others,
      group_concat(subject, char(10)) FILTER (WHERE plain) AS ids, group_concat(signed, char(10)) FILTER (WHERE plain) AS seats
    FROM roster WHERE ${CURRENT}`;
  const { others, ids, seats } = index.get<Record<string, string | null>>(query) ?? {};
  const lines = seats?.split('\n') ?? [];
  return buildRoster(parseRow(`[${others ?? ''}]`), (key) => findExpiredMachine(index, key), {
    ids: ids?.split('\n') ?? [],
    read: (position) => parseRow(lines[position] ?? ''),
  });
}

/** Cached, since a listing calls it several times a row. The cache is rechecked only when `index.revision` changes. */
export function readRoster(index: Database): Roster {
  const known = built.get(index);
  if (known?.revision === index.revision) return known.roster;
  const lastChange = index.value<string>(`SELECT hash || (SELECT group_concat(value) FROM meta
    WHERE name IN ('epoch', 'expiry')) FROM roster ORDER BY rowid DESC LIMIT 1`);
  const roster = known && known.lastChange === lastChange ? known.roster : loadRoster(index);
  built.set(index, { revision: index.revision, lastChange, roster });
  return roster;
}

export function repositoriesOfSeats(index: Database): string[] {
  return index.column(`SELECT DISTINCT repository FROM roster WHERE ${CURRENT} AND repository NOT NULL`);
}

/** The latest record of a seat or track, even one that is retired, expired or released. */
export function latestRosterRecord(index: Database, subject: string): Signed<RosterRecord> | undefined {
  return selectSigned(index, 'roster WHERE subject = ?', subject)[0];
}

export function hasExpired(index: Database, seat: SeatId): boolean {
  return index.value('SELECT expired FROM roster WHERE subject = ?', seat) === 1;
}

/** Every seat that has ever had this identity. This scans the whole table. */
export function seatsEverCalled(index: Database, identity: string): SeatId[] {
  return index.column("SELECT subject FROM roster WHERE substr(subject, 25) = '/' || ?", identity);
}

/** The hashes of the roster and state records that are in effect. */
export function currentRosterHashes(index: Database): string[] {
  return index.column(`SELECT hash FROM roster WHERE ${CURRENT} UNION ALL
    SELECT hash FROM states WHERE reader IN (SELECT subject FROM roster WHERE ${CURRENT})`);
}

/** A counter that increases with each roster or state record. */
export function countRosterChanges(index: Database): number {
  return (
    index.value('SELECT coalesce((SELECT max(rowid) FROM roster), 0) + coalesce((SELECT max(rowid) FROM states), 0)') ??
    0
  );
}

/** When a seat last wrote, in milliseconds, and the branch of the code from which it last sent mail. */
export function lastActivity(index: Database, seat: SeatId): { at?: number; codeBranch?: string } {
  const row = index.get<{ at: number; branch: string }>('SELECT at, branch FROM activity WHERE seat = ?', seat);
  return { at: row?.at || undefined, codeBranch: row?.branch.split(' ')[1] };
}

/** When anything was last heard from a machine, in milliseconds. */
export function lastActivityOn(index: Database, machine: string): number {
  return lastActivity(index, machine).at ?? 0;
}

/** A machine's row in `activity` is keyed by its 24-digit fingerprint. */
const MACHINES = 'activity INDEXED BY activity_machines WHERE length(seat) = 24';

export function lastActivityOfAnyone(index: Database): number {
  return index.value(`SELECT max(at) FROM ${MACHINES}`) ?? 0;
}

/** Expired machines are not counted. */
export function countMachinesActiveSince(index: Database, time: number): number {
  return index.value(`SELECT count(*) FROM ${MACHINES} AND at > ? AND NOT expired`, time) ?? 0;
}

export function revokedKeys(index: Database): string[] {
  return index.column(`SELECT substr(subject, 1, 24) FROM roster WHERE ${CURRENT} AND subject LIKE '% revocation %'`);
}
