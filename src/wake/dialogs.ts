import { allOccupants, updateOccupant } from '../store/local/occupants.ts';
import type { Store } from '../store/store.ts';
import { blockedSince } from './agent-states.ts';
import { observe } from './gate.ts';

/** Reads every bound pane, and records dialogs that opened or closed without a hook reporting it. */
export function noteDialogs(store: Store): void {
  for (const occupant of store.writable ? allOccupants(store) : []) {
    if (!occupant.reader || !occupant.pane || occupant.endedAt) continue;
    const { view, activity } = observe(occupant, store.env);
    const isOpen = activity === 'blocked';
    if (view && activity !== 'unknown' && isOpen !== (blockedSince(occupant) !== undefined))
      updateOccupant(store, occupant.id, { dialog: { isOpen, at: Date.now() } });
  }
}
