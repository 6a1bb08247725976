import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HARNESSES } from '../../harnesses/all.ts';
import { HARNESS_NAMES, type HarnessName } from '../../harnesses/harness.ts';
import { EVERYONE, mayUseMail, notAHead } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { choice, duration, list, operand, path, required, text, toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { parseName, type Reader, readerOf, type SeatId, splitReader } from '../../mail/names.ts';
import type { SeatType } from '../../mail/records.ts';
import { type Seat, showSeat } from '../../mail/roster.ts';
import { isoTime, oneLine } from '../../mail/text.ts';
import { append } from '../../store/branch/append.ts';
import { inboxCounts } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { noteLocalSeat } from '../../store/local/local-seats.ts';
import { allOccupants, getOccupant, isLive } from '../../store/local/occupants.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { openTasksFor } from '../../store/tasks-of.ts';
import { repositoryName } from '../../sync/code-repository.ts';
import { lookFor } from '../../system/processes.ts';
import { bind, callerAsOccupant, occupantOfPane, retryUnboundRings } from '../../wake/bind.ts';
import { aloneOnMachine } from '../../wake/other-clones.ts';
import { readHome, saveHome } from '../../wake/owners.ts';
import { displace, type Rival, rivalsFor } from '../../wake/seat-conflicts.ts';
import { findOccupant, findWhereabouts, ownVariables, type Whereabouts } from '../../wake/whereabouts.ts';
import { requireMachine } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchQuietly } from '../call/fetch-before-read.ts';
import { operation, REQUIRE_SYNC } from '../call/operation.ts';
import { sayIfPartial, wantHistory } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { checkHeader } from '../sending/compose.ts';
import { expiryOf, forgetExpiredSeats, resumeMachine } from './expiring-seats.ts';
import { lastSeatFields, type SeatFields, writeTrack } from './roster-changes.ts';
import { namedAsSame, showSamePerson, stepsToJoin } from './same-person.ts';
import { saveSeat } from './save-seat.ts';

const INPUT = {
  identity: required(operand(text('identity', 'The name of the seat'))),
  role: text('role', 'A label that others can address as role:<role>'),
  track: text('slug', 'Share the seat, with read state of your own'),
  pane: text('id', 'Bind this pane, not the caller'),
  harness: choice(HARNESS_NAMES, 'Which agent program runs there, if it is not detected'),
  ephemeral: toggle('Retire the seat when this worktree goes'),
  for: duration('Let the seat expire once it has done nothing for this long; 0s for never'),
  doing: text('text', 'What it is working on, for the board. An empty text clears it'),
  take: toggle('Take the seat from another running agent, or move this agent off its own'),
  standing: toggle('Make an owner: a mailbox for a person'),
  sameAs: list(
    text('seat', 'With --standing: your owner on another machine, which must name this one too; none to withdraw'),
  ),
  home: path('dir', "With --standing: where to start an agent for the owner's mail"),
  service: toggle('Make a mailbox for a program'),
  ...REQUIRE_SYNC,
};

type RegisterOptions = Input<typeof INPUT>;

const SHORTEST_LIFETIME_MS = 1000;
const LONGEST_LIFETIME_MS = 365 * 24 * 60 * 60_000;

export interface Registered extends Published {
  seat: string;
  type: SeatType;
  role: string | null;
  track: string | null;
  /** Whether the caller, or the pane in `--pane`, can now use the seat without `--as`. */
  bound: boolean;
  pane: string | null;
  harness: HarnessName | null;
  doing: string | null;
  /** When the seat will expire unless it is used. */
  expires: string | null;
  /** The same person's owners on other machines. */
  sameAs: string[];
  unread: number;
  owed: number;
  /** How many tasks it may take, if any. They count as owed too. */
  openTasks?: number;
}

function requestedType(
  { standing, service, home, pane, ephemeral, sameAs, for: lifetime }: RegisterOptions,
  track?: string,
): SeatType | undefined {
  const refuse = (cause: string): never => {
    throw new MailboxError('usage', cause);
  };
  if (standing && service) refuse('Choose one: --standing makes an owner, and --service a service.');
  if (home !== undefined && !standing) refuse('--home is for an owner, so it needs --standing.');
  if (sameAs?.length && !standing) refuse('--same-as joins two owners, so it needs --standing.');
  if (lifetime && standing) refuse("An owner is a person's mailbox, and does not expire. Leave --for out.");
  if (lifetime && (lifetime < SHORTEST_LIFETIME_MS || lifetime > LONGEST_LIFETIME_MS))
    refuse('--for must be from 1s to 365d.');
  if (home !== undefined && !statSync(home, { throwIfNoEntry: false })?.isDirectory())
    refuse(`${home} is not a folder. Make it first.`);
  if ((standing || service) && (pane || ephemeral || track))
    refuse('An owner or a service has no agent of its own, so it takes no --pane, --track or --ephemeral.');
  return standing ? 'owner' : service ? 'service' : undefined;
}

function setHome({ store, warn }: Context, identity: string, { home, harness }: RegisterOptions): void {
  saveHome(store, identity, { directory: home && resolve(home), command: harness && HARNESSES[harness].command });
  if (home && !readHome(store, identity).command)
    warn('No agent can be started there yet: pass --harness, or run `git config mailbox.spawn <command>`.');
}

function seatTaken(identity: string, { pane, process, clone }: Rival): MailboxError {
  const place = `${pane ? `pane ${pane.id}` : `process ${process?.pid}`}${clone ? `, bound in ${clone}` : ''}`;
  const doubt = lookFor(process) === 'hidden' ? ', as far as can be told from this sandbox or container' : '';
  return new MailboxError(
    'seat_taken',
    `${identity} is in use by a running agent in ${place}${doubt}. Share the seat with another --track <name>, replace it with --take, or choose another identity.`,
  );
}

/**
 * Refuses to move an agent off its seat. A subagent runs in its parent's process, so its `register` would unbind the
 * parent.
 */
function refuseToLeaveSeat(store: Store, where: Whereabouts, wanted: Reader): void {
  const own = findOccupant(allOccupants(store), where);
  const isThisAgent = own?.harness === where.harness?.name && (!where.agent || own?.process?.pid === where.agent.pid);
  if (!own?.reader || !isThisAgent || (own.process && !isLive(own))) return;
  const { seat, track } = splitReader(own.reader);
  const held = readRoster(store.index).seats.get(seat);
  // Moving from a seat to one of its tracks is allowed, since a track gets the seat's mail too.
  const isKept = own.reader === wanted || own.reader === splitReader(wanted).seat;
  if (isKept || held?.machine.fingerprint !== store.machine || (track && !held?.tracks.includes(track))) return;
  throw new MailboxError(
    'seat_taken',
    `This agent already has the seat ${held?.identity}${track ? ` (track ${track})` : ''}, and would no longer be told of its mail. A subagent shares its parent's seat, and need not register. To move the whole agent, pass --take.`,
  );
}

/** The fields of the seat's new record. Options that are not given keep their earlier values. */
function seatFields(
  store: Store,
  id: SeatId,
  type: SeatType,
  options: RegisterOptions,
  isNewAgent: boolean,
): SeatFields {
  const roster = readRoster(store.index);
  const [existing, last] = [roster.seats.get(id), lastSeatFields(store, id)];
  return {
    type,
    role: options.role === undefined ? last?.role : parseName('a role', options.role),
    ephemeral: (options.ephemeral ?? existing?.ephemeral) || undefined,
    // An expired seat keeps its lifetime when it is resumed, since its container can still vanish.
    lifetime: Math.round(options.for ?? (type === last?.type ? last.lifetime : 0) ?? 0) || undefined,
    doing: oneLine(options.doing ?? (isNewAgent ? '' : existing?.doing) ?? '') || undefined,
    sameAs: type === 'owner' ? namedAsSame(roster, id, last?.sameAs, options.sameAs) : undefined,
    // An owner is shared by all of its machine's repositories.
    repository: type === 'owner' ? undefined : repositoryName(store),
  };
}

async function register(context: Context, options: RegisterOptions): Promise<Registered> {
  const { store, warn } = context;
  await resumeMachine(store);
  const machine = requireMachine(store);
  const identity = parseName('an identity', options.identity.trim().toLowerCase().replace(`${machine.name}/`, ''));
  if (identity === EVERYONE) throw new MailboxError('usage', '`all` means every agent, so no seat can be called that.');
  const track = context.track === undefined ? undefined : parseName('a track', context.track);
  await checkHeader('--doing text', options.doing?.trim() || undefined);
  requireWritable(store);
  // Fetch first: another clone of this machine may have retired or changed the seat. If that fails, the push reports
  // it.
  await fetchQuietly(context);
  const id = `${machine.fingerprint}/${identity}`;
  const reader = readerOf(id, track);
  const existing = readRoster(store.index).seats.get(id);
  const type = requestedType(options, track) ?? 'agent';
  if (existing && existing.type !== type) {
    const wayOut = existing.type === 'agent' ? 'Retire it first' : `Reach it with --owner ${identity}`;
    throw new MailboxError(
      'seat_taken',
      `${identity} is already this machine's ${existing.type}. ${wayOut}, or choose another identity.`,
    );
  }
  const { heads } = await readSettings(store);
  repositoryName(store, { afresh: true });

  const where = type === 'agent' && options.pane === undefined ? await findWhereabouts(context) : undefined;
  const occupant =
    options.pane === undefined
      ? where && callerAsOccupant(store.env, where, options.harness)
      : occupantOfPane(store.env, options.pane, options.harness);
  const takeSeat = (): Promise<Seat> =>
    append(store, (write) => {
      const rivals = rivalsFor(store, reader, occupant, where);
      if (rivals[0] && !options.take) throw seatTaken(identity, rivals[0]);
      if (where && !options.take) refuseToLeaveSeat(store, where, reader);
      const isNewAgent = occupant !== undefined && getOccupant(store, occupant.id)?.reader !== reader && !track;
      const seat = saveSeat(store, write, { id, identity, machine }, seatFields(store, id, type, options, isNewAgent));
      if (track) writeTrack(store, write, seat, track);
      displace(store, reader, rivals);
      noteLocalSeat(store, id, seat.ephemeral);
      if (occupant) bind(store, occupant, reader);
      return seat;
    });
  // Take the machine-wide lock, so that if two agents register one seat at once, the second is refused.
  const taken = await (occupant ? aloneOnMachine(store, reader, takeSeat) : takeSeat());
  const { role } = taken;
  if (taken.lifetime) forgetExpiredSeats(store);
  if (type === 'owner') setHome(context, identity, options);
  if (type === 'owner') retryUnboundRings(store, id);

  const seat = showSeat(readRoster(store.index), id);
  if (!mayUseMail({ type, role }, heads)) warn(notAHead(seat, role, heads).message);
  if (type === 'agent' && !occupant)
    warn(`There is no agent, pane or terminal here to bind. Set MAILBOX_SEAT=${identity}, or pass --as ${identity}.`);
  const variable = where && ownVariables(store.env, where).MAILBOX_SEAT;
  if (occupant && variable && ![identity, seat].includes(variable.toLowerCase()))
    warn(`MAILBOX_SEAT names another seat, and comes before this binding. Unset it, or pass --as ${identity}.`);
  const published = await pushAfterWrite(context, { urgent: true });
  const roster = readRoster(store.index);
  if (type === 'owner') for (const step of stepsToJoin(roster, taken).slice(0, 5)) warn(step);
  if (occupant) wantHistory(store);
  sayIfPartial(context);
  const { unread, owed } = inboxCounts(store.index, reader);
  const expires = expiryOf(store, taken);
  return {
    seat,
    type,
    role: role ?? null,
    track: track ?? null,
    bound: Boolean(occupant),
    pane: occupant?.pane?.id ?? null,
    harness: occupant?.harness ?? null,
    doing: taken.doing ?? null,
    expires: expires ? isoTime(expires) : null,
    sameAs: showSamePerson(roster, id),
    unread,
    owed,
    openTasks: openTasksFor(store, { seat: taken, reader }).length || undefined,
    ...published,
  };
}

export const REGISTER = operation({
  describe: 'Make or resume a seat, and bind this agent, pane or terminal to it.',
  input: INPUT,
  run: register,
});
