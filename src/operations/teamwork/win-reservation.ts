import { clash, type Hold, isSameHolder, isSameRepository, type Thing, thingKey } from '../../mail/holds.ts';
import { LIMITS } from '../../mail/limits.ts';
import { isoTime } from '../../mail/text.ts';
import { isInForce, recentReservations } from '../../store/index/read-holds.ts';
import type { Store } from '../../store/store.ts';
import { isAbandoned, isUnconfirmed, reservedError, rivalsOf } from './reservations.ts';
import type { Wanted } from './win-hold.ts';

/** What one call of `reserve` asks for. */
export interface Request extends Pick<Hold, 'holder' | 'repository' | 'during' | 'reason'> {
  things: Thing[];
  until: number;
}

/** Returns a test for the holder's own earlier reservations that this request renews. */
export function isRenewedBy({ holder, repository, things }: Request): (hold: Hold) => boolean {
  const keys = new Set(things.map(thingKey));
  return (hold) =>
    isSameHolder(hold.holder, holder) &&
    keys.has(thingKey(hold.thing)) &&
    isSameRepository(hold.repository, hold.thing.startsWith('path:') ? repository : hold.repository);
}

/** Throws if another holder has reserved any of the request's paths or resources. `over` ignores holders that have gone. */
export function requireFree(
  store: Store,
  { holder, repository, things }: Request,
  { onBranchOnly = false, over = false } = {},
): void {
  const rivals = things.flatMap((thing) => rivalsOf(store, holder, { thing, repository }));
  const counted = rivals.filter(
    (hold) => !(onBranchOnly && isUnconfirmed(hold)) && !(over && isAbandoned(store, hold)),
  );
  if (counted.length > 0) throw reservedError(store, counted);
}

/**
 * Builds the hold record, after `requireFree` has passed. `follows` ends the reservations that it renews or takes over,
 * and two kinds that could still beat it: an expired one, which a clone with a slow clock would count, and an older one
 * that lost to a third.
 */
export function recordFor(store: Store, request: Request): Wanted {
  const { things, repository, until } = request;
  const isRenewed = isRenewedBy(request);
  const nearby = things.flatMap((thing) =>
    recentReservations(store.index, thing).filter((hold) => clash(hold, { thing, repository })),
  );
  const renewed = nearby.filter(isRenewed);
  const inTheWay = nearby.filter((hold) => !isInForce(store.index, hold) || !isSameHolder(hold.holder, request.holder));
  const earlier = renewed.find((hold) => isInForce(store.index, hold));
  return {
    things,
    until: isoTime(until),
    reason: request.reason ?? earlier?.reason,
    during: request.during ?? earlier?.during,
    repository: repository || undefined,
    follows: [...new Set([...renewed, ...inTheWay].map(({ id }) => id))].slice(0, LIMITS.holdsEnded),
  };
}
