// Queries over reservations: those on the branch, and unconfirmed ones that this clone made offline.

import { MailboxError } from '../../mail/errors.ts';
import {
  beats,
  clash,
  type Hold,
  isSameHolder,
  isSameRepository,
  showThing,
  splitThing,
  type Thing,
  winners,
} from '../../mail/holds.ts';
import { type Reader, splitReader } from '../../mail/names.ts';
import { covers } from '../../mail/path-patterns.ts';
import { someNames } from '../../mail/some-names.ts';
import { isoTime, oneLine } from '../../mail/text.ts';
import { isInForce, standingReservations } from '../../store/index/read-holds.ts';
import { unconfirmedHolds } from '../../store/local/unconfirmed.ts';
import type { Store } from '../../store/store.ts';
import { codeRepositoryOf } from '../../sync/code-repository.ts';
import { isStalled, showHolder } from './task-view.ts';

const MAX_NAMED = 5;

export interface ReservationView {
  /** A path pattern or, if `resource` is set, a resource's name. */
  pattern: string;
  holder: string;
  until: string;
  reason: string | null;
  resource?: true;
  /** The repository that the paths are in, unless it is the one that hosts the mailbox. */
  repository?: string;
  /** Made offline, so only this clone's seats know of it. */
  unconfirmed?: true;
}

export const isUnconfirmed = ({ id }: Hold): boolean => id === '';

export function reservationView(store: Store, hold: Hold): ReservationView {
  const isPath = hold.thing.startsWith('path:');
  return {
    pattern: showThing(hold.thing),
    holder: showHolder(store, hold.holder),
    until: isoTime(hold.until ?? 0),
    reason: hold.reason ?? null,
    resource: !isPath || undefined,
    repository: (isPath && hold.repository.replace(/@.*/, '')) || undefined,
    unconfirmed: isUnconfirmed(hold) || undefined,
  };
}

function inForce(store: Store): Hold[] {
  return standingReservations(store.index, Date.now()).filter((hold) => isInForce(store.index, hold));
}

function unconfirmedInForce(store: Store): Hold[] {
  return unconfirmedHolds(store).filter((hold) => isInForce(store.index, hold));
}

/** The reservation on the branch that conflicts with this one and beats it, if any. */
export function winnerOver(store: Store, hold: Hold): Hold | undefined {
  const near = standingReservations(store.index, Date.now(), hold.thing);
  return near.find((other) => beats(other, hold) && isInForce(store.index, other));
}

export function allReservations(store: Store): Hold[] {
  return [...winners(inForce(store)), ...unconfirmedInForce(store)];
}

/** Includes those that lost to another seat's, since they still have to be released. */
export function reservationsOf(store: Store, holder: Reader): Hold[] {
  const isOwn = (hold: Hold): boolean => hold.holder === holder || hold.holder.startsWith(`${holder}#`);
  return [...standingReservations(store.index, Date.now()), ...unconfirmedHolds(store)].filter(
    (hold) => isOwn(hold) && isInForce(store.index, hold),
  );
}

function heldByOthers(store: Store, caller: Reader | undefined, near: Thing, isHit: (hold: Hold) => boolean): Hold[] {
  const isRival = (hold: Hold): boolean => !(caller && isSameHolder(caller, hold.holder)) && isHit(hold);
  const standing = standingReservations(store.index, Date.now(), near).filter(isRival);
  return [...standing, ...unconfirmedHolds(store).filter(isRival)].filter(
    (hold) => isInForce(store.index, hold) && (isUnconfirmed(hold) || !winnerOver(store, hold)),
  );
}

/** Other holders' reservations that conflict with `wanted`. */
export function rivalsOf(store: Store, caller: Reader | undefined, wanted: Pick<Hold, 'thing' | 'repository'>): Hold[] {
  return heldByOthers(store, caller, wanted.thing, (hold) => clash(hold, wanted));
}

/** Other holders' reservations that cover `path`, which is a literal path relative to the repository root. */
export function reservationsCovering(store: Store, caller: Reader | undefined, path: string): Hold[] {
  const coversPath = ({ thing }: Hold): boolean => thing.startsWith('path:') && covers(splitThing(thing)[1], path);
  return heldByOthers(store, caller, `path:${path.normalize('NFC')}`, coversPath).filter(({ repository }) =>
    isSameRepository(repository, codeRepositoryOf(store)),
  );
}

/** Who holds what, why and until when. */
export function describeReservations(store: Store, holds: Hold[]): string {
  const views = [...new Map(holds.map((hold) => [`${hold.holder} ${hold.thing}`, hold])).values()].map((hold) =>
    reservationView(store, hold),
  );
  const named = views.map(
    ({ holder, pattern, until, reason }) =>
      `${holder} has reserved ${oneLine(pattern, 200)} until ${until.replace(/\.\d+/, '')}${reason ? ` (${JSON.stringify(oneLine(reason, 200))})` : ''}`,
  );
  return `${someNames(named, MAX_NAMED, '; ')}.`;
}

/** Whether its holder has ended or has long been silent, by the same rule as a stalled task. */
export function isAbandoned(store: Store, hold: Hold): boolean {
  return !isUnconfirmed(hold) && isStalled(store, { holder: hold.holder, hold: hold.id });
}

export function reservedError(store: Store, holds: Hold[]): MailboxError {
  const holders = [...new Set(holds.map(({ holder }) => showHolder(store, holder)))];
  const present = holds.find((hold) => !isAbandoned(store, hold));
  const wayOut = present
    ? `Work on something else, or ask with \`mailbox send --to ${showHolder(store, splitReader(present.holder).seat)} --body <text>\`.`
    : 'The holder has ended or has long been silent. To take its place, reserve with --over.';
  return new MailboxError('reserved', `${describeReservations(store, holds)} ${wayOut}`, holders);
}
