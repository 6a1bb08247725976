// A clone that joins a large mailbox fetches only its latest commits. The oldest of them, whose parents it lacks, are its
// boundary: what git calls shallow commits.
import { rmSync } from 'node:fs';
import { formatCommit } from '../../mail/commit-text.ts';
import { FORMAT_FILE } from '../../mail/layout.ts';
import { flush, replaceFile } from '../../system/files.ts';
import { isDirectory } from '../objects/git-object.ts';
import { readShallow, shallowFile, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { productAuthor } from './create-repository.ts';
import { type Commit, diffTrees, isAncestor } from './history.ts';
import { moveRefs, readTips } from './refs.ts';

export function hasBoundary(store: Store): boolean {
  return readShallow(store.git.cwd).length > 0;
}

/**
 * A commit of the boundary seems to add its whole tree. Only the roster there is taken: a message's acks may have left
 * the tree, and typed mail means nothing without the commit that added it.
 */
export function cutAtBoundary(store: Store, commits: Commit[]): Commit[] {
  const boundary = readShallow(store.git.cwd);
  return commits.map((commit) => {
    if (!boundary.includes(commit.oid)) return commit;
    const changes = withObjects(store.git.cwd, (objects) => {
      const [format, roster] = [FORMAT_FILE, 'roster'].map((path) => objects.entryAt(commit.oid, path));
      const files = isDirectory(roster) ? diffTrees(objects, undefined, roster?.oid, 'roster/') : [];
      return format
        ? [{ path: FORMAT_FILE, blob: format.oid, mode: format.mode, how: 'added' as const }, ...files]
        : files;
    });
    const message = formatCommit({ title: 'Keep the roster' });
    return { oid: commit.oid, author: productAuthor(), message, changes, isBoundary: true };
  });
}

export function writeBoundary(store: Store, commits: string[]): void {
  if (commits.length > 0) replaceFile(shallowFile(store.git.cwd), `${commits.join('\n')}\n`);
  else rmSync(shallowFile(store.git.cwd), { force: true });
  flush(store.git.cwd);
}

/** Git also calls the root shallow, when a fetch has reached exactly that far. */
export function commitsWithoutParents(gitDir: string): string[] {
  return withObjects(gitDir, (objects) =>
    readShallow(gitDir).filter((oid) => objects.has(oid) && objects.commit(oid).isCut),
  );
}

/** Drops from the boundary what the branch no longer reaches, as after a rewind. Needs both locks. */
export function trimBoundary(store: Store): void {
  const { tip } = readTips(store);
  const kept = commitsWithoutParents(store.git.cwd).filter((oid) => tip && isAncestor(store, oid, tip));
  if (kept.length === readShallow(store.git.cwd).length) return;
  // Both may name commits whose history git could then no longer walk.
  moveRefs(store, { packed: undefined });
  store.index.discard();
  writeBoundary(store, kept);
}
