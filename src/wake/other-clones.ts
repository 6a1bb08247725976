// A seat belongs to a machine, and a machine can have several clones of one mailbox. Each clone keeps its own bindings,
// so a folder beside the key lists, for each identity, the clones in which it has been bound.
import { createHash } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { identityOf, type Reader, splitReader } from '../mail/names.ts';
import { readRoster } from '../store/index/read-roster.ts';
import { withLock } from '../store/lock.ts';
import { closeStore, openStore, readConfig, type Store } from '../store/store.ts';
import { readIfPresent, replaceFile } from '../system/files.ts';
import { keyPath } from '../system/keys.ts';

function listOf(store: Store, reader: Reader): string {
  return join(dirname(keyPath(store.env)), 'seats', identityOf(splitReader(reader).seat));
}

/** A sandbox may not write beside the key, and a seat still works there in its one clone. */
function makeList(store: Store, reader: Reader): string | undefined {
  const list = listOf(store, reader);
  try {
    mkdirSync(list, { recursive: true, mode: 0o700 });
    accessSync(list, constants.W_OK);
    return list;
  } catch {
    return undefined;
  }
}

/** Runs `work` under a machine-wide lock, so that two clones cannot register one seat at once. */
export function aloneOnMachine<T>(store: Store, reader: Reader, work: () => Promise<T>): Promise<T> {
  const list = makeList(store, reader);
  return list ? withLock(dirname(list), 'write', work) : work();
}

/** Lets the machine's other clones find this one's bindings of a seat. */
export function listClone(store: Store, reader: Reader): void {
  const { commonDir } = store.repository;
  const entry = join(listOf(store, reader), createHash('sha256').update(commonDir).digest('hex').slice(0, 16));
  if (!existsSync(entry) && makeList(store, reader)) replaceFile(entry, commonDir);
}

/** Compares when this machine joined, which differs between mailboxes. */
function isSameMailbox(ours: Store, other: Store): boolean {
  const [first, second] = [ours, other].map(({ index }) => readRoster(index).machines.get(ours.machine ?? '')?.joined);
  return first === second;
}

function inClone<T>(store: Store, entry: string, work: (clone: Store) => T[]): T[] {
  const commonDir = readIfPresent(entry);
  if (!commonDir || commonDir === store.repository.commonDir) return [];
  const repository = { top: commonDir, gitDir: commonDir, commonDir };
  let clone: Store | undefined;
  try {
    const config = readConfig(repository);
    if (!config) rmSync(entry, { force: true });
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
  const list = listOf(store, reader);
  return (existsSync(list) ? readdirSync(list) : []).flatMap((name) => inClone(store, join(list, name), work));
}
