import { readerOf } from '../../mail/names.ts';
import { canHold } from '../../mail/tasks.ts';
import { oneLine } from '../../mail/text.ts';
import { getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { heldTasksWithoutNotice } from '../../store/index/read-tasks.ts';
import type { Store } from '../../store/store.ts';
import { readStates } from '../roster/seat-states.ts';
import { isStalled, showHolder } from './task-view.ts';
import { type Notice, sendNotices } from './tell-holders.ts';

const KEY = 'stalled ';

/** Notifies each sender on this machine, once per hold, that its task has stalled. */
export async function tellOfStalls(store: Store): Promise<void> {
  const held = heldTasksWithoutNotice(store.index, store.machine ?? '', KEY);
  if (held.length === 0) return;
  const states = readStates(store);
  const notices = held
    .filter((task) => isStalled(store, task, states))
    .flatMap(({ id, hold, holder = '' }): Notice | [] => {
      const { sender, track, subject = '' } = getMessage(store.index, id) ?? {};
      if (!sender) return [];
      // Keep the text the same in every clone, so that the key merges the notices from two clones of one machine.
      return {
        to: canHold(readRoster(store.index), readerOf(sender, track)) ? readerOf(sender, track) : sender,
        key: KEY + hold,
        subject: `Stalled: ${oneLine(subject, 200)}`,
        body: `${showHolder(store, holder)} holds this task, but its agent has ended or its machine has long been silent. It is not offered to others automatically. Have another worker take ${id} over, with take's option "over", or cancel it.`,
        replyTo: id,
      };
    });
  await sendNotices(store, notices);
}
