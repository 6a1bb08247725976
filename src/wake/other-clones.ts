// A machine can have several clones of one mailbox, each with its own bindings. A seat must be bound in only one.
import { constants } from 'node:fs';
import { identityOf, type Reader, splitReader } from '../mail/names.ts';
import { readRoster } from '../store/index/read-roster.ts';
import { withLock } from '../store/lock.ts';
import { closeStore, openStore, readConfig, type Store } from '../store/store.ts';
import { cloneListFolder, listedClones, noteClone } from '../system/clone-list.ts';
import { permits } from '../system/files.ts';

const identityIn = (reader: Reader): string => identityOf(splitReader(reader).seat);

/** Lets the machine's other clones find this one's bindings of a seat. */
export function listClone(store: Store, reader: Reader): void {
  try {
    noteClone(store.env, store.repository.commonDir, identityIn(reader));
  } catch {
    // A sandbox may not write to HOME. The seat still works in this clone.
  }
}

/** Runs `work` under a machine-wide lock, so that two clones cannot register one seat at once. */
export function aloneOnMachine<T>(store: Store, reader: Reader, work: () => Promise<T>): Promise<T> {
  listClone(store, reader);
  const folder = cloneListFolder(store.env);
  return permits(folder, constants.W_OK) ? withLock(folder, 'write', work) : work();
}

/** Compares when this machine joined, which differs between mailboxes. */
function isSameMailbox(ours: Store, other: Store): boolean {
  const [first, second] = [ours, other].map(({ index }) => readRoster(index).machines.get(ours.machine ?? '')?.joined);
  return first === second;
}

function inClone<T>(store: Store, commonDir: string, work: (clone: Store) => T[]): T[] {
  const repository = { top: commonDir, gitDir: commonDir, commonDir };
  let clone: Store | undefined;
  try {
    const config = readConfig(repository);
    clone = config && openStore(repository, store, config);
    return clone && isSameMailbox(store, clone) ? work(clone) : [];
  } catch {
    // A damaged clone must not block this one, and it cannot ring anyone anyway.
    return [];
  } finally {
    if (clone) closeStore(clone);
  }
}

/** Runs `work` in each other clone of this mailbox in which the reader's seat has been bound. */
export function inOtherClones<T>(store: Store, reader: Reader, work: (clone: Store) => T[]): T[] {
  return listedClones(store.env, identityIn(reader))
    .filter((commonDir) => commonDir !== store.repository.commonDir)
    .flatMap((commonDir) => inClone(store, commonDir, work));
}
