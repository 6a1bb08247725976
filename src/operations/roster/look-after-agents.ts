import { splitReader } from '../../mail/names.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { allOccupants, isLive } from '../../store/local/occupants.ts';
import { heldTasks } from '../../store/tasks-of.ts';
import { noteDialogs } from '../../wake/dialogs.ts';
import type { Context } from '../call/context.ts';
import { channelsOf } from '../notifying/channels.ts';
import { reservationsOf } from '../teamwork/reservations.ts';
import { renewSeat } from './expiring-seats.ts';
import { publishStatesWhenDue } from './publish-states.ts';

/** Checking a pane for a dialog starts a process. Hooks report most dialogs at once, and `board` checks for itself. */
const DIALOGS_EVERY_MS = 60_000;
const DIALOGS_EVERY_MS_IF_NOTIFYING = 4000;

let lastLookAtPanes = 0;

/** An agent can work on a task for hours without writing. Renew its seat, or the task would be offered again. */
async function renewSeatsAtWork(context: Context): Promise<void> {
  const { store } = context;
  for (const occupant of allOccupants(store)) {
    const { reader = '' } = occupant;
    const seat = readRoster(store.index).seats.get(splitReader(reader).seat);
    if (
      seat?.lifetime &&
      isLive(occupant) &&
      heldTasks(store, reader).length + reservationsOf(store, reader).length > 0
    )
      await renewSeat(context, seat);
  }
}

/** Run by the courier: detects dialogs, renews busy seats, and publishes the states of this clone's agents. */
export async function lookAfterAgents(context: Context): Promise<void> {
  const { store } = context;
  const everyMs = channelsOf(store).length > 0 ? DIALOGS_EVERY_MS_IF_NOTIFYING : DIALOGS_EVERY_MS;
  if (Math.abs(Date.now() - lastLookAtPanes) > everyMs) {
    lastLookAtPanes = Date.now();
    noteDialogs(store);
  }
  await renewSeatsAtWork(context);
  await publishStatesWhenDue(store);
}
