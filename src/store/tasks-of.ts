import { isSameHolder } from '../mail/holds.ts';
import type { Reader } from '../mail/names.ts';
import { splitReader } from '../mail/names.ts';
import type { Seat } from '../mail/roster.ts';
import { poolEntriesFor } from '../mail/tasks.ts';
import type { StoredMessage } from './index/read-messages.ts';
import { readRoster } from './index/read-roster.ts';
import type { OpenTask } from './index/read-tasks.ts';
import { getTask, openTaskIds, tasksHeldBy } from './index/read-tasks.ts';
import { cloneId } from './local/clone-id.ts';
import type { Store } from './store.ts';

/** The open tasks that a seat or track may take in this clone, in the order in which `take` would. */
export function openTasksFor(store: Store, { seat, reader }: { seat: Seat; reader: Reader }): OpenTask[] {
  return openTaskIds(store.index, {
    seat: seat.id,
    ...poolEntriesFor(readRoster(store.index), seat, reader),
    clone: cloneId.get(store),
  });
}

/** The tasks that a track holds, or a seat with all its tracks. */
export function heldTasks({ index }: Store, reader: Reader): StoredMessage[] {
  const ofSeat = tasksHeldBy(index, splitReader(reader).seat);
  return ofSeat.filter(({ id }) => isSameHolder(getTask(index, id)?.holder ?? '', reader));
}
