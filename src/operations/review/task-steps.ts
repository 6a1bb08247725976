import type { Hold } from '../../mail/holds.ts';
import { splitReader } from '../../mail/names.ts';
import type { TaskStanding } from '../../mail/tasks.ts';
import { isoTime } from '../../mail/text.ts';
import { cancellationOf, endingOf, holdsOnTask, isStanding } from '../../store/index/read-holds.ts';
import { cancellationsOf, getMessage, type StoredMessage } from '../../store/index/read-messages.ts';
import { lastActivity } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { showHolder } from '../teamwork/task-view.ts';

/** One event in a task's history. */
export interface TaskStep {
  at: string;
  seat: string;
  /** `lost`: an earlier hold beat this one after a heal. `left`: the holder left the roster. */
  did: 'took' | 'took over' | 'lost' | 'released' | 'left' | 'finished' | 'refused' | 'cancelled';
  /** Why it was released. */
  reason?: string;
  /** The message that closed the task. */
  message?: string;
}

function stepsOfHolds(store: Store, holds: Hold[], standing: TaskStanding): TaskStep[] {
  const { index } = store;
  const steps: TaskStep[] = [];
  let isHeld = false;
  for (const { id, holder, date } of holds) {
    const [seat, seatId] = [showHolder(store, holder), splitReader(holder).seat];
    const isPassedOver = id !== standing.hold && isStanding(index, id);
    if (isPassedOver && standing.hold) {
      steps.push({ at: date, seat, did: 'lost' });
      continue;
    }
    steps.push({ at: date, seat, did: isHeld ? 'took over' : 'took' });
    const release = endingOf(index, id, 'released', seatId);
    if (release) steps.push({ at: release.at, seat, did: 'released', reason: release.reason ?? undefined });
    else if (isPassedOver)
      steps.push({ at: isoTime(lastActivity(index, seatId).at ?? Date.parse(date)), seat, did: 'left' });
    isHeld = !release && !isPassedOver;
  }
  return steps;
}

function closingStep(store: Store, task: StoredMessage, { state, holder = '', answer }: TaskStanding): TaskStep[] {
  if (state === 'cancelled') {
    const [at = task.date, message] = [cancellationOf(store.index, task), cancellationsOf(store.index, task)[0]?.id];
    return [{ at, seat: showHolder(store, task.sender ?? ''), did: 'cancelled', message }];
  }
  const at = answer && getMessage(store.index, answer)?.date;
  const did = state === 'done' ? 'finished' : 'refused';
  return at ? [{ at, seat: showHolder(store, holder), did, message: answer }] : [];
}

/** Who took, released and closed a task, in order. Undefined if the message is not a task. */
export function taskSteps(store: Store, task: StoredMessage): TaskStep[] | undefined {
  const standing = task.task && getTask(store.index, task.id);
  if (!standing) return undefined;
  return [
    ...stepsOfHolds(store, holdsOnTask(store.index, task.id, 'all'), standing),
    ...closingStep(store, task, standing),
  ];
}
