import { isSameHolder } from '../mail/holds.ts';
import { type Reader, splitReader } from '../mail/names.ts';
import type { StoredMessage } from '../store/index/read-messages.ts';
import { isLocalSeat, localOwners } from '../store/local/local-seats.ts';
import type { Occupant } from '../store/local/occupants.ts';
import { allOccupants, isLive } from '../store/local/occupants.ts';
import type { WakeState } from '../store/local/ring-states.ts';
import { ringOf, ringsIn } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';

/** The readers that this clone rings: those with a binding or a held ring, and this machine's owners. */
export function ringableReaders(store: Store): Reader[] {
  const owners = localOwners(store);
  const bound = [...allOccupants(store), ...ringsIn(store, ['held'])].flatMap(({ reader }) => reader ?? []);
  return [...new Set([...bound, ...owners.map(({ id }) => id)])];
}

export function wakeStateOf(
  store: Store,
  message: StoredMessage,
  recipient: Reader,
): { state: WakeState; reason?: string } {
  const ring = ringOf(store, message.id, recipient);
  if (ring) return { state: ring.state, reason: ring.reason };
  if (message.nudge === false) return { state: 'silent' };
  const isBound = (occupant: Occupant): boolean => isSameHolder(occupant.reader ?? '', recipient) && isLive(occupant);
  if (message.task && allOccupants(store).some(isBound)) return { state: 'standby' };
  return { state: isLocalSeat(store, splitReader(recipient).seat) ? 'unbound' : 'remote' };
}
