import { MailboxError } from '../../mail/errors.ts';
import { operand, required, text } from '../../mail/fields.ts';
import { ADMIN, parseName, type Reader, readerOf, splitReader } from '../../mail/names.ts';
import { isActive, labelOf, type Seat, seatsOfPerson } from '../../mail/roster.ts';
import { append, type Write } from '../../store/branch/append.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { isPartial } from '../../store/index/read-files.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { forgetLocalSeat, seatsWithoutWorktree } from '../../store/local/local-seats.ts';
import { removeOccupants } from '../../store/local/occupants.ts';
import type { Store } from '../../store/store.ts';
import { findOwnSeat, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { AS, operation, REQUIRE_SYNC } from '../call/operation.ts';
import { requireHistory, wantHistory } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { ringAll } from '../clone/sync.ts';
import { writeMessage } from '../sending/compose.ts';
import { draftAnswer } from '../sending/reply.ts';
import { releaseEverything } from '../teamwork/end-holds.ts';
import { lastSeatFields, writeSeat, writeTrack } from './roster-changes.ts';

export interface Left extends Published {
  seat: string;
  track?: string;
  /** The messages whose answers were still owed, and are now refused. */
  refused: string[];
}

/** Releases the reader's holds, and answers each request that it owes with `refused`. Returns those requests' ids. */
function releaseAndRefuse(store: Store, write: Write, seat: Seat, track: string | undefined, why: string): string[] {
  const reader: Reader = readerOf(seat.id, track);
  const roster = readRoster(store.index);
  const person = track ? [reader] : seatsOfPerson(roster, seat.id);
  // Refuse nothing if the same person has an active seat on another machine.
  const continues = person.some((other) => other !== reader && isActive(roster.seats.get(other)));
  const owed = listInbox(store.index, reader, 'owed', {}, 0).messages.filter(
    ({ recipients, task }) => !task && !continues && person.some((one) => recipients.includes(one)),
  );
  releaseEverything(store, write, seat, reader, `${why}.`);
  const refuse = (original: StoredMessage): string => {
    const options = { body: `${why} before answering.`, resolution: 'refused', reply: 'none' } as const;
    writeMessage(store, write, draftAnswer(store, { seat, track, reader, source: '--as' }, original, options));
    return original.id;
  };
  return owed.reverse().map(refuse);
}

function releaseOne(store: Store, write: Write, seat: Seat, track: string, why: string): string[] {
  const refused = releaseAndRefuse(store, write, seat, track, why);
  writeTrack(store, write, seat, track, true);
  return refused;
}

async function retireSeat(store: Store, seat: Seat): Promise<string[]> {
  const refused = await append(store, (write) => {
    const current = readRoster(store.index).seats.get(seat.id);
    if (!current) return [];
    const why = `${labelOf(seat)} retired`;
    const ids = [
      ...current.tracks.flatMap((track) => releaseOne(store, write, current, track, why)),
      ...releaseAndRefuse(store, write, current, undefined, why),
    ];
    const { type = current.type, role, sameAs } = lastSeatFields(store, seat.id) ?? {};
    writeSeat(store, write, current, { type, role, sameAs, retired: true });
    return ids;
  });
  forgetLocalSeat(store, seat.id);
  removeOccupants(store, ({ reader = '' }) => splitReader(reader).seat === seat.id);
  return refused;
}

async function retire(context: Context, { seat: name }: { seat: string }): Promise<Left> {
  const { store } = context;
  const seat = findOwnSeat(store, name);
  if (seat.identity === ADMIN)
    throw new MailboxError(
      'not_allowed',
      "`admin` is this machine's owner, and stays as long as the machine. `mailbox key revoke` ends both.",
    );
  await fetchBeforeRead(context, { optional: true });
  await requireHistory(context, 'Nothing was retired, since the answers that it owes are not all known.');
  const refused = await retireSeat(store, seat);
  if (refused.length > 0) await ringAll(context);
  return { seat: labelOf(seat), refused, ...(await pushAfterWrite(context, { urgent: true })) };
}

async function releaseTrack(context: Context, { slug }: { slug: string }): Promise<Left> {
  const { store } = context;
  const track = parseName('a track', slug);
  const { seat, reader } = await requireCaller({ ...context, track });
  await fetchBeforeRead(context, { optional: true });
  await requireHistory(context, 'Nothing was released, since the answers that it owes are not all known.');
  const refused = await append(store, (write) =>
    releaseOne(store, write, seat, track, `${labelOf(seat)} released the track ${track}`),
  );
  removeOccupants(store, (occupant) => occupant.reader === reader);
  if (refused.length > 0) await ringAll(context);
  return { seat: labelOf(seat), track, refused, ...(await pushAfterWrite(context, { urgent: true })) };
}

export async function retireEphemeralSeats({ store }: Context): Promise<void> {
  // Retiring refuses the answers that a seat owes, so it has to wait for the full history.
  if (isPartial(store)) return wantHistory(store);
  for (const id of seatsWithoutWorktree(store)) {
    const seat = readRoster(store.index).seats.get(id);
    if (seat?.ephemeral && seat.machine.fingerprint === store.machine) await retireSeat(store, seat);
    else forgetLocalSeat(store, id);
  }
}

export const RETIRE = operation({
  describe: 'Take a seat of this machine off the roster. Answers that it owes close as refused.',
  input: { seat: required(operand(text('seat', 'The seat'))), ...AS, ...REQUIRE_SYNC },
  run: retire,
});

export const RELEASE_TRACK = operation({
  describe: 'Release a track of this seat. Answers that it owes close as refused.',
  input: { slug: required(operand(text('slug', 'The track'))), ...AS, ...REQUIRE_SYNC },
  run: releaseTrack,
});
