import type { Hold } from '../../mail/holds.ts';
import { LIMITS } from '../../mail/limits.ts';
import type { Reader } from '../../mail/names.ts';
import { labelOf, type Seat } from '../../mail/roster.ts';
import { nextDate, type Write } from '../../store/branch/append.ts';
import { holdsOnTask } from '../../store/index/read-holds.ts';
import { tasksHeldBy } from '../../store/index/read-tasks.ts';
import { changeUnconfirmed } from '../../store/local/unconfirmed.ts';
import type { Store } from '../../store/store.ts';
import { isUnconfirmed, reservationsOf } from './reservations.ts';

/** A release cannot conflict with another record, so it is queued like mail. */
export function writeRelease(store: Store, write: Write, seat: Seat, holds: Hold[], reason?: string): void {
  const unconfirmed = holds.filter(isUnconfirmed);
  const isGone = ({ holder, thing }: Hold): boolean =>
    unconfirmed.some((hold) => hold.holder === holder && hold.thing === thing);
  if (unconfirmed.length > 0) changeUnconfirmed(store, (all) => all.filter((hold) => !isGone(hold)));
  const ids = [...new Set(holds.flatMap((hold) => (isUnconfirmed(hold) ? [] : hold.id)))];
  for (let at = 0; at < ids.length; at += LIMITS.holdsEnded)
    write({
      kind: 'release',
      from: labelOf(seat),
      date: nextDate(),
      holds: ids.slice(at, at + LIMITS.holdsEnded),
      reason,
    });
}

/** All of the holder's holds on the task. A heal can leave two, and releasing only one would leave the task held. */
export function standingHoldsOf(store: Store, task: string, holder: Reader): Hold[] {
  return holdsOnTask(store.index, task, 'standing').filter((hold) => hold.holder === holder);
}

/** Releases the reader's tasks and reservations, when its seat retires or its track is released. */
export function releaseEverything(store: Store, write: Write, seat: Seat, reader: Reader, reason: string): void {
  const tasks = tasksHeldBy(store.index, seat.id).flatMap(({ id }) => standingHoldsOf(store, id, reader));
  writeRelease(store, write, seat, [...tasks, ...reservationsOf(store, reader)], reason);
}
