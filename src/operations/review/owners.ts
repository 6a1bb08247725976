import { machineOf } from '../../mail/names.ts';
import { ownersOn, type Seat } from '../../mail/roster.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';

/** This machine's owners. */
export function localOwners(store: Store): Seat[] {
  return ownersOn(readRoster(store.index), store.machine);
}

/** The sender's identity, if the sender is an owner on this machine. */
export function ownerWhoSent(store: Store, { sender = '' }: StoredMessage): string | undefined {
  return machineOf(sender) === store.machine ? localOwners(store).find(({ id }) => id === sender)?.identity : undefined;
}
