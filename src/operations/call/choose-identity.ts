// Decides which seat is calling, from facts that caller.ts gathers. No I/O.
import { MailboxError } from '../../mail/errors.ts';
import { ADMIN, CI_SERVICE, identityOf, type Reader, type SeatId, splitReader } from '../../mail/names.ts';
import { didYouMean, nearMatches } from '../../mail/near-matches.ts';
import { labelOf, type Roster, type Seat, showSeat } from '../../mail/roster.ts';
import { oneLine } from '../../mail/text.ts';
import type { Occupant } from '../../store/local/occupants.ts';
import { findOccupant, ownVariables, type Whereabouts } from '../../wake/whereabouts.ts';
import { isCi } from './context.ts';

export interface OwnMachine {
  roster: Roster;
  machine?: string;
  hasExpired?(seat: SeatId): boolean;
}

export interface Evidence extends OwnMachine {
  /** The seat that `--as` names. */
  named?: Seat;
  where: Whereabouts;
  atTerminal?: boolean;
  env: NodeJS.ProcessEnv;
  occupants: Occupant[];
}

export interface Identity {
  seat: Seat;
  source: '--as' | 'MAILBOX_SEAT' | 'binding' | 'terminal' | 'MAILBOX_KEY' | '--owner';
  /** The name on receipts when a caller with no seat uses `--owner`. */
  by?: string;
  /** The caller's binding in this clone, if it was looked up and exists. */
  occupant?: Occupant;
  /** The reader in the caller's binding, which supplies the default track. */
  boundAs?: Reader;
}

export const NOT_JOINED = 'This machine has not joined the mailbox with its present key.';

function ownIdentities({ roster, machine }: OwnMachine): string[] {
  return roster.seats
    .values()
    .filter((seat) => seat.machine.fingerprint === machine)
    .map((seat) => seat.identity);
}

export function noSeat(own: OwnMachine, cause: string, near: string[] = []): MailboxError {
  const names = ownIdentities(own).sort();
  if (names.length === 0) return new MailboxError('no_seat', `${cause} ${NOT_JOINED} Run \`mailbox init\`.`);
  return new MailboxError(
    'no_seat',
    `${cause}${didYouMean(near)} This machine's seats are ${names.join(', ')}. Pass --as <seat>, set MAILBOX_SEAT, or take one with \`mailbox register <identity>\`.`,
    names,
  );
}

function expired(identity: string): MailboxError {
  return new MailboxError(
    'no_seat',
    `The seat ${identity} has expired, and any task that it held has gone back to its pool. \`mailbox register ${identity}\` resumes it.`,
  );
}

/** Resolves a typed name to one of this machine's seats, or throws. */
export function seatOn(own: OwnMachine, typed: string): Seat {
  const { roster, machine } = own;
  const name = typed.trim().toLowerCase();
  const identity = name.slice(name.indexOf('/') + 1);
  const seat = roster.seats.get(`${machine}/${identity}`);
  if (seat && [seat.identity, labelOf(seat), showSeat(roster, seat.id)].includes(name)) return seat;
  if (own.hasExpired?.(`${machine}/${identity}`)) throw expired(identity);
  const near = nearMatches(name, ownIdentities(own));
  throw noSeat(own, `${oneLine(name, 140) || 'An empty name'} is not an active seat of this machine.`, near);
}

/**
 * In Codex's sandbox, MAILBOX_SEAT may be inherited from whoever started the daemon, so existing bindings override it.
 */
function seatByVariable(evidence: Evidence, occupant: Occupant | undefined): Seat | undefined {
  const { env, where, occupants } = evidence;
  const name = ownVariables(env, where).MAILBOX_SEAT;
  const mayBeInherited = where.harness?.sharesProcess && !where.agent;
  if (!name || (mayBeInherited && occupant)) return undefined;
  const seat = seatOn(evidence, name);
  const isInDaemon = ({ reader, shared, terminalPort }: Occupant): unknown =>
    reader === seat.id && (shared || terminalPort);
  return mayBeInherited && occupants.some(isInDaemon) ? undefined : seat;
}

export function chooseIdentity(evidence: Evidence): Identity | undefined {
  const { roster, machine, named, where, atTerminal, env, occupants } = evidence;
  // A session whose terminal has closed gets no seat, or it would read mail off screen.
  if (where.abandoned && !named) return undefined;
  const occupant = findOccupant(occupants, where);
  const binding = { occupant, boundAs: occupant?.reader };
  if (named) return { seat: named, source: '--as', ...binding };
  const byVariable = seatByVariable(evidence, occupant);
  if (byVariable) return { seat: byVariable, source: 'MAILBOX_SEAT', ...binding };
  const bound = roster.seats.get(splitReader(occupant?.reader ?? '').seat);
  if (bound && bound.machine.fingerprint === machine) return { seat: bound, source: 'binding', ...binding };
  // Throw if the bound seat has expired, rather than fall back to another identity.
  if (occupant?.reader && evidence.hasExpired?.(splitReader(occupant.reader).seat))
    throw expired(identityOf(occupant.reader));
  const service = env.MAILBOX_KEY ? roster.seats.get(`${machine}/${CI_SERVICE}`) : undefined;
  if (service) return { seat: service, source: 'MAILBOX_KEY' };
  const admin = atTerminal && !where.harness && !isCi(env) ? roster.seats.get(`${machine}/${ADMIN}`) : undefined;
  return admin && { seat: admin, source: 'terminal' };
}

/**
 * The reader to bind an agent to, if it got its seat from its shell, MAILBOX_SEAT or an earlier session. Rings need a
 * binding.
 */
export function readerToBind({ seat, source, occupant }: Identity, where: Whereabouts): Reader | undefined {
  if (!where.agent || (source !== 'MAILBOX_SEAT' && source !== 'binding')) return undefined;
  // If the daemon did not report the session's terminal this time, keep the binding that has it.
  const isBound = occupant?.process?.pid === where.agent.pid || (where.shared && occupant?.terminalPort);
  // Prefer the existing binding: MAILBOX_SEAT set for one command must not move the agent to another seat.
  return isBound ? undefined : (occupant?.reader ?? seat.id);
}
