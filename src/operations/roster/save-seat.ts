import { readerOf } from '../../mail/names.ts';
import type { Seat } from '../../mail/roster.ts';
import type { Write } from '../../store/branch/append.ts';
import { hasExpired, readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';
import { branchIn } from '../../system/repository.ts';
import { releaseEverything } from '../teamwork/end-holds.ts';
import { updateAdminLifetime } from './expiring-seats.ts';
import { lastSeatFields, type SeatFields, writeSeat } from './roster-changes.ts';

/** Writes the seat's record if it is new, has changed, or has a lifetime to renew. */
export function saveSeat(
  store: Store,
  write: Write,
  place: Pick<Seat, 'id' | 'identity' | 'machine'>,
  fields: SeatFields,
): Seat {
  const current = (): Seat | undefined => readRoster(store.index).seats.get(place.id);
  const hadExpired = hasExpired(store.index, place.id);
  const last = current() && { ...lastSeatFields(store, place.id), codeBranch: undefined };
  if (fields.lifetime || JSON.stringify(last) !== JSON.stringify(fields)) {
    const codeBranch = fields.type === 'agent' ? branchIn(store.repository.gitDir, store.env) : undefined;
    writeSeat(store, write, place, { ...fields, codeBranch });
    updateAdminLifetime(store, write, place.machine);
  }
  const seat = current() as Seat;
  // Release an expired seat's holds explicitly, or resuming the seat would silently revive them.
  for (const track of hadExpired ? ['', ...seat.tracks] : [])
    releaseEverything(store, write, seat, readerOf(seat.id, track), 'Its seat expired.');
  return seat;
}
