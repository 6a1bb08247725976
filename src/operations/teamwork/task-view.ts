import { machineOf, type Reader, splitReader } from '../../mail/names.ts';
import { showSeat } from '../../mail/roster.ts';
import type { TaskStanding, TaskState } from '../../mail/tasks.ts';
import { isGroup } from '../../mail/tasks.ts';
import { endingOf, getHold, holdsOnTask } from '../../store/index/read-holds.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { hasExpired, lastActivityOn, readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { isAlive } from '../../wake/agent-states.ts';
import { type States, stateOfReader } from '../roster/seat-states.ts';

const SILENT_AFTER_MS = 2 * 60 * 60_000;

export interface TaskView {
  state: TaskState;
  holder: string | null;
  /** Who may take it: seats, `role:<role>` and `all`. */
  pool: string[];
  /** For an open task: who last released it, and why. */
  released?: { by: string; reason: string | null };
}

/** Formats a holder as `machine/identity`, or `machine/identity#track`. */
export function showHolder(store: Store, holder: Reader): string {
  const { seat, track } = splitReader(holder);
  return showSeat(readRoster(store.index), seat) + (track ? `#${track}` : '');
}

/**
 * A held task is stalled if its holder's agent has ended, or if that agent is not in this clone and its machine has
 * written nothing for SILENT_AFTER_MS.
 */
export function isStalled(
  store: Store,
  { holder = '', hold = '' }: Pick<TaskStanding, 'holder' | 'hold'>,
  states?: States,
): boolean {
  const agent = stateOfReader(store, holder, states);
  // Ignore an agent that ended before the hold's date: something else took the task, such as a script.
  if (agent?.state === 'ended' && agent.since >= Date.parse(getHold(store.index, hold)?.date ?? '')) return true;
  if (agent && isAlive(agent) && agent.boundAt !== undefined) return false;
  return Date.now() - lastActivityOn(store.index, machineOf(holder)) > SILENT_AFTER_MS;
}

export function showPool(store: Store, { task = [] }: StoredMessage): string[] {
  return task.map((entry) => (isGroup(entry) ? entry : showHolder(store, entry)));
}

function lastRelease(store: Store, id: string): TaskView['released'] {
  const last = holdsOnTask(store.index, id, 'unsucceeded').at(-1);
  if (!last) return undefined;
  const { seat } = splitReader(last.holder);
  const ending =
    endingOf(store.index, last.id, 'released', seat) ??
    (hasExpired(store.index, seat) ? { reason: 'Its seat expired.' } : undefined);
  return ending && { by: showHolder(store, last.holder), reason: ending.reason ?? null };
}

/** Undefined if the message is not a task. */
export function taskStateOf(
  store: Store,
  { id, task }: StoredMessage,
  states?: States,
): Pick<TaskView, 'state' | 'holder'> | undefined {
  const standing = task && getTask(store.index, id);
  if (!standing) return undefined;
  const { state, holder } = standing;
  return {
    state: state === 'held' && isStalled(store, standing, states) ? 'stalled' : state,
    holder: holder ? showHolder(store, holder) : null,
  };
}

export function taskViewOf(store: Store, message: StoredMessage, states?: States): TaskView | undefined {
  const now = taskStateOf(store, message, states);
  const released = now?.state === 'open' ? lastRelease(store, message.id) : undefined;
  return now && { ...now, pool: showPool(store, message), released };
}

/**
 * Whether this is a `done` or `refused` answer from a seat that no longer held the task. It does not close the task.
 */
export function isLateAnswer(store: Store, { replyTo = '', resolution, hold, sender }: StoredMessage): boolean {
  const task = resolution && resolution !== 'partial' ? getTask(store.index, replyTo) : undefined;
  return task !== undefined && !(task.answer && task.hold === hold && splitReader(task.holder ?? '').seat === sender);
}
