import { MailboxError } from '../../mail/errors.ts';
import { operand, text, toggle } from '../../mail/fields.ts';
import { taskIdOf } from '../../mail/holds.ts';
import type { Input } from '../../mail/input.ts';
import { seatsOfPerson } from '../../mail/roster.ts';
import { someNames } from '../../mail/some-names.ts';
import { fitsPool, isClosed } from '../../mail/tasks.ts';
import { count } from '../../mail/text.ts';
import { holdsOfRecord, holdsOnTask } from '../../store/index/read-holds.ts';
import { getMessage, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask, tasksHeldBy } from '../../store/index/read-tasks.ts';
import { cloneId } from '../../store/local/clone-id.ts';
import { abandonedNotes } from '../../store/local/untold-holds.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { openTasksFor } from '../../store/tasks-of.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { pause } from '../../system/pause.ts';
import { type Caller, requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { refuseRetracted, requireMessage } from '../call/lookup.ts';
import { type Listener, OFFLINE, operation, READER } from '../call/operation.ts';
import { type MessageView, viewOf } from '../reading/message-view.ts';
import { declareTrack } from '../roster/roster-changes.ts';
import { WAIT_LIMITS, waitAcrossRuns } from '../waiting/across-runs.ts';
import { isStalled, showHolder, showPool } from './task-view.ts';
import { type Acquirer, acquireHolds, type Wanted } from './win-hold.ts';

export interface Taken extends MessageView {
  holder: string;
}

const INPUT = {
  id: operand(text('id', 'A task. The default is the oldest open one for this seat, high salience first')),
  wait: toggle('Wait until there is one'),
  over: toggle('Take a stalled task from its holder, who is told'),
  ...WAIT_LIMITS,
  ...READER,
  ...OFFLINE,
};

function wantedFor(store: Store, id: string): Wanted {
  return { things: [`task:${id}`], follows: holdsOnTask(store.index, id, 'unsucceeded').map((hold) => hold.id) };
}

function notReached({ message }: SyncFailure): MailboxError {
  return new MailboxError('remote', `Nothing was taken, since taking a task needs the remote. ${message}`);
}

/** Whose hold the caller may replace: a stalled holder's, or that of the same person on another machine. */
type Over = 'stalled' | 'samePerson';

/** The hold to write, or undefined if the caller already holds the task. Throws if the caller cannot take it. */
function decideOn(store: Store, caller: Caller, id: string, over?: Over): Wanted | undefined {
  const message = getMessage(store.index, id);
  const standing = getTask(store.index, id);
  if (!message || !standing) throw new MailboxError('not_found', `Task ${id} was retracted by its sender.`);
  const { state, holder } = standing;
  const by = holder ? [showHolder(store, holder)] : [];
  if (isClosed(state))
    throw new MailboxError(
      'taken',
      `Task ${id} is ${state}${state === 'cancelled' ? '' : `, by ${by}`}. \`mailbox take\` takes the next.`,
      by,
    );
  if (holder === caller.reader) return undefined;
  const hasStalled = holder !== undefined && isStalled(store, standing);
  const isSamePerson = seatsOfPerson(readRoster(store.index), caller.seat.id).includes(holder ?? '');
  if (holder && !(over === 'stalled' && hasStalled) && !(over === 'samePerson' && isSamePerson)) {
    const wayOut = hasStalled
      ? `It has stalled, so \`mailbox take ${id} --over\` would take it over.`
      : `${over === 'stalled' ? 'It has not stalled, so ask them to release it. ' : ''}\`mailbox take\` takes the next.`;
    throw new MailboxError('taken', `Task ${id} is held by ${by}. ${wayOut}`, by);
  }
  // Reread the seat: another clone may have changed its role or retired it.
  const seat = readRoster(store.index).seats.get(caller.seat.id);
  if (seat && fitsPool(readRoster(store.index), seat, caller.reader, message)) return wantedFor(store, id);
  const pool = someNames(showPool(store, message));
  throw new MailboxError('not_allowed', `Task ${id} is for ${pool}, which leaves out ${caller.seat.identity}.`);
}

/** Returns once the task is the caller's, and throws if it is not. */
export async function takeTask(
  { store }: Context,
  caller: Caller,
  acquirer: Acquirer,
  message: StoredMessage,
  over?: Over,
): Promise<string> {
  const { id, task, sender, here } = message;
  if (!task || !sender)
    throw new MailboxError('usage', `Message ${id} is not a task. \`mailbox claim ${id}\` reads it.`);
  if (here && here !== cloneId.get(store))
    throw new MailboxError('not_allowed', `Task ${id} is only for the seats of the clone that it was sent from.`);
  const { problem } = await acquirer.win(() => decideOn(store, caller, id, over), { here: Boolean(here) });
  if (problem) throw notReached(problem);
  // Check again: a heal during the push can bring back an earlier hold, which beats ours.
  if (decideOn(store, caller, id))
    throw new MailboxError('taken', `Another seat took the task ${id} at the same time. Try again.`);
  return id;
}

const taskOf = (store: Store, hash: string): string[] =>
  holdsOfRecord(store.index, hash).flatMap(({ thing }) => taskIdOf(thing) ?? []);

/** A task that an earlier call won for this caller but never printed, for example because it was killed. */
function untoldTask(store: Store, { reader }: Caller): string | undefined {
  return abandonedNotes(store)
    .flatMap(([, { hashes }]) => hashes.flatMap((hash) => taskOf(store, hash)))
    .find((id) => getTask(store.index, id)?.state === 'held' && getTask(store.index, id)?.holder === reader);
}

/** Takes the next open task, or returns undefined. A `--here` task is taken even if the remote is unreachable. */
async function takeNext({ store }: Context, caller: Caller, acquirer: Acquirer): Promise<string | undefined> {
  const next = (here: boolean): Wanted | undefined => {
    const task = untoldTask(store, caller)
      ? undefined
      : openTasksFor(store, caller).find((open) => Boolean(open.here) === here);
    return task && wantedFor(store, task.id);
  };
  const hereFirst = Boolean(openTasksFor(store, caller)[0]?.here);
  let unreached: SyncFailure | undefined;
  for (const here of [hereFirst, !hereFirst]) {
    const { won, problem } = await acquirer.win(() => next(here), { here });
    const id = won ? taskOf(store, won)[0] : problem ? undefined : untoldTask(store, caller);
    if (id) return id;
    unreached ??= problem;
  }
  if (unreached) throw notReached(unreached);
  return undefined;
}

function forgetUntold(store: Store, id: string): void {
  for (const [note, { hashes }] of abandonedNotes(store))
    if (hashes.some((hash) => taskOf(store, hash).includes(id))) note.set(store, undefined);
}

async function take(
  context: Context,
  { id, wait, over, ...limits }: Input<typeof INPUT>,
  listener: Listener<Taken>,
): Promise<Taken | undefined> {
  const { store } = context;
  if (over && id === undefined)
    throw new MailboxError('usage', '--over needs the id of a stalled task. `mailbox board` shows them.');
  if (wait && id !== undefined) throw new MailboxError('usage', '--wait waits for any task, so it takes no id.');
  const caller = await requireCaller(context, { mayDeclareTrack: true });
  requireWritable(store);
  await declareTrack(store, caller);

  const attempt = (hasWaited = false): Promise<Taken | undefined> =>
    acquireHolds(context, caller, async (acquirer) => {
      const won =
        id === undefined
          ? await takeNext(context, caller, acquirer)
          : await takeTask(context, caller, acquirer, await requireMessage(context, id), over ? 'stalled' : undefined);
      const message = won && getMessage(store.index, won);
      if (!message) return undefined;
      const taken = { ...viewOf(store, refuseRetracted(message)), holder: showHolder(store, caller.reader) };
      context.signal?.throwIfAborted();
      listener.print?.(taken);
      if (!(hasWaited && listener.mayLeaveSilently)) acquirer.told();
      forgetUntold(store, taken.id);
      return taken;
    });

  const taken = wait
    ? await waitAcrossRuns(context, limits, {
        seat: caller.seat,
        name: `${caller.reader} take`,
        progress: () => 'No task is open for this seat.',
        // `waitAcrossRuns` does the fetching. An unreachable remote is only a warning here.
        check: async (hasWaited) =>
          openTasksFor(store, caller).length > 0 || untoldTask(store, caller)
            ? attempt(hasWaited).catch((error) =>
                error.code === 'remote' ? warnAndPause(context, error) : Promise.reject(error),
              )
            : undefined,
      })
    : await attempt();
  if (!taken && !wait)
    throw new MailboxError(
      'nothing_to_take',
      `No task is open for ${caller.seat.identity}. \`mailbox take --wait\` waits for one.`,
    );
  const others = tasksHeldBy(store.index, caller.seat.id).flatMap(({ id }) => (id === taken?.id ? [] : id));
  if (taken && others.length > 0)
    context.warn(`This seat holds ${count(others.length, 'other task')} too: ${someNames(others, 5)}.`);
  return taken;
}

async function warnAndPause({ warn }: Context, { message }: Error): Promise<undefined> {
  warn(message);
  await pause(1000);
  return undefined;
}

export const TAKE = operation({
  describe: 'Take a task and print it. Once it is printed it is yours, and no other seat can take it.',
  input: INPUT,
  waits: true,
  run: take,
});
