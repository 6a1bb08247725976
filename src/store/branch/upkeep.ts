// Repacking and erasing. Git's packs (`pack-*`) hold pushed history, and are only merged. Ours (`written-*`) also hold
// unreachable commits from replays and failed pushes, so those are pruned first.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { flush } from '../../system/files.ts';
import { askGit, git } from '../../system/git.ts';
import { tryLock } from '../lock.ts';
import { HISTORY_PACK_PREFIX, listPacks, OWN_PACK_PREFIX, packFolder, withObjects } from '../objects/read-objects.ts';
import { deleteOtherIndexes, type Store } from '../store.ts';
import { isAncestor } from './history.ts';
import { moveRefs, readRef, readTips } from './refs.ts';

export const MAX_PACKS_WHEN_IDLE = 16;
/** The courier repacks long before this, so a command does it only in a clone with no courier. */
export const MAX_PACKS_FOR_A_COMMAND = 64;

export const COURIER_LOG = 'courier.log';

/** Never merge `history-*` packs: that would take memory in proportion to the whole history. */
const isOlderHistory = (name: string): boolean => name.startsWith(HISTORY_PACK_PREFIX);

/** The number of packs that a repack could merge. */
export function countPacks(store: Store): number {
  return readdirSync(packFolder(store.git.cwd)).filter((name) => name.endsWith('.pack') && !isOlderHistory(name))
    .length;
}

/** Roughly what cloning the branch downloads. */
export function branchBytes(store: Store): number {
  const sizeOf = (name: string): number =>
    statSync(join(packFolder(store.git.cwd), `${name}.pack`), { throwIfNoEntry: false })?.size ?? 0;
  return listPacks(store.git.cwd).reduce((sum, name) => sum + sizeOf(name), 0);
}

/** Whether the branch would noticeably slow a `git clone` of the code. */
export function isLarge(store: Store): boolean {
  return branchBytes(store) > 50 * 1024 * 1024;
}

function removeFiles(folder: string, which: (name: string) => boolean): void {
  for (const name of readdirSync(folder).filter(which)) rmSync(join(folder, name), { force: true, recursive: true });
}

/** Deletes the temp files of a killed git. A stale `.keep` would exclude its pack from merging. Needs the sync lock. */
export function removeLeftovers(store: Store): void {
  for (const folder of [store.git.cwd, packFolder(store.git.cwd)])
    removeFiles(folder, (name) => /^(tmp_|\.tmp-|fast_import_crash_)|\.keep$/.test(name));
}

const isOwn = (name: string): boolean => name.startsWith(OWN_PACK_PREFIX);
const keepOptions = (packs: string[]): string[] => packs.map((name) => `--keep-pack=${name}.pack`);

/**
 * Packs the objects reachable from `tips`, less those reachable from `except` or in `kept`. Returns the new pack, if
 * any.
 */
function packReachable(
  store: Store,
  prefix: string,
  tips: (string | undefined)[],
  except: string | undefined,
  kept: string[],
): string[] {
  const revisions = tips.filter((tip) => tip && tip !== except);
  if (revisions.length === 0) return [];
  const options = ['--revs', '--non-empty', '--delta-base-offset', '--quiet', ...keepOptions(kept)];
  const input = `${[...revisions, ...(except ? [`^${except}`] : [])].join('\n')}\n`;
  const hash = git(store.git, ['pack-objects', ...options, `objects/pack/${prefix}`], input)
    .toString()
    .trim();
  return hash ? [`${prefix}-${hash}`] : [];
}

/**
 * Prunes unreachable objects. It repacks only what was written since the last run, unless `everywhere` is set or
 * history was rewritten. Needs both locks.
 */
export function pruneUnreachable(store: Store, everywhere = false): void {
  const { tip, base, lost } = readTips(store);
  const [last, lasting] = [readRef(store, 'packed'), base ?? tip];
  if (!lasting) return;
  removeLeftovers(store);
  const packed = !everywhere && last && isAncestor(store, last, lasting) ? last : undefined;
  if (!packed) moveRefs(store, { packed: undefined, scratch: undefined });
  const before = readdirSync(packFolder(store.git.cwd));
  const kept = packed ? listPacks(store.git.cwd).filter((name) => !isOwn(name)) : [];
  kept.push(...packReachable(store, 'pack', [lasting, readRef(store, 'incoming')], packed, kept));
  kept.push(...packReachable(store, `${OWN_PACK_PREFIX}0`, [tip, lost], lasting, kept));
  flush(packFolder(store.git.cwd));
  moveRefs(store, { packed: lasting });
  // Delete each `.idx` before its pack, so that git never lists a pack that it cannot open.
  const isReplaced = (file: string): boolean => before.includes(file) && !kept.includes(file.replace(/\.\w+$/, ''));
  removeFiles(packFolder(store.git.cwd), (file) => isReplaced(file) && file.endsWith('.idx'));
  removeFiles(packFolder(store.git.cwd), isReplaced);
  removeFiles(join(store.git.cwd, 'objects'), (name) => /^[0-9a-f]{2}$/.test(name));
}

/**
 * Every write and fetch adds a pack. A geometric repack rewrites each object only O(log n) times, and does not need
 * `maintenance.lock`. If it fails, or a writer has the lock, it is skipped until next time. Needs the sync lock.
 */
export function mergePacks(store: Store, maxPacks: number): void {
  const unlock = countPacks(store) > maxPacks ? tryLock(store.directory, 'write') : undefined;
  if (!unlock) return;
  try {
    pruneUnreachable(store);
  } catch (error) {
    if (error instanceof MailboxError) return;
    throw error;
  } finally {
    unlock();
  }
  const kept = listPacks(store.git.cwd).filter((name) => isOwn(name) || isOlderHistory(name));
  askGit(store.git, ['repack', '-d', '-q', '--geometric=2', ...keepOptions(kept)]);
}

/** Takes the sync lock and runs `mergePacks`. Does nothing if the lock is busy. */
export function tidyPacks(store: Store, maxPacks: number): void {
  const unlock = countPacks(store) > maxPacks ? tryLock(store.directory, 'sync') : undefined;
  try {
    if (unlock) mergePacks(store, maxPacks);
  } finally {
    unlock?.();
  }
}

/** Erases unreachable mail from packs, old indexes and logs. Throws if any of `blobs` remains. Needs both locks. */
export function erase(store: Store, blobs: string[] | 'everything unreachable'): void {
  const remains = (): boolean =>
    Array.isArray(blobs) && withObjects(store.git.cwd, (objects) => blobs.some((blob) => objects.has(blob)));
  pruneUnreachable(store, !Array.isArray(blobs) || readRef(store, 'scratch') !== undefined);
  if (remains()) pruneUnreachable(store, true);
  deleteOtherIndexes(store);
  // The log may quote a secret, from a server's error about a rejected push.
  removeFiles(store.directory, (name) => name.startsWith(COURIER_LOG));
  if (remains())
    throw new MailboxError('storage', `The message could not be erased: ${store.git.cwd} still holds its text.`);
}
