import type { Reader, SeatId } from '../../mail/names.ts';
import type { MailRecord, RosterRecord, Signed, StateRecord } from '../../mail/records.ts';
import { buildRoster, type Machine, type Roster } from '../../mail/roster.ts';
import { type Database, parseRow, type SqlValue } from '../database.ts';

const built = new WeakMap<Database, { lastChange?: string; roster: Roster }>();

const CURRENT = 'ended = 0 AND expired = 0';

function selectSigned<R extends MailRecord>(index: Database, from: string, ...values: SqlValue[]): Signed<R>[] {
  return parseRow(index.value<string>(`SELECT '[' || group_concat(signed) || ']' FROM ${from}`, ...values) ?? '[]');
}

function findExpiredMachine(index: Database, fingerprint: string): Machine | undefined {
  const from = "roster WHERE subject BETWEEN ?1 || ' machine ' AND ?1 || ' machine!'";
  return buildRoster(selectSigned(index, from, fingerprint)).machines.get(fingerprint);
}

/** One query takes it all, so a roster stays as it was when the index moves on. Only the parsing of seats is put off. */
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

export function readRoster(index: Database): Roster {
  const lastChange = index.value<string>(`SELECT hash || (SELECT group_concat(value) FROM meta
    WHERE name IN ('epoch', 'expiry')) FROM roster ORDER BY rowid DESC LIMIT 1`);
  const known = built.get(index);
  if (known && known.lastChange === lastChange) return known.roster;
  const roster = loadRoster(index);
  built.set(index, { lastChange, roster });
  return roster;
}

/** The last word on a seat or a track, even one that is retired, expired or released. */
export function latestRosterRecord(index: Database, subject: string): Signed<RosterRecord> | undefined {
  return selectSigned<RosterRecord>(index, 'roster WHERE subject = ?', subject)[0];
}

export function hasExpired(index: Database, seat: SeatId): boolean {
  return index.value('SELECT expired FROM roster WHERE subject = ?', seat) === 1;
}

/** Every seat that has ever had this identity. It reads them all. */
export function seatsEverCalled(index: Database, identity: string): SeatId[] {
  return index.column("SELECT subject FROM roster WHERE substr(subject, 25) = '/' || ?", identity);
}

/** The latest state of each seat and track on the roster. `of` narrows that to a machine, or to a seat and its tracks. */
export function publishedStates(index: Database, of = ''): Signed<StateRecord>[] {
  // A machine may have had very many seats, and a seat has had few tracks.
  const readers = of.includes('/')
    ? "subject BETWEEN ?1 AND ?1 || '$' AND NOT (ended OR expired)"
    : `${CURRENT} AND substr(subject, 1, length(?1)) = ?1`;
  return selectSigned(index, `states WHERE reader IN (SELECT subject FROM roster WHERE ${readers})`, of);
}

export function latestState(index: Database, reader: Reader): Signed<StateRecord> | undefined {
  return selectSigned<StateRecord>(index, 'states WHERE reader = ?', reader)[0];
}

/** The hashes of the records that the roster and its seats' states are made of now. */
export function currentRosterHashes(index: Database): string[] {
  return index.column(`SELECT hash FROM roster WHERE ${CURRENT} UNION ALL
    SELECT hash FROM states WHERE reader IN (SELECT subject FROM roster WHERE ${CURRENT})`);
}

/** Grows with each record about the roster or a state. */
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

/** A machine's row in `activity` is named by its fingerprint alone. */
const MACHINES = 'activity INDEXED BY activity_machines WHERE length(seat) = 24';

export function lastActivityOfAnyone(index: Database): number {
  return index.value(`SELECT max(at) FROM ${MACHINES}`) ?? 0;
}

/** Those that have expired since are left out. */
export function countMachinesActiveSince(index: Database, time: number): number {
  return index.value(`SELECT count(*) FROM ${MACHINES} AND at > ? AND NOT expired`, time) ?? 0;
}

export function revokedKeys(index: Database): string[] {
  return index.column(`SELECT substr(subject, 1, 24) FROM roster WHERE ${CURRENT} AND subject LIKE '% revocation %'`);
}
