import { mayUseMail, notAHead } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { parseName, type Reader, readerOf, splitReader } from '../../mail/names.ts';
import { didYouMean, nearMatches } from '../../mail/near-matches.ts';
import { knownMachine, type Machine, type Seat, showMachine, showSeat } from '../../mail/roster.ts';
import { hasExpired, readRoster } from '../../store/index/read-roster.ts';
import { allOccupants } from '../../store/local/occupants.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import type { Store } from '../../store/store.ts';
import { adoptCaller } from '../../wake/bind.ts';
import { findWhereabouts } from '../../wake/whereabouts.ts';
import { renewSeat, resumeMachine } from '../roster/expiring-seats.ts';
import type { Identity, OwnMachine } from './choose-identity.ts';
import { chooseIdentity, NOT_JOINED, noSeat, readerToBind, seatOn } from './choose-identity.ts';
import type { Context } from './context.ts';

export interface Caller extends Pick<Identity, 'source' | 'occupant'> {
  /** The mailbox in use: the caller's own seat, or the one named by `--owner`. */
  seat: Seat;
  track?: string;
  reader: Reader;
  /** The identity that is acting for an owner. */
  by?: string;
}

export function requireMachine(store: Store): Machine {
  const machine = knownMachine(readRoster(store.index), store.machine);
  if (machine) return machine;
  throw new MailboxError('not_initialised', `${NOT_JOINED} Run \`mailbox init\`.`);
}

function ownMachine(store: Store): OwnMachine {
  return {
    roster: readRoster(store.index),
    machine: store.machine,
    hasExpired: (seat) => hasExpired(store.index, seat),
  };
}

export function findOwnSeat(store: Store, typed: string): Seat {
  return seatOn(ownMachine(store), typed);
}

async function identify(context: Context): Promise<Identity | undefined> {
  const { store, as, owner, atTerminal } = context;
  const own = ownMachine(store);
  const named = as === undefined ? undefined : seatOn(own, as);
  // Fast path for --as: read the process table only if a binding could supply a default track.
  if (named && (named.tracks.length === 0 || context.track !== undefined)) return { seat: named, source: '--as' };

  const where = await findWhereabouts(context);
  const identity = chooseIdentity({ ...own, named, where, atTerminal, env: store.env, occupants: allOccupants(store) });
  if (!identity && owner !== undefined && !where.abandoned)
    return { seat: findOwner(store, owner), source: '--owner', by: where.harness?.name ?? 'agent' };
  const reader = identity && store.writable ? readerToBind(identity, where) : undefined;
  return identity && reader ? { ...identity, occupant: adoptCaller(store, where, reader) } : identity;
}

function findOwner(store: Store, typed: string): Seat {
  const owner = findOwnSeat(store, typed);
  if (owner.type !== 'agent') return owner;
  throw new MailboxError(
    'not_allowed',
    `${owner.identity} is an agent, and --owner reaches only owners and services. Use --as ${owner.identity} to be it.`,
  );
}

/** The caller, or undefined if no seat is selected. An invalid seat name throws rather than falling back. */
export async function findCaller(context: Context): Promise<Caller | undefined> {
  const identity = await identify(context);
  if (!identity) return undefined;
  const seat = context.owner === undefined ? identity.seat : findOwner(context.store, context.owner);
  const bound = splitReader(identity.boundAs ?? '');
  const boundTrack = bound.seat === seat.id && seat.tracks.includes(bound.track) ? bound.track : undefined;
  const track = context.track === undefined ? boundTrack : parseName('a track', context.track);
  const by = seat === identity.seat ? identity.by : identity.seat.identity;
  return { ...identity, seat, track, reader: readerOf(seat.id, track), by };
}

/** Like `findCaller`, but a name that matches no seat gives undefined. For hooks, which must not fail. */
export function findCallerOrNobody(context: Context): Promise<Caller | undefined> {
  return findCaller(context).catch((error) => (error instanceof MailboxError ? undefined : Promise.reject(error)));
}

export function needsDeclaring({ seat, track }: Caller): boolean {
  return track !== undefined && !seat.tracks.includes(track);
}

/** The caller, for an operation that needs a seat. An unknown `--track` throws unless `mayDeclareTrack` is set. */
export async function requireCaller(context: Context, { mayDeclareTrack = false } = {}): Promise<Caller> {
  const { store } = context;
  await resumeMachine(store);
  const caller = await findCaller(context);
  if (!caller) throw noSeat(ownMachine(store), 'No seat is selected.');
  const roster = readRoster(store.index);
  const { seat, by, track } = caller;
  const actor = by && caller.source !== '--owner' ? findOwnSeat(store, by) : seat;
  const { heads } = await readSettings(store);
  if (!mayUseMail(actor, heads)) throw notAHead(showSeat(roster, actor.id), actor.role, heads);
  if (needsDeclaring(caller) && !mayDeclareTrack) {
    throw new MailboxError(
      'not_found',
      `${seat.identity} has no track ${track}.${didYouMean(nearMatches(track ?? '', seat.tracks))} \`mailbox inbox --track ${track}\` declares it.`,
    );
  }
  if (caller.source === 'terminal' && !by)
    context.warn(`Acting as ${showSeat(roster, seat.id)}, since this is a terminal with no seat.`);
  if (seat.machine.goneMarks.length > 0) {
    context.warn(
      `${showMachine(roster, seat.machine.fingerprint, seat.machine.name)} is marked as gone, so nobody can address it. Run \`mailbox init\` to undo that.`,
    );
  }
  await renewSeat(context, actor);
  return caller;
}
