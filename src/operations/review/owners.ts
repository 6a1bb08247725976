import { machineOf } from '../../mail/names.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';

/** The sender's identity, if the sender is an owner on this machine. */
export function ownerWhoSent(store: Store, { sender = '' }: StoredMessage): string | undefined {
  return machineOf(sender) === store.machine ? localOwners(store).find(({ id }) => id === sender)?.identity : undefined;
}
