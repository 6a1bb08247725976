// The index is written without SQLite's own flushes, which would be three for each message. In their place it is flushed
// once, and only then stamped with how far it has read. So a stamp that matches the branch vouches for all the rest.

import { uptime } from 'node:os';
import { flush } from '../../system/files.ts';
import type { Tips } from '../branch/refs.ts';
import { type Database, parseRow } from '../database.ts';
import type { DatabaseFile } from '../database-file.ts';

/**
 * - `epoch`: differs for each build of the index, whose arrival numbers mean nothing to the next
 * - `stamp`: how far the index has read, and when
 * - `expiry`: differs each time that a seat expires or comes back
 * - `format`: the version that the branch names
 * - `partial`: set while older history is missing, to the time of the oldest commit that was read
 * - `steps`: how far an index of older history has got, while it is being built
 */
type MetaName = 'epoch' | 'stamp' | 'expiry' | 'format' | 'partial' | 'steps';

export interface Stamp extends Tips {
  at?: number;
}

/** Clocks that are set differ by less than this. */
export const CLOCK_TOLERANCE_MS = 15 * 60_000;

export function getMeta(index: Database, name: MetaName): string | undefined {
  return index.value('SELECT value FROM meta WHERE name = ?', name);
}

export function setMeta(index: Database, name: MetaName, value: string): void {
  index.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', name, value);
}

/** Every call starts with this, and so sees all that other processes have indexed by then. */
export function readStamp(index: Database): Stamp {
  index.mayHaveChanged();
  return parseRow<Stamp>(getMeta(index, 'stamp')) ?? {};
}

/** Call it outside any transaction: closing a file that SQLite has locked would free those locks. */
export function stampIndex(index: DatabaseFile, { tip, base, lost }: Tips): void {
  if (index.isOnDisk) flush(index.path);
  setMeta(index, 'stamp', JSON.stringify({ tip, base, lost, at: Date.now() }));
}

export function sameTips(a: Tips, b: Tips): boolean {
  return a.tip === b.tip && a.base === b.base && a.lost === b.lost;
}

/** The clock has been put back, so the index has believed dates that are still to come. */
export function isFromTheFuture({ at = 0 }: Stamp): boolean {
  return at > Date.now() + CLOCK_TOLERANCE_MS;
}

/** For an index that was found behind the branch. If the machine has restarted since, only part of a write may be there. */
export function mayBeTorn({ at }: Stamp): boolean {
  return at !== undefined && at < Date.now() - uptime() * 1000;
}
