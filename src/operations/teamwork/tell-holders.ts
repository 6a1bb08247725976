// When a hold changes without its holder acting, the holder's own clone sends it a notice as ordinary mail. Notices
// name no command, since the reader may have only the MCP tools. Each has a key, so it is sent only once.
import { beats, type Hold, showThing, taskIdOf } from '../../mail/holds.ts';
import { machineOf, type Reader, splitReader } from '../../mail/names.ts';
import { labelOf, seatsOfPerson } from '../../mail/roster.ts';
import { canHold } from '../../mail/tasks.ts';
import { clip, oneLine } from '../../mail/text.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { getMeta } from '../../store/index/meta.ts';
import { hasRecord } from '../../store/index/read-files.ts';
import {
  getHold,
  type HoldsCursor,
  holdNewsSince,
  holdsCursor,
  holdsOfRecord,
  holdsOnTask,
  isInForce,
  isStanding,
  type StoredEnding,
  standingReservations,
} from '../../store/index/read-holds.ts';
import { cancellationsOf, findByKey, getMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getTask } from '../../store/index/read-tasks.ts';
import { hint } from '../../store/local/notes.ts';
import { occupantOf } from '../../store/local/occupants.ts';
import { readersWhoSaw } from '../../store/local/seen.ts';
import { abandonedNotes, isUndecided } from '../../store/local/untold-holds.ts';
import type { Store } from '../../store/store.ts';
import { schedulePush } from '../../sync/pace.ts';
import { writeRelease } from './end-holds.ts';
import { describeReservations, winnerOver } from './reservations.ts';
import { showHolder } from './task-view.ts';

/** How long to keep checking whether an interrupted push reached the remote. A heal can still restore it. */
const MAY_LAND_FOR_MS = 24 * 60 * 60_000;
const LAPSE_WARNING_MS = 10 * 60_000;

export interface Notice {
  to: Reader;
  key: string;
  subject: string;
  body: string;
  /** The task that it is about. */
  replyTo?: string;
  /** Sends it with high salience, which rings a busy agent too. */
  urgent?: boolean;
  /** A losing hold to release. Otherwise it would take effect when the winner's ends. */
  lost?: Hold;
}

const checkedUpTo = hint<{ epoch?: string; machine?: string; cursor: HoldsCursor }>('holds-told');

export function nameOf(store: Store, hold: Hold): string {
  const id = taskIdOf(hold.thing);
  const task = id && getMessage(store.index, id);
  return id ? `the task ${id}${task ? ` (${oneLine(task.subject, 80)})` : ''}` : showThing(hold.thing);
}

function lossNotice(store: Store, hold: Hold, winner: Reader): Notice {
  const replyTo = taskIdOf(hold.thing);
  const rest = replyTo
    ? 'An answer from you would be delivered, but would close nothing.'
    : 'Ask before you edit it further.';
  return {
    to: hold.holder,
    key: `lost ${hold.id}`,
    subject: `You no longer hold ${nameOf(store, hold)}`,
    body: `${showHolder(store, winner)} has it. Stop, and tell them what you have done so far. ${rest}`,
    replyTo,
    urgent: true,
    lost: hold,
  };
}

/** Notices for the holds that lose a conflict with this new one, or for this one if it loses. */
function conflictNotices(store: Store, hold: Hold): Notice[] {
  const id = taskIdOf(hold.thing);
  if (id) {
    const { hold: won, holder } = getTask(store.index, id) ?? {};
    const losers = holdsOnTask(store.index, id, 'standing').filter(
      (other) => holder && other.id !== won && other.holder !== holder,
    );
    return losers.map((loser) => lossNotice(store, loser, holder ?? ''));
  }
  return standingReservations(store.index, Date.now(), hold.thing).flatMap((other) => {
    const mayLose = machineOf(other.holder) === store.machine && (other.id === hold.id || beats(hold, other));
    const winner = mayLose && isInForce(store.index, other) && winnerOver(store, other);
    return winner ? lossNotice(store, other, winner.holder) : [];
  });
}

/** Notices for a holder or reader that the cancellation left out, because its sender had not yet heard of them. */
function cancelNotices(store: Store, id: string): Notice[] {
  const task = getMessage(store.index, id);
  const { state, holder } = getTask(store.index, id) ?? {};
  if (!task || state !== 'cancelled') return [];
  const told = cancellationsOf(store.index, task).flatMap(({ recipients }) => recipients);
  return [...new Set([holder ?? [], readersWhoSaw(store, id)].flat())]
    .filter((reader) => !told.includes(reader))
    .map((to) => ({
      to,
      key: `cancelled ${id} ${to}`,
      subject: `Cancelled: ${task.subject}`,
      body: 'Its sender has cancelled this task. Stop work on it: no answer is owed.',
      replyTo: id,
      urgent: to === holder,
    }));
}

function noticesOfEnding(store: Store, { target, how, seat }: StoredEnding): Notice[] {
  if (how === 'cancelled') return cancelNotices(store, target);
  const hold = getHold(store.index, target);
  if (!hold) return [];
  const id = taskIdOf(hold.thing);
  const successor = id
    ? holdsOnTask(store.index, id, 'all').findLast(
        (other) => other.id !== target && splitReader(other.holder).seat === seat,
      )?.holder
    : seat;
  const wasStillOurs = id
    ? !seatsOfPerson(readRoster(store.index), hold.holder).includes(successor ?? '')
    : seat !== splitReader(hold.holder).seat && isInForce(store.index, hold);
  return wasStillOurs ? [{ ...lossNotice(store, hold, successor ?? seat), lost: undefined }] : [];
}

function winNotices(store: Store, hash: string): Notice[] {
  const holds = holdsOfRecord(store.index, hash).filter(({ id }) => isStanding(store.index, id));
  const [first] = holds;
  const id = first && taskIdOf(first.thing);
  if (
    !first ||
    !(id
      ? getTask(store.index, id)?.state === 'held' && getTask(store.index, id)?.hold === first.id
      : isInForce(store.index, first))
  )
    return [];
  const wayOut = id
    ? `Take ${id} again to read it, or release it to give it back.`
    : `${describeReservations(store, holds)} Release it if you do not need it.`;
  const subject = `You hold ${holds.map((hold) => nameOf(store, hold)).join(', ')}`;
  return [
    {
      to: first.holder,
      key: `won ${hash}`,
      subject,
      body: `The call that asked for it may have ended before it could say so. ${wayOut}`,
      replyTo: id,
    },
  ];
}

export async function sendNotices(store: Store, notices: Notice[]): Promise<void> {
  const isDue = ({ to, key }: Notice): boolean =>
    machineOf(to) === store.machine &&
    canHold(readRoster(store.index), to) &&
    findByKey(store.index, splitReader(to).seat, key).length === 0;
  if (!notices.some(isDue)) return;
  await append(store, (write) => {
    for (const notice of notices) {
      const { to, key, subject, body, replyTo, urgent, lost } = notice;
      const seat = readRoster(store.index).seats.get(splitReader(to).seat);
      if (!seat || !isDue(notice)) continue;
      const [from, salience] = [labelOf(seat), urgent ? ('high' as const) : undefined];
      write({
        kind: 'message',
        from,
        to: [from],
        subject: clip(subject, 300),
        date: nextDate(),
        reply: 'none',
        salience,
        key,
        notice: true,
        replyTo,
        recipients: [to],
        body,
      });
      if (lost) writeRelease(store, write, seat, [lost], 'An earlier hold has won.');
    }
  });
  schedulePush(store, false);
}

/**
 * Notifies this machine's seats of holds that they lost, or won without being told. Reads only what is new since its
 * last run.
 */
export async function tellHolders(store: Store): Promise<void> {
  const { index, machine = '' } = store;
  const now = { epoch: getMeta(index, 'epoch'), machine, cursor: holdsCursor(index) };
  const abandoned = abandonedNotes(store);
  if (now.cursor.join() === '0,0' && abandoned.length === 0) return;
  const last = checkedUpTo.get(store);
  const from: HoldsCursor = last && last.epoch === now.epoch && last.machine === machine ? last.cursor : [0, 0];
  if (from.join() === now.cursor.join() && abandoned.length === 0) return;

  const { holds, endings } = holdNewsSince(index, from, machine);
  const settled = abandoned.filter(
    ([, { hashes, onto, at }]) =>
      (Math.abs(Date.now() - at) > MAY_LAND_FOR_MS && !isUndecided(store, onto)) ||
      hashes.some((hash) => hasRecord(index, hash)),
  );
  await sendNotices(store, [
    ...holds.flatMap((hold) => conflictNotices(store, hold)),
    ...endings.flatMap((ending) => noticesOfEnding(store, ending)),
    ...settled.flatMap(([, { hashes }]) => hashes.flatMap((hash) => winNotices(store, hash))),
  ]);
  for (const [note] of settled) note.set(store, undefined);
  checkedUpTo.set(store, now);
}

/** Warns each live agent of this clone, once, that its reservation is about to expire. */
export function warnOfLapses(store: Store): Promise<void> {
  const isNearItsEnd = ({ date, until = 0 }: Hold): boolean =>
    until - Date.now() < Math.min(LAPSE_WARNING_MS, (until - Date.parse(date)) / 3);
  const lapsing = standingReservations(store.index, Date.now(), undefined, Date.now() + LAPSE_WARNING_MS).filter(
    (hold) => isNearItsEnd(hold) && isInForce(store.index, hold) && occupantOf(store, hold.holder),
  );
  const recordOf = ({ id }: Hold): string => id.replace(/\..*/, '');
  const notices = [...new Set(lapsing.map(recordOf))].map((hash): Notice => {
    const holds = lapsing.filter((hold) => recordOf(hold) === hash);
    return {
      to: holds[0]?.holder ?? '',
      key: `lapsing ${hash}`,
      subject: `Your reservation of ${holds.map(({ thing }) => showThing(thing)).join(', ')} is about to lapse`,
      body: `${describeReservations(store, holds)} Reserve it again to keep it, or let it go.`,
      urgent: true,
    };
  });
  return sendNotices(store, notices);
}
