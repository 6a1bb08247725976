import { type Reader, splitReader } from '../../mail/names.ts';
import { labelOf } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { latestState } from '../../store/index/read-states.ts';
import { requireCloneId } from '../../store/local/clone-id.ts';
import { hint } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { heldTasks } from '../../store/tasks-of.ts';
import { timeToPublishStates, unlessAhead } from '../../sync/intervals.ts';
import { schedulePush } from '../../sync/pace.ts';
import { type AgentState, isAlive, localStates, noteEndings } from '../../wake/agent-states.ts';
import { counterAfter } from './roster-changes.ts';
import { type States, unpublishedStates } from './seat-states.ts';

const pace = hint<{ publishedAt?: number; changedAt?: number }>('states');

/** Commits a state record for each entry of `find()`. Returns whether there were any. */
export async function writeStates(store: Store, find: () => States): Promise<boolean> {
  if (find().size === 0) return false;
  const clone = requireCloneId(store);
  await append(store, (write) => {
    // Call `find` again: another process may have written them while we waited for the lock.
    for (const [reader, { state, since, codeBranch }] of find()) {
      const { seat: id, track } = splitReader(reader);
      const seat = readRoster(store.index).seats.get(id);
      const last = latestState(store.index, reader);
      if (!seat) continue;
      write({
        kind: 'state',
        from: labelOf(seat),
        date: nextDate(),
        counter: counterAfter(last?.counter ?? 0),
        track: track || undefined,
        state,
        since: isoTime(since),
        clone,
        codeBranch: codeBranch ?? last?.codeBranch,
      });
    }
  });
  pace.set(store, { publishedAt: Date.now() });
  return true;
}

/** Commits the state changes of this clone's agents. Call it just before a push, so that they share that push. */
export async function publishStates(store: Store): Promise<void> {
  noteEndings(store);
  if (store.config.remote) await writeStates(store, () => unpublishedStates(store));
}

/**
 * Whether a task's holder has just ended or resumed. That is urgent, since it decides whether `take --over` is allowed.
 */
function stallsOrResumesTask(store: Store, reader: Reader, seen: AgentState): boolean {
  const wasEnded = latestState(store.index, reader)?.state === 'ended';
  return wasEnded === isAlive(seen) && heldTasks(store, reader).length > 0;
}

/** Run by the courier: batches the state changes that no other push has carried, and schedules a push for them. */
export async function publishStatesWhenDue(store: Store): Promise<void> {
  noteEndings(store);
  const changes = store.config.remote ? [...unpublishedStates(store)] : [];
  const noted = pace.get(store);
  const changedAt = changes.length > 0 ? unlessAhead(noted?.changedAt, 0) || Date.now() : undefined;
  pace.set(store, noted || changedAt ? { ...noted, changedAt } : undefined);
  if (!changedAt) return;
  // It is also urgent when no agent is left: the courier is about to exit, and the machine may shut down.
  const isUrgent =
    changes.some(([reader, seen]) => stallsOrResumesTask(store, reader, seen)) ||
    ![...localStates(store).values()].some((seen) => seen && isAlive(seen));
  if (Date.now() < timeToPublishStates(changedAt, unlessAhead(noted?.publishedAt, 0), isUrgent)) return;
  await publishStates(store);
  schedulePush(store, true);
}
