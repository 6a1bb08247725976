import { machineOf, readerOf, type SeatId } from '../../mail/names.ts';
import { type RosterRecord, type Signed, type StateRecord, seatOf, type TrackRecord } from '../../mail/records.ts';
import { hasEnded, subjectOf, supersedes } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import type { Database } from '../database.ts';
import { markExpired, setLifetime } from './index-expiry.ts';
import { ROSTER_CHANGED, type Unsettled, unsettle } from './index-messages.ts';
import { latestRosterRecord, readRoster } from './read-roster.ts';
import type { PublishedState } from './read-states.ts';

const namesOthers = (signed: Signed<RosterRecord> | undefined): boolean =>
  signed?.record.kind === 'seat' && signed.record.sameAs !== undefined;

function unsettleMailOf(index: Database, unsettled: Unsettled, seat: SeatId): void {
  for (const id of index.column<string>('SELECT id FROM inbox WHERE reader = ?', seat)) unsettle(unsettled, id);
}

/** Copies the seat's inbox to a new track, and reapplies any marks that the track already has. */
function fillTrack(index: Database, unsettled: Unsettled, seat: SeatId, track: string): void {
  // Skip mail to another seat of the same person: it is in the seat's inbox, but not in its tracks'.
  const copy = `INSERT OR IGNORE INTO inbox SELECT ?2, sort, id, n, sender, 0, listed, unread, owed, isTask FROM inbox i
    WHERE reader = ?1 AND (addressed OR EXISTS (SELECT 1 FROM deliveries WHERE (id, seat, track) = (i.id, ?1, '')))`;
  index.run(copy, seat, readerOf(seat, track));
  const marked = "SELECT id FROM marks WHERE seat = ? AND track = ? AND track != ''";
  for (const id of index.column<string>(marked, seat, track)) unsettle(unsettled, id, seat);
}

function addTrack(index: Database, unsettled: Unsettled, seat: SeatId, { track, released }: TrackRecord): void {
  if (released) {
    index.run('DELETE FROM tracks WHERE (seat, track) = (?, ?)', seat, track);
    index.run('DELETE FROM inbox WHERE reader = ? AND NOT addressed', readerOf(seat, track));
  } else if (index.run('INSERT OR IGNORE INTO tracks VALUES (?, ?)', seat, track)) {
    fillTrack(index, unsettled, seat, track);
  }
}

/** Copies `roster.people` into the `people` table, for the SQL that fills inboxes. */
function updatePeople(index: Database, unsettled: Unsettled): void {
  const { people } = readRoster(index);
  const stored = 'SELECT group_concat(same ORDER BY same) FROM people WHERE seat = ?';
  for (const seat of new Set([...people.keys(), ...index.column<SeatId>('SELECT seat FROM people')])) {
    const person = people.get(seat) ?? [];
    if (person.join() === (index.value(stored, seat) ?? '')) continue;
    index.run('DELETE FROM people WHERE seat = ?', seat);
    index.run('INSERT INTO people SELECT ?, value FROM json_each(?)', seat, JSON.stringify(person));
    unsettleMailOf(index, unsettled, seat);
  }
}

export function addRosterRecord(index: Database, unsettled: Unsettled, signed: Signed<RosterRecord>): void {
  const { record, hash } = signed;
  const [subject, seat] = [subjectOf(signed), seatOf(signed)];
  const last = latestRosterRecord(index, subject);
  if (!supersedes(signed, last)) return;
  // Drop a revocation's long list, since every command loads the roster and none needs it.
  const stored = record.kind === 'revocation' ? { ...signed, record: { ...record, trusted: [] } } : signed;
  // Keep a retired seat that has `sameAs`, since it still links a person's seats.
  const ended = hasEnded(record) && !namesOthers(signed);
  // A plain seat affects nothing else in the roster, so it can be parsed lazily.
  const plain = record.kind === 'seat' && !namesOthers(signed);
  index.run(
    'INSERT OR REPLACE INTO roster VALUES (?, ?, 0, ?, ?, ?, ?)',
    subject,
    +ended,
    +plain,
    (record.kind === 'seat' && record.repository) || null,
    hash,
    JSON.stringify(stored),
  );
  unsettle(unsettled, ROSTER_CHANGED);
  if (record.kind === 'seat') setLifetime(index, seat, record.retired ? undefined : record.lifetime);
  markExpired(index, seat);
  if (record.kind === 'track') addTrack(index, unsettled, seat, record);
  if (namesOthers(signed) || namesOthers(last)) updatePeople(index, unsettled);
}

/** The highest counter wins, and then the highest hash. */
export function addState(index: Database, signed: Signed<StateRecord>): void {
  const { track, counter, state, since, date, clone, codeBranch } = signed.record;
  const published: PublishedState = { state, since: Date.parse(since), at: Date.parse(date), clone, codeBranch };
  const add = `INSERT OR REPLACE INTO states SELECT ?1, ?2, ?3, ?4
    WHERE NOT EXISTS (SELECT 1 FROM states WHERE reader = ?1 AND (counter, hash) >= (?2, ?3))`;
  index.run(add, readerOf(seatOf(signed), track), counter, signed.hash, JSON.stringify(published));
}

/** Updates the machine's last activity, and the seat's too unless the record is `automatic`. */
export function noteActivity(
  index: Database,
  seat: SeatId,
  came: number,
  { automatic = false, codeBranch = '' } = {},
): void {
  const note = `INSERT INTO activity VALUES (?1, ?2, ?3, NULL, 0), (?4, ?5, '', NULL, 0) ON CONFLICT DO UPDATE
    SET at = max(at, excluded.at), branch = max(branch, excluded.branch)`;
  // The date prefix makes `max(branch)` pick the latest.
  index.run(note, seat, automatic ? 0 : came, codeBranch && `${isoTime(came)} ${codeBranch}`, machineOf(seat), came);
}

/** Recomputes a seat's last activity after one of its records is erased. */
export function recountActivity(index: Database, seat: SeatId): void {
  const machine = machineOf(seat);
  const times = `SELECT max(came) FILTER (WHERE seat = ?1 AND NOT automatic) AS own, max(came) AS anyones
    FROM records WHERE seat BETWEEN ?2 || '/' AND ?2 || '0'`;
  const { own = null, anyones = null } = index.get<Record<string, number | null>>(times, seat, machine) ?? {};
  const reset = "UPDATE activity SET at = coalesce(?, 0), branch = '' WHERE seat = ?";
  index.run(reset, own, seat);
  index.run(reset, anyones, machine);
  const sent = `SELECT came, branch FROM parties CROSS JOIN messages USING (id) WHERE seat = ?1 AND sent
    UNION ALL SELECT came, branch FROM messages WHERE sender = ?1 AND hidden AND sort NOT NULL`;
  const query = `SELECT * FROM (${sent}) WHERE branch NOT NULL ORDER BY came DESC, branch DESC LIMIT 1`;
  const last = index.get<{ came: number; branch: string }>(query, seat);
  if (last) noteActivity(index, seat, last.came, { codeBranch: last.branch });
}
