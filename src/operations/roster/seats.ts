import type { Activity } from '../../harnesses/harness.ts';
import { splitReader } from '../../mail/names.ts';
import { type SeatType, seatOf } from '../../mail/records.ts';
import { type Seat, showMachine, showSeat } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import { inboxCounts } from '../../store/index/read-messages.ts';
import { lastActivity, readRoster } from '../../store/index/read-roster.ts';
import { allOccupants, isLive, type Occupant } from '../../store/local/occupants.ts';
import type { Store } from '../../store/store.ts';
import { noteDialogs } from '../../wake/dialogs.ts';
import { observe } from '../../wake/gate.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { AS, OFFLINE, operation, READER } from '../call/operation.ts';
import { type MayBePartial, partialMark, sayIfPartial } from '../call/partial-history.ts';
import { showSamePerson } from './same-person.ts';
import { type SeatAtWork, seatDescriber } from './seat-at-work.ts';

export interface SeatView extends SeatAtWork {
  seat: string;
  type: SeatType;
  role: string | null;
  tracks: string[];
  /** The same person's owners on other machines. */
  sameAs?: string[];
  status: 'active' | 'gone' | 'revoked';
  /** Who marked its machine as gone. */
  goneBy: string | null;
  ephemeral: boolean;
  lastActive: string | null;
  codeBranch: string | null;
  /** Known only for a seat that is bound in this clone. */
  pane: string | null;
  paneState: Activity | 'draft' | 'shell' | 'ended' | null;
}

function paneStateOf(store: Store, occupant: Occupant): SeatView['paneState'] {
  if (!isLive(occupant)) return 'ended';
  const { activity, composer, isShell } = observe(occupant, store.env);
  return isShell ? 'shell' : activity === 'idle' && composer ? 'draft' : activity;
}

/** From the least urgent to the most. */
const PANE_STATES: SeatView['paneState'][] = ['ended', 'shell', 'unknown', 'idle', 'draft', 'working', 'blocked'];

/** When several agents share a seat, shows the one with the most urgent state. */
function shownPane(store: Store, seat: Seat, occupants: Occupant[]): Pick<SeatView, 'pane' | 'paneState'> {
  const panes = occupants
    .filter(({ reader = '' }) => splitReader(reader).seat === seat.id)
    .map((occupant) => ({ pane: occupant.pane?.id ?? null, paneState: paneStateOf(store, occupant) }))
    .sort((a, b) => PANE_STATES.indexOf(a.paneState) - PANE_STATES.indexOf(b.paneState));
  return panes.at(-1) ?? { pane: null, paneState: null };
}

function viewOfSeat(store: Store, seat: Seat, occupants: Occupant[], atWork: SeatAtWork): SeatView {
  const roster = readRoster(store.index);
  const { at, codeBranch = null } = lastActivity(store.index, seat.id);
  const {
    revoked,
    goneMarks: [mark],
  } = seat.machine;
  return {
    seat: showSeat(roster, seat.id),
    type: seat.type,
    role: seat.role ?? null,
    tracks: seat.tracks.toSorted(),
    sameAs: roster.people.has(seat.id) ? showSamePerson(roster, seat.id) : undefined,
    ...atWork,
    status: revoked ? 'revoked' : mark ? 'gone' : 'active',
    goneBy: mark ? showSeat(roster, seatOf(mark)) : null,
    ephemeral: seat.ephemeral,
    lastActive: at ? isoTime(at) : null,
    codeBranch,
    ...shownPane(store, seat, occupants),
  };
}

/**
 * Every seat that has not retired or expired. Seats of a revoked key are left out, and those of a gone machine are
 * shown.
 */
async function seats(context: Context): Promise<{ seats: SeatView[]; stale: boolean } & MayBePartial> {
  const { store } = context;
  // A partial history still has the whole roster, so do not make a CI job wait for the rest.
  const stale = await fetchBeforeRead(context, { optional: true });
  if (stale) context.onMissedRemote?.();
  sayIfPartial(context);
  if (!context.offline) noteDialogs(store);
  const [occupants, describe] = [allOccupants(store), seatDescriber(store)];
  const shown = readRoster(store.index)
    .seats.values()
    .filter((seat) => !seat.machine.revoked);
  const views = shown.map((seat) => viewOfSeat(store, seat, occupants, describe(seat)));
  return { seats: views.sort((a, b) => (a.seat < b.seat ? -1 : 1)), stale, ...partialMark(store) };
}

export interface Whoami extends SeatView {
  machine: string;
  identity: string;
  track: string | null;
  /** The fingerprint of this machine's key. */
  key: string;
  source: Caller['source'];
  unread: number;
  owed: number;
}

async function whoami(context: Context): Promise<Whoami> {
  const { store } = context;
  const { seat, track = null, reader, source } = await requireCaller(context);
  const { fingerprint, name } = seat.machine;
  sayIfPartial(context);
  const { unread, owed } = inboxCounts(store.index, reader);
  const view = viewOfSeat(store, seat, allOccupants(store), seatDescriber(store)(seat));
  return {
    ...view,
    machine: showMachine(readRoster(store.index), fingerprint, name),
    identity: seat.identity,
    track,
    key: fingerprint,
    source,
    unread,
    owed,
  };
}

export const SEATS = operation({
  describe: 'Show the roster.',
  input: { ...AS, ...OFFLINE },
  readOnly: true,
  run: seats,
});
export const WHOAMI = operation({
  describe: 'Show which seat is calling, and why.',
  input: READER,
  readOnly: true,
  run: whoami,
});
