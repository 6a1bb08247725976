import { MailboxError } from './errors.ts';
import { LIMITS, tooLarge } from './limits.ts';
import { ADMIN, type Reader, readerOf, splitReader } from './names.ts';
import { didYouMean, nearMatches } from './near-matches.ts';
import {
  activeSeats,
  isActive,
  labelOf,
  type Machine,
  type Roster,
  type Seat,
  seatsOfPerson,
  showMachine,
  showSeat,
} from './roster.ts';
import { oneLine } from './text.ts';

/** The address that `--all` stands for. No seat can take it as its identity. */
export const EVERYONE = 'all';

export interface Addressing {
  roster: Roster;
  /** This machine's fingerprint, so that a bare `admin` resolves to its own owner. */
  home?: string;
  /** Excluded when a group address is expanded. */
  sender?: Reader;
  /** The roles that may use mail, when the team has limited them. */
  heads?: string[];
}

export function splitAddresses(lists: string[]): string[] {
  const addresses = lists.flatMap((list) => list.split(',')).map((address) => address.trim().toLowerCase());
  return [...new Set(addresses.filter(Boolean))].sort();
}

export function mayUseMail(seat: Pick<Seat, 'type' | 'role'>, heads: string[] | undefined): boolean {
  return !heads || seat.type !== 'agent' || heads.includes(seat.role ?? '');
}

export function notAHead(name: string, role: string | undefined, heads: string[] = []): MailboxError {
  return new MailboxError(
    'not_allowed',
    `${name} has ${role ? `the role ${role}` : 'no role'}, and \`heads\` in .mailbox limits mail to the roles ${heads.join(', ')}. Use a seat with one of those roles, or register with --role.`,
  );
}

/** `name`, or `name~<start of the key>` to choose between machines that claim one name. */
export function findMachine(roster: Roster, typed: string): Machine | undefined {
  const [name = '', keyStart = ''] = typed.split('~');
  const machines = (roster.holders.get(name) ?? []).filter((machine) => machine.fingerprint.startsWith(keyStart));
  if (machines.length <= 1) return machines[0];
  const names = machines.map((machine) => showMachine(roster, machine.fingerprint, name)).sort();
  throw new MailboxError(
    'ambiguous',
    `${machines.length} keys claim the machine name ${name}: ${names.join(' and ')}. Ask its owner which is theirs (\`mailbox whoami\` there shows it), and use that form. One of them can rename itself with \`mailbox init --machine <name>\`.`,
    names,
  );
}

function unknownSeat(roster: Roster, address: string): MailboxError {
  const known = activeSeats(roster).map((seat) => ({ name: showSeat(roster, seat.id), handle: seat.identity }));
  const spelling = address.includes('/') ? 'name' : 'handle';
  const near = nearMatches(
    address,
    known.map((seat) => seat[spelling]),
  );
  const groups = activeSeats(roster).flatMap(({ role, tracks }) => [
    role === address && 'role',
    tracks.includes(address) && 'track',
  ]);
  const candidates = [
    ...new Set(groups.flatMap((group) => (group ? `${group}:${address}` : []))),
    ...near.flatMap((word) => known.filter((seat) => seat[spelling] === word).map((seat) => seat.name)),
  ];
  return new MailboxError(
    'unknown_address',
    `No active seat is called ${oneLine(address, 140)}.${didYouMean(candidates.slice(0, 5))} \`mailbox seats\` lists them all.`,
    candidates,
  );
}

/** Resolves a seat name or handle to one active seat, or to all the seats of one person. Throws if it is ambiguous. */
export function findSeats({ roster, home }: Addressing, address: string): [Seat, ...Seat[]] {
  const slash = address.indexOf('/');
  const identity = address.slice(slash + 1);
  if (slash >= 0 || (identity === ADMIN && home)) {
    const fingerprint = slash < 0 ? home : findMachine(roster, address.slice(0, slash))?.fingerprint;
    const seat = roster.seats.get(`${fingerprint}/${identity}`);
    if (isActive(seat)) return [seat];
    throw unknownSeat(roster, address);
  }
  const [seat, ...others] = activeSeats(roster)
    .filter((candidate) => candidate.identity === identity)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  if (!seat) throw unknownSeat(roster, address);
  // Count machines marked as gone too. Otherwise an attacker could claim a machine's name, mark the real one as gone,
  // and receive the mail sent to its handles.
  const namesakes = [seat, ...others]
    .flatMap(({ machine }) => roster.holders.get(machine.name) ?? [])
    .flatMap(({ fingerprint }) => roster.seats.get(`${fingerprint}/${identity}`) ?? []);
  const person = seatsOfPerson(roster, seat.id);
  if (namesakes.every(({ id }) => person.includes(id))) return [seat, ...others];
  const names = [...new Set(namesakes)].map(({ id }) => showSeat(roster, id)).sort();
  throw new MailboxError('ambiguous', `${address} could be ${names.join(' or ')}. Use the full name.`, names);
}

function groupMembers({ roster, sender, heads }: Addressing, address: string): Reader[] {
  const [kind, label = ''] = address.split(':').map((part) => part.trim());
  const agents = activeSeats(roster)
    .filter((seat) => seat.type === 'agent' && mayUseMail(seat, heads))
    .sort((a, b) => (labelOf(a) < labelOf(b) ? -1 : 1));
  const labelsOf = (seat: Seat): string[] => (kind === 'track' ? seat.tracks : seat.role ? [seat.role] : []);
  const members = agents
    .filter((seat) => address === EVERYONE || labelsOf(seat).includes(label))
    .map((seat) => readerOf(seat.id, kind === 'track' ? label : undefined))
    .filter((reader) => reader !== sender && reader !== splitReader(sender ?? '').seat);
  if (members.length > 0) return members;

  const near = nearMatches(label, agents.flatMap(labelsOf)).filter((word) => label && word !== label);
  const candidates = near.map((word) => `${kind}:${word}`);
  const headsNote = heads ? ` Only the roles in \`heads\` (${heads.join(', ')}) can be addressed.` : '';
  throw new MailboxError(
    'unknown_address',
    `${address === EVERYONE ? '--all' : oneLine(address, 140)} matches no active agent other than the sender.${didYouMean(candidates)}${headsNote} \`mailbox seats\` lists them.`,
    candidates,
  );
}

function resolveAddress(addressing: Addressing, address: string): Reader[] {
  if (address === EVERYONE || /^(role|track):/.test(address)) return groupMembers(addressing, address);
  const [name = '', track] = address.split(/#(.*)/s);
  const seats = findSeats(addressing, name);
  const [seat] = seats;
  const shown = showSeat(addressing.roster, seat.id);
  if (!mayUseMail(seat, addressing.heads)) throw notAHead(shown, seat.role, addressing.heads);
  if (track === undefined) return seats.map(({ id }) => id);
  if (seat.tracks.includes(track)) return [readerOf(seat.id, track)];
  const candidates = nearMatches(track, seat.tracks).map((near) => `${shown}#${near}`);
  const cause = `${shown} has no track ${JSON.stringify(oneLine(track, 70))}.`;
  throw new MailboxError('unknown_address', cause + didYouMean(candidates), candidates);
}

/** Resolves addresses and removes duplicates. A track is dropped when its whole seat is also a recipient. */
export function resolveRecipients(addressing: Addressing, addresses: string[]): Reader[] {
  const refuse = (): never => {
    throw tooLarge('The number of recipients', LIMITS.recipients, 'Send it to fewer at a time.');
  };
  if (addresses.length > LIMITS.recipients) refuse();
  const readers = new Set(addresses.flatMap((address) => resolveAddress(addressing, address)));
  const recipients = [...readers].filter((reader) => !reader.includes('#') || !readers.has(splitReader(reader).seat));
  return recipients.length > LIMITS.recipients ? refuse() : recipients;
}
