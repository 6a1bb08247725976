// The page's board: the data of `board`, with the tasks in columns and recently closed ones added.
import type { TaskState } from '../../mail/tasks.ts';
import { getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { tasksClosedSince, tasksInState } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { senderOf } from '../../wake/notice.ts';
import type { Context } from '../call/context.ts';
import { readStates, type States } from '../roster/seat-states.ts';
import { type Board, boardOf } from '../teamwork/board.ts';
import { isStalled, type TaskView, taskViewOf } from '../teamwork/task-view.ts';
import { ownerWhoSent } from './owners.ts';
import { taskSteps } from './task-steps.ts';

const CLOSED_WITHIN_MS = 7 * 24 * 60 * 60_000;
/** Only this many of the latest messages are searched for closed tasks, to bound the cost. */
const MAX_LOOKED_AT = 5000;

export interface TaskCard extends TaskView {
  id: string;
  thread: string;
  subject: string;
  from: string;
  urgent: boolean;
  /** When it was posted, or last taken, released or closed. */
  since: string;
  /** The owner of this machine that posted it, and so may cancel it. */
  sentBy?: string;
}

export type Column = Exclude<TaskState, 'done' | 'refused' | 'cancelled'> | 'closed';

export interface TeamBoard extends Omit<Board, 'tasks' | 'stale'> {
  columns: Record<Column, { cards: TaskCard[]; total: number }>;
}

function cardOf(store: Store, id: string, states: States): TaskCard | [] {
  const task = getMessage(store.index, id);
  const view = task && taskViewOf(store, task, states);
  if (!view) return [];
  return {
    ...view,
    id,
    thread: task.thread,
    subject: task.subject,
    from: senderOf(readRoster(store.index), task),
    urgent: task.salience === 'high',
    since: taskSteps(store, task)?.at(-1)?.at ?? task.date,
    sentBy: ownerWhoSent(store, task),
  };
}

function columnsOf(store: Store, states: States, limit: number): TeamBoard['columns'] {
  const column = (ids: string[]): TeamBoard['columns'][Column] => ({
    cards: ids.slice(0, limit).flatMap((id) => cardOf(store, id, states)),
    total: ids.length,
  });
  const taken = tasksInState(store.index, 'held');
  const stalled = new Set(taken.filter((task) => isStalled(store, task, states)));
  const idsOf = (tasks: { id: string }[]): string[] => tasks.map(({ id }) => id);
  return {
    open: column(idsOf(tasksInState(store.index, 'open'))),
    held: column(idsOf(taken.filter((task) => !stalled.has(task)))),
    stalled: column(idsOf([...stalled])),
    closed: column(tasksClosedSince(store.index, Date.now() - CLOSED_WITHIN_MS, MAX_LOOKED_AT)),
  };
}

export function teamBoard({ store }: Context, limit: number): TeamBoard {
  const states = readStates(store);
  // Read in one snapshot, so that a task that changes meanwhile appears in exactly one column.
  return store.index.snapshot(() => {
    const { tasks: _, ...board } = boardOf(store, states, limit);
    return { ...board, columns: columnsOf(store, states, limit) };
  });
}
