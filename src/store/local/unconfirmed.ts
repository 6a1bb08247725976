import type { Hold } from '../../mail/holds.ts';
import type { Store } from '../store.ts';
import { fact } from './notes.ts';

/** `untold` is set until the reserving call has reported the reservation to its caller. */
export type UnconfirmedHold = Hold & { untold?: boolean };

/** Reservations made offline, which apply only in this clone. Those from one call share a `date`. */
const unconfirmed = fact<UnconfirmedHold[]>('unconfirmed');

export function unconfirmedHolds(store: Store): UnconfirmedHold[] {
  return unconfirmed.get(store) ?? [];
}

export function changeUnconfirmed(store: Store, change: (holds: UnconfirmedHold[]) => UnconfirmedHold[]): void {
  store.state.transaction(() => {
    const holds = change(unconfirmedHolds(store));
    unconfirmed.set(store, holds.length > 0 ? holds : undefined);
  });
}
