import { findSeats } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { LIMITS, tooLarge } from '../../mail/limits.ts';
import { ADMIN, identityOf, type SeatId } from '../../mail/names.ts';
import { activeSeats, type Roster, type Seat, seatsOfPerson, showSeat } from '../../mail/roster.ts';
import { oneLine } from '../../mail/text.ts';

/** `--same-as none` clears the list. */
const NOBODY = 'none';

function findOtherOwner(roster: Roster, seat: SeatId, name: string): SeatId {
  // Require a full name: a bare handle could match a stranger's seat, which would then get this person's mail.
  if (!name.includes('/'))
    throw new MailboxError(
      'usage',
      `--same-as takes an owner's full name, such as desk/${oneLine(name, 64)}. \`mailbox seats\` lists them.`,
    );
  const [other] = findSeats({ roster }, name);
  if (other.id === seat)
    throw new MailboxError('usage', `${name} is this very seat. Name your owner on another machine.`);
  if (other.type === 'owner') return other.id;
  throw new MailboxError(
    'not_allowed',
    `${name} is ${other.type === 'agent' ? 'an agent' : 'a service'}, and --same-as links only owners.`,
  );
}

/** The new value of the seat's `sameAs`: `before`, plus the owners in `typed`. */
export function namedAsSame(
  roster: Roster,
  seat: SeatId,
  before: SeatId[] = [],
  typed: string[] = [],
): SeatId[] | undefined {
  const names = typed.flatMap((list) => list.split(',')).map((name) => name.trim().toLowerCase());
  const added = names.filter((name) => name !== NOBODY).map((name) => findOtherOwner(roster, seat, name));
  const named = [...new Set([...(names.includes(NOBODY) ? [] : before), ...added])].sort();
  if (named.length > LIMITS.machinesOfAPerson)
    throw tooLarge(
      'The number of owners named as the same person',
      LIMITS.machinesOfAPerson,
      'Start again with --same-as none.',
    );
  return named.length > 0 ? named : undefined;
}

/** The names of the same person's other active seats. */
export function showSamePerson(roster: Roster, seat: SeatId): string[] {
  return seatsOfPerson(roster, seat).flatMap((id) => (id !== seat && roster.seats.has(id) ? showSeat(roster, id) : []));
}

function commandFor(roster: Roster, seat: SeatId, other: SeatId): string {
  return `\`mailbox register ${identityOf(seat)} --standing --same-as ${showSeat(roster, other)}\``;
}

const machineName = (roster: Roster, seat: SeatId): string => showSeat(roster, seat).replace(/\/.*/, '');

/**
 * The `--same-as` commands still needed to link this owner with those that it names, that name it, or that share its
 * handle.
 */
export function stepsToJoin(roster: Roster, seat: Seat): string[] {
  const person = seatsOfPerson(roster, seat.id);
  const others = activeSeats(roster).filter(({ id, type }) => type === 'owner' && !person.includes(id));
  return others.flatMap(({ id, identity, sameAs }) => {
    const name = showSeat(roster, id);
    const here = `${commandFor(roster, seat.id, id)} here`;
    const there = `${commandFor(roster, id, seat.id)} on ${machineName(roster, id)}`;
    if (seat.sameAs.includes(id)) return `It is not linked to ${name} yet. Run ${there}.`;
    if (sameAs.includes(seat.id)) return `${name} says that it is the same person. If it is you, run ${here}.`;
    return identity === seat.identity && identity !== ADMIN
      ? `${name} has this name too, so the handle ${identity} is ambiguous. If it is you, run ${here}, and ${there}.`
      : [];
  });
}
