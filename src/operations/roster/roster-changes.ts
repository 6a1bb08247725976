import { type Reader, readerOf, type SeatId } from '../../mail/names.ts';
import type { SeatRecord } from '../../mail/records.ts';
import { counterOf, labelOf, type Seat } from '../../mail/roster.ts';
import { append, nextDate, type Write } from '../../store/branch/append.ts';
import { latestRosterRecord, readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';

/**
 * Uses the clock, so that the later record wins even if another clone of this machine wrote records that we have not
 * fetched.
 */
export function counterAfter(last: number): number {
  return Math.max(last + 1, Date.now());
}

function nextCounter(store: Store, subject: Reader): number {
  return counterAfter(counterOf(latestRosterRecord(store.index, subject)));
}

export type SeatFields = Omit<SeatRecord, 'kind' | 'from' | 'date' | 'counter'>;

/** The fields of a seat's latest record, even if the seat has retired or expired. */
export function lastSeatFields(store: Store, seat: SeatId): SeatFields | undefined {
  const { record } = latestRosterRecord(store.index, seat) ?? {};
  if (record?.kind !== 'seat') return undefined;
  const { type, role, ephemeral, lifetime, doing, sameAs, repository, codeBranch } = record;
  return { type, role, ephemeral, lifetime, doing, sameAs, repository, codeBranch };
}

export function writeSeat(
  store: Store,
  write: Write,
  seat: Pick<Seat, 'id' | 'identity' | 'machine'>,
  fields: SeatFields,
): void {
  write({ kind: 'seat', from: labelOf(seat), date: nextDate(), counter: nextCounter(store, seat.id), ...fields });
}

/** Declares or releases a track. Writes nothing if it is already in that state. */
export function writeTrack(store: Store, write: Write, seat: Seat, track: string, released = false): void {
  if (readRoster(store.index).seats.get(seat.id)?.tracks.includes(track) !== released) return;
  const counter = nextCounter(store, readerOf(seat.id, track));
  write({ kind: 'track', from: labelOf(seat), date: nextDate(), counter, track, released: released || undefined });
}

/** Declares the track that a caller has named, if the seat does not have it yet. */
export async function declareTrack(store: Store, { seat, track }: { seat: Seat; track?: string }): Promise<void> {
  if (track && !seat.tracks.includes(track)) await append(store, (write) => writeTrack(store, write, seat, track));
}
