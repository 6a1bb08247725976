// The index runs with SQLite's fsyncs off, since they would be three for each message. We fsync the file once and then
// write the stamp: the refs that it has indexed. So if the stamp matches the refs, the data is on disk.

import { uptime } from 'node:os';
import { flush } from '../../system/files.ts';
import type { Tips } from '../branch/refs.ts';
import { type Database, parseRow } from '../database.ts';
import type { DatabaseFile } from '../database-file.ts';

/**
 * The rows of the `meta` table.
 * - `epoch`: random for each rebuild, since arrival numbers (`n`) are valid only within one build
 * - `stamp`: the refs that have been indexed, and when
 * - `expiry`: changes whenever a seat expires or returns
 * - `format`: the branch's format version
 * - `partial`: the time of the oldest indexed commit, while older history is missing
 * - `steps`: the progress of indexing older history
 */
type MetaName = 'epoch' | 'stamp' | 'expiry' | 'format' | 'partial' | 'steps';

export interface Stamp extends Tips {
  at?: number;
}

/** The clock skew that is tolerated between machines. */
export const CLOCK_TOLERANCE_MS = 15 * 60_000;

export function getMeta(index: Database, name: MetaName): string | undefined {
  return index.value('SELECT value FROM meta WHERE name = ?', name);
}

export function setMeta(index: Database, name: MetaName, value: string): void {
  index.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', name, value);
}

/** Every call starts with this. It also invalidates cached results, so the call sees other processes' writes. */
export function readStamp(index: Database): Stamp {
  index.mayHaveChanged();
  return parseRow<Stamp>(getMeta(index, 'stamp')) ?? {};
}

/** Do not call it in a transaction: `flush` closes a descriptor of the file, which releases SQLite's POSIX locks. */
export function stampIndex(index: DatabaseFile, { tip, base, lost }: Tips): void {
  if (index.isOnDisk) flush(index.path);
  setMeta(index, 'stamp', JSON.stringify({ tip, base, lost, at: Date.now() }));
}

export function sameTips(a: Tips, b: Tips): boolean {
  return a.tip === b.tip && a.base === b.base && a.lost === b.lost;
}

/** The clock has been set back since the stamp, so the index may have accepted dates that are now in the future. */
export function isFromTheFuture({ at = 0 }: Stamp): boolean {
  return at > Date.now() + CLOCK_TOLERANCE_MS;
}

/** Whether the machine has rebooted since the stamp. If so, unsynced writes after it may be partly on disk. */
export function mayBeTorn({ at }: Stamp): boolean {
  return at !== undefined && at < Date.now() - uptime() * 1000;
}
