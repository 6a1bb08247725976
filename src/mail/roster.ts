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
  /** The `gone` records that name this machine and that it has not disputed. */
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
  /** The owners that this seat lists as the same person, whether or not they list it back. */
  sameAs: SeatId[];
}

export interface Roster {
  machines: Map<string, Machine>;
  /** Seats that have not retired or expired. This includes seats on gone or revoked machines: see `isActive`. */
  seats: { get(id: SeatId): Seat | undefined; has(id: SeatId): boolean; values(): readonly Seat[] };
  /** Machines by name. A name with more than one is ambiguous. */
  holders: Map<string, Machine[]>;
  /** For each linked owner, all the seats of that person, including retired ones. */
  people: Map<SeatId, SeatId[]>;
  /** Looks up a machine whose last seat has expired. There may be very many, so they are not loaded up front. */
  expiredMachine(fingerprint: string): Machine | undefined;
}

/** The key under which roster records replace each other. Only the latest record for a key counts. */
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

/** The higher counter wins. The hash breaks a tie between two clones of one machine. */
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

/** Seat records that are parsed on demand, since most commands need only one or two. */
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

/** The result does not depend on the order of `records`. */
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
    // A revoked key keeps every name that it had, or a thief could rename it to free the name for another key.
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

/** The seat's current `machine/identity` label. */
export function labelOf(seat: Pick<Seat, 'machine' | 'identity'>): string {
  return `${seat.machine.name}/${seat.identity}`;
}

/** The recipients must have been resolved against this roster. */
export function recipientLabels(roster: Roster, recipients: Reader[]): string[] {
  return recipients.map((reader) => labelOf(roster.seats.get(splitReader(reader).seat) as Seat));
}

/** The machine name for display. It gets a `~fingerprint` suffix unless this key is the name's only holder. */
export function showMachine(roster: Roster, fingerprint: string, name: string): string {
  const undisputed = (roster.holders.get(name) ?? []).every((holder) => holder.fingerprint === fingerprint);
  const claimed = knownMachine(roster, fingerprint)?.names.has(name);
  return claimed && undisputed ? name : `${name}~${fingerprint.slice(0, 12)}`;
}

/** The seat for display, using `label` from a record if given, and otherwise its current machine name. */
export function showSeat(roster: Roster, seat: SeatId, label?: string): string {
  const fingerprint = machineOf(seat);
  const name = label ? machineOf(label) : (knownMachine(roster, fingerprint)?.name ?? 'unknown');
  return `${showMachine(roster, fingerprint, name)}/${identityOf(seat)}`;
}
