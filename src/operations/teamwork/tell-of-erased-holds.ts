import type { Hold } from '../../mail/holds.ts';
import { machineOf } from '../../mail/names.ts';
import { getHold } from '../../store/index/read-holds.ts';
import { getTask, unclosedTasks } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { allReservations, isUnconfirmed } from './reservations.ts';
import { type Notice, nameOf, sendNotices } from './tell-holders.ts';

function holdsOfMachine(store: Store): Hold[] {
  const tasks = unclosedTasks(store.index, 0).messages.flatMap(
    ({ id }) => getHold(store.index, getTask(store.index, id)?.hold ?? '') ?? [],
  );
  return [...tasks, ...allReservations(store)].filter(
    (hold) => machineOf(hold.holder) === store.machine && !isUnconfirmed(hold),
  );
}

/**
 * Runs `erase`, then notifies holders of the holds that it removed, and of those that it revived by removing their
 * release.
 */
export async function tellingHolders<T>(store: Store, erase: () => Promise<T>): Promise<T> {
  const before = holdsOfMachine(store);
  const result = await erase();
  const after = holdsOfMachine(store);
  const notices = (holds: Hold[], others: Hold[], opening: string, body: string): Notice[] =>
    holds
      .filter(({ holder, thing }) => !others.some((other) => other.holder === holder && other.thing === thing))
      .map((hold) => ({
        to: hold.holder,
        key: `erased ${hold.id} ${Date.now()}`,
        subject: `${opening} ${nameOf(store, hold)}`,
        body: `The remote has lost part of its history, and this clone has accepted that. ${body}`,
        urgent: true,
      }));
  await sendNotices(store, [
    ...notices(before, after, 'You no longer hold', 'Stop, or take or reserve it again.'),
    ...notices(after, before, 'You hold', 'The record that ended this hold is gone, so answer or release it again.'),
  ]);
  return result;
}
