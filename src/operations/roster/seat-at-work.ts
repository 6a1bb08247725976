import type { SeatState } from '../../mail/records.ts';
import type { Machine, Seat } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import { lastActivity, lastActivityOn } from '../../store/index/read-roster.ts';
import { heldTaskSubjects } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { shownRepository } from '../../sync/code-repository.ts';
import { expiryOf } from './expiring-seats.ts';
import { readStates, type States, stateOfSeat } from './seat-states.ts';

/** The fields that `board` and `seats` share. */
export interface SeatAtWork {
  state: SeatState;
  /** When that state began. */
  since: string | null;
  /** The text of `register --doing`, and the subjects of the tasks that it holds. */
  doing: string | null;
  branch: string | null;
  /** Set only when several repositories share the mailbox. */
  repository?: string;
  /** When its machine last wrote to the branch. Null for an agent in this clone, whose state is always current. */
  heardAt: string | null;
  /** When the seat will expire unless it is used. */
  expires?: string;
}

const MAX_TASKS_NAMED = 3;

const timeOrNull = (time: number | undefined): string | null => (time ? isoTime(time) : null);

/** Returns a function that describes a seat. The queries that all seats share run only once. */
export function seatDescriber(store: Store, states: States = readStates(store)): (seat: Seat) => SeatAtWork {
  const tasks = heldTaskSubjects(store.index);
  const heard = new Map<Machine, string | null>();
  return (seat) => {
    const { machine } = seat;
    if (!heard.has(machine)) heard.set(machine, timeOrNull(lastActivityOn(store.index, machine.fingerprint)));
    const agent = stateOfSeat(states, seat);
    const held = tasks[seat.id] ?? [];
    const more = held.length > MAX_TASKS_NAMED && `${held.length - MAX_TASKS_NAMED} more tasks`;
    const expires = expiryOf(store, seat);
    return {
      state: agent?.state ?? 'unknown',
      since: timeOrNull(agent?.since),
      doing: [seat.doing, ...held.slice(0, MAX_TASKS_NAMED), more].filter(Boolean).join('; ') || null,
      branch: agent?.codeBranch ?? lastActivity(store.index, seat.id).codeBranch ?? seat.codeBranch ?? null,
      repository: shownRepository(store, seat.repository),
      heardAt: agent?.boundAt === undefined ? (heard.get(machine) ?? null) : null,
      expires: expires === undefined ? undefined : isoTime(expires),
    };
  };
}
