// The one rule for what needs a person. `status` and the page both show it.

import { ownersOn } from '../../mail/roster.ts';
import { oneLine } from '../../mail/text.ts';
import { tasksThatAre } from '../../store/index/list-tasks.ts';
import { countWaiting, getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';
import { readStates } from '../roster/seat-states.ts';
import { isStalled, showHolder } from '../teamwork/task-view.ts';
import { type MailEvent, stuckHere } from '../waiting/events.ts';

/** A blocked agent, an attention item or a stalled task. */
export interface Stuck extends Omit<MailEvent, 'type'> {
  type: MailEvent['type'] | 'stalled';
  /** A stalled task's. */
  thread?: string;
}

export interface NeedsYou {
  total: number;
  /** How many messages wait for this machine's owners to ack or answer them. */
  ownerMail: number;
  stuck: Stuck[];
}

function stalledTasks(store: Store): Stuck[] {
  const states = readStates(store);
  return tasksThatAre(store.index, 'held').flatMap(({ id, holder, hold }) => {
    const task = holder && isStalled(store, { holder, hold }, states) && getMessage(store.index, id);
    if (!task) return [];
    const detail = `It has gone quiet while holding the task ${JSON.stringify(oneLine(task.subject, 200))}.`;
    return { type: 'stalled', at: task.date, seat: showHolder(store, holder), id, thread: task.thread, detail };
  });
}

/** It looks at every pane of this clone. */
export function needsYou(store: Store): NeedsYou {
  const owners = ownersOn(readRoster(store.index), store.machine);
  const ownerMail = owners.reduce((sum, { id }) => sum + countWaiting(store.index, id), 0);
  const stuck = [...stuckHere(store), ...stalledTasks(store)];
  return { total: ownerMail + stuck.length, ownerMail, stuck };
}
