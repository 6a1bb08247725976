// A new clone of a large mailbox starts with a shallow fetch. Its shallow commits are called the boundary.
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
 * A shallow commit appears to add its whole tree. Keep only the format file and the roster from it: a message's acks
 * may have been archived, and typed mail needs the commit that really added it.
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

/** The shallow commits that really lack their parents. Git also lists the root, if a fetch reached exactly that far. */
export function commitsWithoutParents(gitDir: string): string[] {
  return withObjects(gitDir, (objects) =>
    readShallow(gitDir).filter((oid) => objects.has(oid) && objects.commit(oid).isShallow),
  );
}

/** Removes shallow commits that the tip no longer reaches, as after a force push. Needs both locks. */
export function trimBoundary(store: Store): void {
  const { tip } = readTips(store);
  const kept = commitsWithoutParents(store.git.cwd).filter((oid) => tip && isAncestor(store, oid, tip));
  if (kept.length === readShallow(store.git.cwd).length) return;
  // The `packed` ref and the index may refer to commits that git could no longer walk.
  moveRefs(store, { packed: undefined });
  store.index.discard();
  writeBoundary(store, kept);
}
