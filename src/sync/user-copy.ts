// A copy of the pushed branch in the user's repository, which makes `git log mail` work. Nothing reads it back.
import { join } from 'node:path';
import { doubtQueue } from '../store/branch/offers.ts';
import { clearStaleLock, REFS, readRef } from '../store/branch/refs.ts';
import { isLarge } from '../store/branch/upkeep.ts';
import { isPartial } from '../store/index/read-files.ts';
import { fact } from '../store/local/notes.ts';
import { tryLock } from '../store/lock.ts';
import type { Store } from '../store/store.ts';
import { askGit, type GitPlace, userPlace } from '../system/git.ts';

const COPY_REF = 'refs/remotes/mail/HEAD';
const QUIET_SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.logAllRefUpdates=false',
  'fetch.writeCommitGraph=false',
  'fetch.fsckObjects=false',
];
const FETCH_OPTIONS = [
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-write-fetch-head',
  '--no-auto-gc',
  '--no-recurse-submodules',
];
/** A partial clone would go to its remote for an object that it lacks, and might ask for a password there. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: 'file' };

const copiedCommit = fact<string>('view');

function inUserRepository(store: Store, args: string[]): string | undefined {
  const place: GitPlace = userPlace(store.repository.top, { ...store.env, ...OFFLINE });
  return askGit(place, [...QUIET_SETTINGS.flatMap((setting) => ['-c', setting]), ...args]);
}

/** A remote of the user's that is called `mail` owns that ref. */
function refIsOurs(store: Store): boolean {
  return inUserRepository(store, ['config', 'remote.mail.url']) === undefined;
}

function moveCopy(store: Store, commit: string | undefined): boolean {
  clearStaleLock(join(store.repository.commonDir, COPY_REF));
  const change = commit ? [COPY_REF, commit] : ['-d', COPY_REF];
  return inUserRepository(store, ['update-ref', '--no-deref', ...change]) !== undefined;
}

export function removeUserCopy(store: Store): void {
  if (!refIsOurs(store) || moveCopy(store, undefined)) copiedCommit.set(store, undefined);
}

/**
 * Only what is on `origin` already is copied, since `git push --mirror` would publish the copy. A partial history would
 * make the user's repository shallow.
 */
function commitToCopy(store: Store): string | undefined {
  return store.config.remote === 'origin' && !isPartial(store) ? readRef(store, 'base') : undefined;
}

export function userCopyIsBehind(store: Store): boolean {
  return copiedCommit.get(store) !== commitToCopy(store);
}

/** Release 0.1.0 copied the mail of a clone with no remote too. What it copied cannot be called erased. */
export function removeCopyOfLocalMail(store: Store): void {
  if (store.config.remote !== undefined || !copiedCommit.get(store)) return;
  doubtQueue(store);
  removeUserCopy(store);
}

function copyObjects(store: Store): boolean {
  const fetch = (how: string[]): boolean =>
    inUserRepository(store, ['fetch', ...FETCH_OPTIONS, ...how, store.git.cwd, REFS.base]) !== undefined;
  const copies = ['refs/remotes/mail/*', `refs/remotes/*/${store.config.branch}`];
  // A clone that has left a large mail branch out should not grow by all of it.
  if (isLarge(store) && !inUserRepository(store, ['for-each-ref', ...copies])) return false;
  // Otherwise git would offer the whole history of the code as what it already has.
  if (fetch(copies.map((refs) => `--negotiation-tip=${refs}`))) return true;
  // A partial clone can have commits of the mail without their trees. It is given everything, once.
  const hasPromisor = inUserRepository(store, ['config', '--get-regexp', '\\.promisor$|^extensions\\.partialclone$']);
  return Boolean(hasPromisor) && fetch(['--refetch']);
}

/** A failure harms nothing, and neither does leaving it to another process that is at it. */
export function updateUserCopy(store: Store): void {
  const unlock = tryLock(store.directory, 'copy');
  if (!unlock) return;
  try {
    const commit = commitToCopy(store);
    if (!commit && copiedCommit.get(store)) removeUserCopy(store);
    if (!commit) return;
    const isThere = inUserRepository(store, ['rev-parse', '-q', '--verify', COPY_REF]) === commit;
    if (!isThere && refIsOurs(store) && copyObjects(store)) moveCopy(store, commit);
    copiedCommit.set(store, commit);
  } finally {
    unlock();
  }
}
