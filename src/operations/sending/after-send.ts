import { identityOf, type Reader, splitReader } from '../../mail/names.ts';
import { activeSeats, seatsOfPerson, showSeat } from '../../mail/roster.ts';
import type { TaskState } from '../../mail/tasks.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { isLocalSeat } from '../../store/local/local-seats.ts';
import type { WakeState } from '../../store/local/ring-states.ts';
import type { Store } from '../../store/store.ts';
import { ringReaders } from '../../wake/doorbell.ts';
import { ringableReaders, wakeStateOf } from '../../wake/wake-state.ts';
import type { Context } from '../call/context.ts';
import { mayRepeatOlderMail, sayIfPartial } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { bestEffort } from '../call/system-errors.ts';
import { courierIsAllowed } from '../clone/courier-control.ts';
import { summarise } from '../reading/message-view.ts';
import { canStillAnswer, recipientName, whyItLeft } from '../reading/recipient-state.ts';
import { waitedOn, warnOfAbsent } from '../roster/absent-recipients.ts';
import { isLateAnswer, taskViewOf } from '../teamwork/task-view.ts';

/** The result of a send: the committed message, its sync state, and each recipient's wake state. */
export interface Sent extends Published {
  id: string;
  thread: string;
  to: string[];
  subject: string;
  wake: { seat: string; state: WakeState; reason?: string }[];
  rung: boolean;
  /** The state of the task that was sent or answered. */
  task?: TaskState;
  /** This answers a task that the caller no longer held, so the task is unchanged. */
  late?: true;
  spawned?: boolean;
  /** An earlier send with the same key created this message, and nothing new was written. */
  repeated?: boolean;
}

/** Expands each recipient to all the seats of the same person. */
function readersOf(store: Store, { recipients }: StoredMessage): Reader[] {
  const roster = readRoster(store.index);
  return recipients.flatMap((reader) => seatsOfPerson(roster, reader));
}

async function ringRecipients({ store, warn }: Context, message: StoredMessage): Promise<string[]> {
  const { nudge, task } = message;
  const recipients = readersOf(store, message);
  const readers = ringableReaders(store).filter(
    (reader) => recipients.includes(reader) || recipients.includes(splitReader(reader).seat),
  );
  if (nudge === false || readers.length === 0) return [];
  return ringReaders(store, readers, { hurried: courierIsAllowed(store), offersTasks: Boolean(task), warn });
}

/** The push also fetches, which may reveal that a recipient had already left. */
function warnOfThoseWhoLeft({ store, warn }: Context, message: StoredMessage): void {
  const roster = readRoster(store.index);
  for (const reader of message.recipients.filter((recipient) => !canStillAnswer(store, recipient))) {
    const namesakes = activeSeats(roster).filter(
      ({ id, identity }) => identity === identityOf(reader) && id !== splitReader(reader).seat,
    );
    const wayOut =
      namesakes.length > 0
        ? ` Send it again to ${namesakes.map(({ id }) => showSeat(roster, id)).join(' or ')}, if that is who you meant.`
        : '';
    warn(`${recipientName(store, message, reader)} will not read it: ${whyItLeft(store, reader)}.${wayOut}`);
  }
}

function taskOutcome(context: Context, message: StoredMessage): Pick<Sent, 'task' | 'late'> | undefined {
  const { store, warn } = context;
  if (message.task && mayRepeatOlderMail(store, message)) {
    // The task may have been taken or closed in the history that is missing, so "open" could be wrong.
    sayIfPartial(context);
    return undefined;
  }
  const subject = message.hold ? getMessage(store.index, message.replyTo ?? '') : message;
  const { state, holder } = (subject && taskViewOf(store, subject)) ?? {};
  if (!isLateAnswer(store, message)) return state && { task: state };
  warn(
    `It is delivered, but closes nothing: the task is ${state}${holder && state !== 'cancelled' ? `, by ${holder}` : ''}.`,
  );
  return { task: state, late: true };
}

/**
 * Rings the recipients of a committed message, and pushes it. Failures become warnings, or the caller would send again.
 */
export async function ringAndPush(
  context: Context,
  message: StoredMessage,
  { repeated = false, urgent = false } = {},
): Promise<Sent> {
  const { store } = context;
  const { id, thread, to, subject } = summarise(store, message);
  const hasRemoteReader = await bestEffort(context, 'Finding local seats', () =>
    readersOf(store, message).some((reader) => !isLocalSeat(store, splitReader(reader).seat)),
  );
  const [spawnedFor = [], published] = await Promise.all([
    bestEffort(context, 'It is committed, but ringing', () => ringRecipients(context, message)),
    pushAfterWrite(context, {
      urgent:
        urgent ||
        (!message.here && (hasRemoteReader !== false || message.recipients.length === 0 || Boolean(message.task))),
      id,
    }),
  ]);
  await bestEffort(context, 'Checking its recipients', () => {
    warnOfThoseWhoLeft(context, message);
    warnOfAbsent(context, waitedOn(store, message, message.recipients));
  });
  const wake = await bestEffort(context, 'Reading wake states', () =>
    message.recipients.map((reader) => ({
      seat: recipientName(store, message, reader),
      ...(spawnedFor.includes(reader) ? { state: 'spawned' as const } : wakeStateOf(store, message, reader)),
    })),
  );
  const task = await bestEffort(context, 'Reading its task', () => taskOutcome(context, message));
  const rung = wake?.some(({ state }) => state === 'rung') ?? false;
  return {
    id,
    thread,
    to,
    subject,
    ...published,
    wake: wake ?? [],
    rung,
    ...task,
    spawned: spawnedFor.length > 0 || undefined,
    repeated: repeated || undefined,
  };
}
