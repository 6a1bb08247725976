import type { SeatId } from './names.ts';
import { type RosterRecord, type Signed, seatOf } from './records.ts';

/**
 * Groups owners into people. Two are linked when each lists the other in `sameAs`, and links are transitive. A retired
 * seat stays linked, or the mail that it acked would become unread again on the other machines.
 */
export function joinPeople(latest: Signed<RosterRecord>[]): Map<SeatId, SeatId[]> {
  const named = new Map<SeatId, SeatId[]>();
  for (const signed of latest) {
    const { record } = signed;
    if (record.kind === 'seat' && record.type === 'owner' && record.sameAs) named.set(seatOf(signed), record.sameAs);
  }
  const people = new Map<SeatId, SeatId[]>();
  for (const first of named.keys()) {
    // Iterating a Set also visits the items added during the loop.
    const person = new Set([first]);
    for (const seat of person)
      for (const other of named.get(seat) ?? []) if (named.get(other)?.includes(seat)) person.add(other);
    if (person.size > 1) people.set(first, [...person].sort());
  }
  return people;
}
