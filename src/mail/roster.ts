import { identityOf, machineOf, type Reader, type SeatId, splitReader } from './names.ts';
import { joinPeople } from './people.ts';
import { type RosterRecord, type SeatRecord, type SeatType, type Signed, seatOf } from './records.ts';

export interface Machine {
  fingerprint: string;
  name: string;
  /** The hash of its first record, which differs in each mailbox that the key has joined. */
  joined: string;
  /** Every name that it has claimed. */
  names: Set<string>;
  counter: number;
  revoked: boolean;
  /** The records that mark it as gone, and that it has not disputed. */
  goneMarks: Signed[];
}

export interface Seat extends Pick<SeatRecord, 'lifetime' | 'doing' | 'repository' | 'codeBranch'> {
  id: SeatId;
  machine: Machine;
  identity: string;
  type: SeatType;
  role?: string;
  ephemeral: boolean;
  tracks: string[];
  /** The owners that it has named as the same person, whether or not they have named it. */
  sameAs: SeatId[];
}

export interface Roster {
  machines: Map<string, Machine>;
  /** The seats that have not retired or expired, on machines that are gone or revoked too. */
  seats: { get(id: SeatId): Seat | undefined; has(id: SeatId): boolean; values(): readonly Seat[] };
  /** The machines that hold each name. */
  holders: Map<string, Machine[]>;
  /** For each owner that is joined to others, all the seats of that person. Those that have left stay among them. */
  people: Map<SeatId, SeatId[]>;
  /** A machine that has left with its last seat. There may be very many, so each is looked up only when needed. */
  expiredMachine(fingerprint: string): Machine | undefined;
}

/** What a roster record is about. Of the records about one thing, only the latest counts. */
export function subjectOf(signed: Signed<RosterRecord>): string {
  const { record } = signed;
  if (record.kind === 'seat') return seatOf(signed);
  return record.kind === 'track'
    ? `${seatOf(signed)}#${record.track}`
    : `${signed.signer} ${record.kind} ${signed.hash}`;
}

export function counterOf(signed: Signed<RosterRecord> | undefined): number {
  return signed && 'counter' in signed.record ? signed.record.counter : 0;
}

/** The hash breaks a tie between two clones of one machine. */
export function supersedes(next: Signed<RosterRecord>, last: Signed<RosterRecord> | undefined): boolean {
  if (!last) return true;
  return counterOf(next) === counterOf(last) ? next.hash > last.hash : counterOf(next) > counterOf(last);
}

export function hasEnded(record: RosterRecord): boolean {
  return Boolean((record.kind === 'seat' && record.retired) || (record.kind === 'track' && record.released));
}

function buildMachines(records: Signed<RosterRecord>[]): Map<string, Machine> {
  const machines = new Map<string, Machine>();
  const disputed = new Set<string>();
  for (const { record, signer, hash } of records) {
    if (record.kind !== 'machine') continue;
    const name = machineOf(record.from);
    const names = (machines.get(signer)?.names ?? new Set<string>()).add(name);
    const joined = machines.get(signer)?.joined ?? hash;
    machines.set(signer, {
      fingerprint: signer,
      name,
      joined,
      names,
      counter: record.counter,
      revoked: false,
      goneMarks: [],
    });
    for (const mark of record.disputes ?? []) disputed.add(`${signer} ${mark}`);
  }
  for (const signed of records) {
    const { record, signer, hash } = signed;
    const own = machines.get(signer);
    if (record.kind === 'revocation' && own) own.revoked = true;
    if (record.kind === 'gone' && !disputed.has(`${record.machine} ${hash}`)) {
      machines.get(record.machine)?.goneMarks.push(signed);
    }
  }
  return machines;
}

/** The latest records of seats that are read only when they are asked for, since most commands ask for one or two. */
export interface UnreadSeats {
  ids: SeatId[];
  read(position: number): Signed<RosterRecord>;
}

const oldestFirst = (a: Signed<RosterRecord>, b: Signed<RosterRecord>): number => (supersedes(a, b) ? 1 : -1);

function buildSeats(
  current: Signed<RosterRecord>[],
  machines: Map<string, Machine>,
  unread?: UnreadSeats,
): Roster['seats'] {
  const records = new Map<SeatId, Signed<RosterRecord>>();
  const tracks = new Map<SeatId, string[]>();
  for (const signed of current) {
    const id = seatOf(signed);
    if (signed.record.kind === 'seat') records.set(id, signed);
    if (signed.record.kind === 'track') tracks.set(id, [...(tracks.get(id) ?? []), signed.record.track]);
  }
  const built = new Map<SeatId, Seat>();

  function get(id: SeatId): Seat | undefined {
    if (built.has(id)) return built.get(id);
    const position = !unread || records.has(id) ? -1 : unread.ids.indexOf(id);
    if (unread && position >= 0) records.set(id, unread.read(position));
    const { record, signer = '' } = records.get(id) ?? {};
    const machine = machines.get(signer);
    if (record?.kind !== 'seat' || !machine) return undefined;
    const { from, type, role, ephemeral = false, lifetime, doing, sameAs = [], repository, codeBranch } = record;
    const about = { type, role, ephemeral, lifetime, doing, sameAs, repository, codeBranch };
    const seat = { id, machine, identity: identityOf(from), tracks: tracks.get(id) ?? [], ...about };
    built.set(id, seat);
    return seat;
  }

  function readAll(): Seat[] {
    unread?.ids.forEach((id, position) => {
      records.set(id, unread.read(position));
    });
    return [...records.keys()].sort().flatMap((id) => get(id) ?? []);
  }

  let all: Seat[] | undefined;
  return {
    get,
    has: (id) => get(id) !== undefined,
    values() {
      all ??= readAll();
      return all;
    },
  };
}

/** The same records give the same roster, in any order. */
export function buildRoster(
  records: Signed<RosterRecord>[],
  expiredMachine: Roster['expiredMachine'] = () => undefined,
  unread?: UnreadSeats,
): Roster {
  const latest = [...new Map(records.toSorted(oldestFirst).map((signed) => [subjectOf(signed), signed])).values()];
  const current = latest.filter(({ record }) => !hasEnded(record));
  const machines = buildMachines(current);
  const seats = buildSeats(current, machines, unread);

  const holders = new Map<string, Machine[]>();
  for (const machine of machines.values()) {
    // Whoever stole a key could rename it to free the name, so a revoked key keeps them all.
    for (const name of machine.revoked ? machine.names : [machine.name]) {
      holders.set(name, [...(holders.get(name) ?? []), machine]);
    }
  }
  return { machines, seats, holders, people: joinPeople(latest), expiredMachine };
}

export function knownMachine(roster: Roster, fingerprint = ''): Machine | undefined {
  return roster.machines.get(fingerprint) ?? roster.expiredMachine(fingerprint);
}

/** The seat, and any others that are the same person. */
export function seatsOfPerson(roster: Roster, seat: SeatId): SeatId[] {
  return roster.people.get(seat) ?? [seat];
}

export function isActive(seat: Seat | undefined): seat is Seat {
  return seat !== undefined && !seat.machine.revoked && seat.machine.goneMarks.length === 0;
}

export function activeSeats(roster: Roster): Seat[] {
  return roster.seats.values().filter(isActive);
}

export function ownersOn(roster: Roster, fingerprint: string | undefined): Seat[] {
  return activeSeats(roster).filter(({ type, machine }) => type === 'owner' && machine.fingerprint === fingerprint);
}

/** The label that a record written now gives the seat. */
export function labelOf(seat: Pick<Seat, 'machine' | 'identity'>): string {
  return `${seat.machine.name}/${seat.identity}`;
}

/** For recipients that were resolved against this roster. */
export function recipientLabels(roster: Roster, recipients: Reader[]): string[] {
  return recipients.map((reader) => labelOf(roster.seats.get(splitReader(reader).seat) as Seat));
}

/** A machine name as it is shown: with part of the key, unless the name is that key's alone. */
export function showMachine(roster: Roster, fingerprint: string, name: string): string {
  const undisputed = (roster.holders.get(name) ?? []).every((holder) => holder.fingerprint === fingerprint);
  const claimed = knownMachine(roster, fingerprint)?.names.has(name);
  return claimed && undisputed ? name : `${name}~${fingerprint.slice(0, 12)}`;
}

/** A seat as it is shown, under the label that a record gave it, or else its present one. */
export function showSeat(roster: Roster, seat: SeatId, label?: string): string {
  const fingerprint = machineOf(seat);
  const name = label ? machineOf(label) : (knownMachine(roster, fingerprint)?.name ?? 'unknown');
  return `${showMachine(roster, fingerprint, name)}/${identityOf(seat)}`;
}
