// Copies the pushed branch into the user's repository, so that `git log mail` works. We never read the copy.
import { join } from 'node:path';
import { markQueueShared } from '../store/branch/offers.ts';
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
/** Stops a partial clone from fetching missing objects from its remote, which could prompt for a password. */
const OFFLINE = { GIT_ALLOW_PROTOCOL: 'file' };

const copiedCommit = fact<string>('view');

function inUserRepository(store: Store, args: string[]): string | undefined {
  const place: GitPlace = userPlace(store.repository.top, { ...store.env, ...OFFLINE });
  return askGit(place, [...QUIET_SETTINGS.flatMap((setting) => ['-c', setting]), ...args]);
}

/** False if the user has a remote called `mail`, which owns `COPY_REF`. */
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
 * Copy only what is already on `origin`, since `git push --mirror` would publish the copy. Skip a partial history,
 * which would make the user's repository shallow.
 */
function commitToCopy(store: Store): string | undefined {
  return store.config.remote === 'origin' && !isPartial(store) ? readRef(store, 'base') : undefined;
}

export function userCopyIsBehind(store: Store): boolean {
  return copiedCommit.get(store) !== commitToCopy(store);
}

/**
 * 0.1.0 also made the copy in a clone with no remote. Remove it, and stop `retract` from reporting that mail as erased.
 */
export function removeCopyOfLocalMail(store: Store): void {
  if (store.config.remote !== undefined || !copiedCommit.get(store)) return;
  markQueueShared(store);
  removeUserCopy(store);
}

function copyObjects(store: Store): boolean {
  const fetch = (how: string[]): boolean =>
    inUserRepository(store, ['fetch', ...FETCH_OPTIONS, ...how, store.git.cwd, REFS.base]) !== undefined;
  const copies = ['refs/remotes/mail/*', `refs/remotes/*/${store.config.branch}`];
  // If the user left a large mail branch out of their clone, as with `--single-branch`, do not add it.
  if (isLarge(store) && !inUserRepository(store, ['for-each-ref', ...copies])) return false;
  // Without `--negotiation-tip`, git would walk the code's whole history to find common commits.
  if (fetch(copies.map((refs) => `--negotiation-tip=${refs}`))) return true;
  // A partial clone can have mail commits without their trees, which fails the fetch. `--refetch` copies everything.
  const hasPromisor = inUserRepository(store, ['config', '--get-regexp', '\\.promisor$|^extensions\\.partialclone$']);
  return Boolean(hasPromisor) && fetch(['--refetch']);
}

/** Best effort: it ignores git's failures, and does nothing if another process holds the copy lock. */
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
