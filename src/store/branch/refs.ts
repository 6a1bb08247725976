import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { flush } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { block } from '../../system/pause.ts';
import { readRefFile } from '../../system/repository.ts';
import type { Store } from '../store.ts';

export const REFS = {
  /** Commits that have disappeared from the remote, replayed on `base`. */
  lost: 'refs/mailbox/lost',
  /** The local branch: `base`, plus the queue of unpushed commits. */
  tip: 'refs/heads/mail',
  /** The remote's branch as of the last fetch or push. */
  base: 'refs/mailbox/base',
  /** The target of a fetch. It equals `base` after `takeIn`. */
  incoming: 'refs/mailbox/incoming',
  /** Everything reachable from this is in git's own packs, so a repack need not walk it again. */
  packed: 'refs/mailbox/packed',
  /** Left behind by release 0.1.0. We only delete it, since it can keep erased mail reachable. */
  scratch: 'refs/mailbox/scratch',
} as const;

export type RefName = keyof typeof REFS;
export type Tips = Partial<Record<'tip' | 'base' | 'lost', string>>;

export function readRef(store: Store, name: RefName): string | undefined {
  return readRefFile(store.git.cwd, REFS[name]);
}

export function readTips(store: Store): Tips {
  return { tip: readRef(store, 'tip'), base: readRef(store, 'base'), lost: readRef(store, 'lost') };
}

/** Removes a ref's `.lock` file left by a killed git. A running git holds one for much less than a second. */
export function clearStaleLock(path: string): void {
  const lock = statSync(`${path}.lock`, { throwIfNoEntry: false });
  if (!lock) return;
  // Wait even if the lock looks old, since the clock may be wrong.
  block(Math.abs(Date.now() - lock.mtimeMs) < 1000 ? 1000 : 200);
  if (statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs === lock.mtimeMs)
    rmSync(`${path}.lock`, { force: true });
}

/**
 * Overwrites in place: a ref fits in one disk sector, so that is atomic, and takes one fsync where a rename takes two.
 */
function writeRef(gitDir: string, ref: string, oid: string): void {
  const [path, line] = [join(gitDir, ref), `${oid}\n`];
  if (statSync(path, { throwIfNoEntry: false })?.size === line.length) {
    const descriptor = openSync(path, 'r+');
    try {
      writeSync(descriptor, line, 0);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    return;
  }
  const draft = join(gitDir, 'ref.draft');
  writeFileSync(draft, line, { flush: true });
  if (mkdirSync(dirname(path), { recursive: true })) flush(join(gitDir, 'refs'));
  renameSync(draft, path);
  flush(dirname(path));
}

/**
 * Updates refs, and deletes those set to undefined. They move in the order of REFS, so that a crash midway leaves mail
 * in two refs and not in none. Needs the write lock.
 */
export function moveRefs(store: Store, to: Partial<Record<RefName, string | undefined>>): void {
  for (const name of Object.keys(REFS) as RefName[]) {
    const oid = to[name];
    if (!(name in to) || oid === readRef(store, name)) continue;
    if (oid) {
      writeRef(store.git.cwd, REFS[name], oid);
    } else {
      for (const file of [REFS[name], 'packed-refs']) clearStaleLock(join(store.git.cwd, file));
      git(store.git, ['update-ref', '-d', REFS[name]]);
    }
  }
}
