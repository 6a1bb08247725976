// Who did what between two times, for a review of the day or the week.
import { showSeat } from '../../mail/roster.ts';
import { isClosed, type TaskState } from '../../mail/tasks.ts';
import { mailSentBetween } from '../../store/index/list-for-review.ts';
import { getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { tasksClosedSince, tasksInState } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../call/context.ts';
import { readStates, type States } from '../roster/seat-states.ts';
import { taskStateOf } from '../teamwork/task-view.ts';
import { type TaskStep, taskSteps } from './task-steps.ts';
import { withoutTrack } from './thread-pages.ts';

/** The span is divided into this many slices to count mail. For a week, each is an hour. */
const SLICES = 168;

/** A period during which one seat held one task. */
export interface Stint {
  task: Pick<TimelineTask, 'id' | 'thread' | 'subject'>;
  seat: string;
  from: string;
  /** Absent while the seat still holds it. */
  to?: string;
  /** How the period ended, or the task's state if it has not. */
  outcome: TaskStep['did'] | TaskState;
}

export interface TimelineTask {
  id: string;
  thread: string;
  subject: string;
  state: TaskState;
  posted: string;
  closed?: string;
  stints: Stint[];
}

export interface TimelineSeat {
  seat: string;
  sent: number;
  finished: number;
  /** For each slice in which it sent mail: the slice's position in the span, from 0 to 1, and the count. */
  mail: { place: number; count: number }[];
  stints: Stint[];
}

export interface Timeline {
  /** Most active first. */
  seats: TimelineSeat[];
  /** Tasks that someone held, oldest first, then those that nobody took. */
  tasks: TimelineTask[];
  total: { seats: number; tasks: number; messages: number; posted: number; finished: number };
}

interface Span {
  since: number;
  until: number;
}

const isWithin = ({ since, until }: Span, at = ''): boolean => Date.parse(at) >= since && Date.parse(at) < until;
const overlaps = ({ since, until }: Span, { from, to }: Stint): boolean =>
  Date.parse(from) < until && (!to || Date.parse(to) >= since);

function taskIn(store: Store, id: string, span: Span, states: States): TimelineTask | [] {
  const message = getMessage(store.index, id);
  if (!message || Date.parse(message.date) >= span.until) return [];
  const { state = 'open' } = taskStateOf(store, message, states) ?? {};
  const steps = taskSteps(store, message)?.filter(({ did }) => did !== 'lost') ?? [];
  const task = { id, thread: message.thread, subject: message.subject };
  const stints = steps
    .flatMap(({ did, seat, at }, place): Stint | [] => {
      const next = steps[place + 1];
      return did.startsWith('took') ? { task, seat, from: at, to: next?.at, outcome: next?.did ?? state } : [];
    })
    .filter((stint) => overlaps(span, stint));
  const closed = isClosed(state) ? steps.at(-1)?.at : undefined;
  const isInSpan = stints.length > 0 || isWithin(span, message.date) || isWithin(span, closed);
  return isInSpan ? { ...task, state, posted: message.date, closed, stints } : [];
}

function seatsIn(store: Store, span: Span, stints: Stint[]): TimelineSeat[] {
  const roster = readRoster(store.index);
  const seats = new Map<string, TimelineSeat>();
  const rowOf = (seat: string): TimelineSeat => {
    const row = seats.get(seat) ?? { seat, sent: 0, finished: 0, mail: [], stints: [] };
    seats.set(seat, row);
    return row;
  };
  for (const { sender, slice, count } of mailSentBetween(store.index, span.since, span.until, SLICES)) {
    const row = rowOf(showSeat(roster, sender));
    row.sent += count;
    row.mail.push({ place: slice / SLICES, count });
  }
  for (const stint of stints.toSorted((a, b) => a.from.localeCompare(b.from))) {
    const row = rowOf(withoutTrack(stint.seat));
    row.stints.push(stint);
    if (stint.outcome === 'finished' && isWithin(span, stint.to)) row.finished++;
  }
  return [...seats.values()].sort(
    (a, b) =>
      b.finished - a.finished || b.stints.length - a.stints.length || b.sent - a.sent || a.seat.localeCompare(b.seat),
  );
}

export function timeline({ store }: Context, span: Span, limit: number): Timeline {
  const { index } = store;
  const unclosed = [...tasksInState(index, 'held'), ...tasksInState(index, 'open')].map(({ id }) => id);
  const states = readStates(store);
  const tasks = [...tasksClosedSince(index, span.since), ...unclosed]
    .flatMap((id) => taskIn(store, id, span, states))
    .sort((a, b) => Number(b.stints.length > 0) - Number(a.stints.length > 0) || a.posted.localeCompare(b.posted));
  const seats = seatsIn(
    store,
    span,
    tasks.flatMap(({ stints }) => stints),
  );
  return {
    seats: seats.slice(0, limit),
    tasks: tasks.slice(0, limit),
    total: {
      seats: seats.length,
      tasks: tasks.length,
      messages: seats.reduce((sum, { sent }) => sum + sent, 0),
      posted: tasks.filter(({ posted }) => isWithin(span, posted)).length,
      finished: tasks.filter(({ state, closed }) => state === 'done' && isWithin(span, closed)).length,
    },
  };
}
