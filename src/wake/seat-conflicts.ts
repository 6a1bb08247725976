import { type Reader, splitReader } from '../mail/names.ts';
import { forgetLocalSeat } from '../store/local/local-seats.ts';
import { allOccupants, isLive, type Occupant, removeOccupants } from '../store/local/occupants.ts';
import type { Store } from '../store/store.ts';
import { lookFor } from '../system/processes.ts';
import { mainCheckout } from '../system/repository.ts';
import { inOtherClones } from './other-clones.ts';
import { takesCommands } from './programs.ts';
import type { Whereabouts } from './whereabouts.ts';

/**
 * A headless resume or a fork reuses a running agent's session id, so two live processes are never the same session.
 */
export function isSameSession(bound: Occupant, caller: Occupant): boolean {
  const areTwoProcesses = [bound, caller].every(({ process, shared }) => process && !shared);
  return Boolean(bound.session) && bound.session === caller.session && !(areTwoProcesses && isLive(bound));
}

export interface Rival extends Occupant {
  /** Set if it is bound in another clone: that clone's folder. */
  clone?: string;
}

function liveOccupants(store: Store, reader: Reader): Occupant[] {
  const { seat, track } = splitReader(reader);
  return allOccupants(store).filter(
    (other) => (track ? other.reader === reader : splitReader(other.reader ?? '').seat === seat) && isLive(other),
  );
}

/** Other live occupants on this machine that would share read state with `reader`, excluding the caller's own shell. */
export function rivalsFor(store: Store, reader: Reader, occupant?: Occupant, where?: Whereabouts): Rival[] {
  const isCaller = (other: Occupant): boolean =>
    other.id === occupant?.id ||
    (occupant !== undefined && isSameSession(other, occupant)) ||
    (other.pane !== undefined && JSON.stringify(other.pane) === JSON.stringify(occupant?.pane)) ||
    Boolean(where?.chain.some(({ pid, started }) => pid === other.process?.pid && started === other.process.started));
  const elsewhere = inOtherClones(store, reader, (clone) =>
    liveOccupants(clone, reader).map((other) => ({ ...other, clone: mainCheckout(clone.repository) })),
  );
  return [...liveOccupants(store, reader), ...elsewhere].filter((other) => !isCaller(other));
}

/**
 * Unbinds `rivals` in every clone. A clone with no occupant left forgets the seat, so it pushes that seat's mail at
 * once.
 */
export function displace(store: Store, reader: Reader, rivals: Rival[]): void {
  const { seat } = splitReader(reader);
  const isDisplaced = (other: Occupant): boolean => other.reader === reader && rivals.some(({ id }) => id === other.id);
  removeOccupants(store, isDisplaced);
  inOtherClones(store, reader, (clone) => {
    removeOccupants(clone, isDisplaced);
    if (liveOccupants(clone, seat).length === 0) forgetLocalSeat(clone, seat);
    return [];
  });
}

/** Any process can inherit MAILBOX_SEAT, but it must not take the seat's rings from a running agent. */
export function anotherAgentHolds(
  store: Store,
  reader: Reader,
  occupant: Occupant | undefined,
  where: Whereabouts,
): boolean {
  return rivalsFor(store, reader, occupant, where).some((rival) => {
    const found = rival.reader === reader ? lookFor(rival.process) : 'ended';
    // A hidden rival may be from a restarted container and never seen to exit, so it does not block a visible caller.
    return found === 'hidden' ? !occupant?.process : found !== 'ended' && !takesCommands(found);
  });
}
