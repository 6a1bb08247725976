import { isSameHolder } from '../../mail/holds.ts';
import { seatsOfPerson } from '../../mail/roster.ts';
import { holdsOnTask } from '../../store/index/read-holds.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import type { Caller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { takeTask } from './take.ts';
import type { Acquirer } from './win-hold.ts';

/**
 * Returns the id of the hold to put on a `done` or `refused` answer to a task. An open task is taken first, as is one
 * that the same person holds on another machine. A former holder gets its old hold, so its answer is late and
 * does not close the task.
 */
export async function holdForClosing(
  context: Context,
  caller: Caller,
  acquirer: Acquirer,
  task: StoredMessage,
): Promise<string | undefined> {
  const { index } = context.store;
  const { state, hold, holder = '' } = getTask(index, task.id) ?? {};
  if (hold && isSameHolder(holder, caller.reader)) return hold;
  const former = holdsOnTask(index, task.id, 'all').findLast((past) => isSameHolder(past.holder, caller.reader));
  const isOwn = state === 'held' && seatsOfPerson(readRoster(index), caller.seat.id).includes(holder);
  if (former && state !== 'open' && !isOwn) return former.id;
  await takeTask(context, caller, acquirer, task, 'samePerson');
  return getTask(index, task.id)?.hold;
}
