import type { SeatId } from './names.ts';
import { type RosterRecord, type Signed, seatOf } from './records.ts';

/**
 * Two owners are one person once each has named the other, and so are all that a chain of such pairs joins. A seat that
 * has retired stays joined, or what it acked and answered would be unread and owed again on the other machines.
 */
export function joinPeople(latest: Signed<RosterRecord>[]): Map<SeatId, SeatId[]> {
  const named = new Map<SeatId, SeatId[]>();
  for (const signed of latest) {
    const { record } = signed;
    if (record.kind === 'seat' && record.type === 'owner' && record.sameAs) named.set(seatOf(signed), record.sameAs);
  }
  const people = new Map<SeatId, SeatId[]>();
  for (const first of named.keys()) {
    // A set visits what is added while it is walked.
    const person = new Set([first]);
    for (const seat of person)
      for (const other of named.get(seat) ?? []) if (named.get(other)?.includes(seat)) person.add(other);
    if (person.size > 1) people.set(first, [...person].sort());
  }
  return people;
}
