import { wholeNumber } from '../../mail/fields.ts';
import { machineOf } from '../../mail/names.ts';
import type { SeatState, SeatType } from '../../mail/records.ts';
import { activeSeats, type Roster, type Seat, showSeat } from '../../mail/roster.ts';
import type { TaskState } from '../../mail/tasks.ts';
import { owedAnswers, readersThatOwe } from '../../store/index/list-pending.ts';
import { getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { unclosedTasks } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { noteDialogs } from '../../wake/dialogs.ts';
import { senderOf } from '../../wake/notice.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { AS, OFFLINE, operation } from '../call/operation.ts';
import { type MayBePartial, partialMark } from '../call/partial-history.ts';
import { DEFAULT_LIMIT } from '../reading/message-view.ts';
import { canStillAnswer, recipientName } from '../reading/recipient-state.ts';
import { type SeatAtWork, seatDescriber } from '../roster/seat-at-work.ts';
import { readStates, type States, stateOfSeat } from '../roster/seat-states.ts';
import { allReservations, type ReservationView, reservationView } from './reservations.ts';
import { showPool, taskStateOf } from './task-view.ts';

export interface BoardSeat extends SeatAtWork {
  seat: string;
  machine: string;
  type: SeatType;
  role: string | null;
}

export interface Board extends MayBePartial {
  /** Ordered by state: blocked, running, ended, then the rest. */
  seats: BoardSeat[];
  /** Open and held tasks, in the order in which `take` would choose them. */
  tasks: {
    id: string;
    subject: string;
    state: TaskState;
    holder: string | null;
    from: string;
    pool: string[];
    date: string;
  }[];
  /** Soonest to expire first. */
  reservations: ReservationView[];
  /** Unanswered requests other than tasks, oldest first. */
  owed: { id: string; from: string; by: string; subject: string; date: string }[];
  /** The counts before `limit` is applied. */
  total: { seats: number; tasks: number; reservations: number; owed: number };
  stale: boolean;
}

/** Groups the seats by state. Each group keeps the roster's order, so a machine's seats stay together. */
function seatsInOrder(roster: Roster, states: States): Seat[] {
  const groups: Record<SeatState | 'notAgents', Seat[]> = {
    blocked: [],
    running: [],
    ended: [],
    unknown: [],
    notAgents: [],
  };
  for (const seat of activeSeats(roster))
    groups[seat.type === 'agent' ? (stateOfSeat(states, seat)?.state ?? 'unknown') : 'notAgents'].push(seat);
  return Object.values(groups).flat();
}

export function boardOf(store: Store, states: States, limit: number): Omit<Board, 'stale'> {
  const describe = seatDescriber(store, states);
  const roster = readRoster(store.index);
  const everyone = seatsInOrder(roster, states);
  const seats = everyone.slice(0, limit || undefined).map((seat) => {
    const name = showSeat(roster, seat.id);
    return { seat: name, ...describe(seat), machine: machineOf(name), type: seat.type, role: seat.role ?? null };
  });
  const unclosed = unclosedTasks(store.index, limit);
  const tasks = unclosed.messages.map((message) => {
    const { id, subject, date } = message;
    const { state = 'open', holder = null } = taskStateOf(store, message, states) ?? {};
    return { id, subject, state, holder, from: senderOf(roster, message), pool: showPool(store, message), date };
  });
  const reservations = allReservations(store).sort((a, b) => (a.until ?? 0) - (b.until ?? 0));
  const debts = owedAnswers(
    store.index,
    readersThatOwe(store.index).filter((reader) => canStillAnswer(store, reader)),
    limit,
  );
  const owed = debts.rows.flatMap(({ id, reader }) => {
    const message = getMessage(store.index, id);
    if (!message) return [];
    const { subject, date } = message;
    return { id, from: senderOf(roster, message), by: recipientName(store, message, reader), subject, date };
  });
  return {
    seats,
    tasks,
    reservations: reservations.slice(0, limit || undefined).map((hold) => reservationView(store, hold)),
    owed,
    total: { seats: everyone.length, tasks: unclosed.total, reservations: reservations.length, owed: debts.total },
    ...partialMark(store),
  };
}

async function board(context: Context, { limit = DEFAULT_LIMIT }: { limit?: number }): Promise<Board> {
  const { store } = context;
  const stale = await fetchBeforeRead(context);
  if (!context.offline) noteDialogs(store);
  const states = readStates(store);
  return { ...store.index.snapshot(() => boardOf(store, states, limit)), stale };
}

export const BOARD = operation({
  describe: 'Show who is doing what on every machine: seats, tasks that are not closed, reservations and answers owed.',
  input: {
    limit: wholeNumber('How many rows of each; 0 for all. The default is 50, or what fits a terminal'),
    ...AS,
    ...OFFLINE,
  },
  readOnly: true,
  run: board,
});
