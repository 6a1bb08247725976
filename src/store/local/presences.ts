import type { Reader, SeatId } from '../../mail/names.ts';
import type { Store } from '../store.ts';
import { fact, type Note } from './notes.ts';

/** An owner's presence: the seat that is rung for that owner's mail. */
export function attachedPresence(owner: SeatId): Note<Reader> {
  return fact(`presence ${owner}`);
}

/** The reader, and the owners that it is the presence of. */
export function readersServedBy(store: Store, reader: Reader): Reader[] {
  const query = "SELECT substr(name, 10) FROM facts WHERE name BETWEEN 'presence ' AND 'presence!' AND value = ?";
  return [reader, ...store.state.column<Reader>(query, JSON.stringify(reader))];
}
