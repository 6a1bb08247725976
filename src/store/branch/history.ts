// Reads what commits changed. A short range with no merges is read in process. read-range.ts uses git for the rest.
import { folderOf, mayHoldTypedMail } from '../../mail/layout.ts';
import { askGit, git } from '../../system/git.ts';
import { type Author, type CommitObject, isDirectory, type TreeEntry } from '../objects/git-object.ts';
import { type Objects, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';

export interface FileChange {
  path: string;
  /** For a removal, the blob that was there. */
  blob: string;
  mode: string;
  /** `moved` is distinct from `added` so that moving typed mail does not deliver it twice. */
  how: 'added' | 'edited' | 'moved' | 'removed';
  movedFrom?: string;
}

export interface Commit {
  oid: string;
  author: Author;
  message: string;
  changes: FileChange[];
  /** A shallow commit, whose parents have not been fetched. */
  isBoundary?: boolean;
}

type Revisions = (string | undefined)[];

/** The commits that `tips` reach and `except` do not. */
export interface Range {
  tips: Revisions;
  except: Revisions;
}

/** Past this, starting git is quicker. */
const MAX_COMMITS_IN_PROCESS = 300;

/**
 * Detects renames. A file renamed to a valid typed-mail path from an invalid one stays `added`: it was never delivered.
 */
export function markMoves({ changes }: Commit): void {
  const removals = changes.filter(({ how, path }) => how === 'removed' && folderOf(path));
  const sources = new Map(removals.map(({ blob, path }) => [blob, path]));
  const delivered = new Set(removals.filter(({ path }) => mayHoldTypedMail(path)).map(({ blob }) => blob));
  for (const change of changes) {
    const movedFrom = change.how === 'added' && sources.get(change.blob);
    if (movedFrom && (delivered.has(change.blob) || !mayHoldTypedMail(change.path)))
      Object.assign(change, { how: 'moved', movedFrom });
  }
  // Removals go last, because indexing a move reads the old path's row in `problems`.
  changes.sort((a, b) => Number(a.how === 'removed') - Number(b.how === 'removed'));
}

/**
 * Walks back from all ends of the range in step, until they meet. Returns the range's commits, parents first, or
 * undefined if it finds a merge or the range is too long.
 */
function walk(objects: Objects, range: Range): CommitObject[] | undefined {
  const [tips, except] = [range.tips.flatMap((oid) => oid ?? []), range.except.flatMap((oid) => oid ?? [])];
  if (tips.every((tip) => except.includes(tip))) return [];
  const met = new Set([...tips, ...except]);
  const read = new Map<string, CommitObject>();
  let lines = [...met];
  let linesToLeave = except.length > 0 ? 1 : 0;
  for (let steps = 0; lines.length > linesToLeave; steps++) {
    if (steps > MAX_COMMITS_IN_PROCESS) return undefined;
    const commits = lines.map((oid) => objects.commit(oid));
    if (commits.some(({ parents }) => parents.length > 1)) return undefined;
    for (const commit of commits) read.set(commit.oid, commit);
    // One line has reached a root, so the last line must be walked to its end too: it may not share that history.
    if (commits.some(({ parents }) => parents.length === 0)) linesToLeave = 0;
    lines = commits.flatMap(({ parents }) => parents.filter((parent) => !met.has(parent) && met.add(parent)));
  }
  const takeLine = (start: string): CommitObject[] => {
    const line: CommitObject[] = [];
    for (let commit = read.get(start); commit; commit = read.get(commit.parents[0] ?? '')) {
      read.delete(commit.oid);
      line.push(commit);
    }
    return line.reverse();
  };
  except.forEach(takeLine);
  return tips.flatMap(takeLine);
}

export function diffTrees(
  objects: Objects,
  before: string | undefined,
  after: string | undefined,
  folder = '',
): FileChange[] {
  const byName = (tree: string | undefined): Map<string, TreeEntry> =>
    new Map(objects.tree(tree).map((entry) => [isDirectory(entry) ? `${entry.name}/` : entry.name, entry]));
  const [old, now] = [byName(before), byName(after)];
  const differs = (name: string): boolean =>
    old.get(name)?.oid !== now.get(name)?.oid || old.get(name)?.mode !== now.get(name)?.mode;
  return [...new Set([...old.keys(), ...now.keys()].filter(differs))].sort().flatMap((name): FileChange[] => {
    const [was, is, path] = [old.get(name), now.get(name), folder + Buffer.from(name, 'latin1').toString()];
    if (isDirectory(is ?? was)) return diffTrees(objects, was?.oid, is?.oid, path);
    if (is) return [{ path, blob: is.oid, mode: is.mode, how: was ? 'edited' : 'added' }];
    return [{ path, blob: was?.oid ?? '', mode: '000000', how: 'removed' }];
  });
}

/** Parents first. Undefined if the range is too long or has a merge. */
export function readShortRange(objects: Objects, range: Range): Commit[] | undefined {
  return walk(objects, range)?.map(({ oid, tree, parents: [parent], author, message }) => {
    const commit = { oid, author, message, changes: diffTrees(objects, parent && objects.commit(parent).tree, tree) };
    markMoves(commit);
    return commit;
  });
}

/** The output of `git rev-list` for the range, parents first. */
export function listCommits(store: Store, { tips, except }: Range): Buffer {
  const revisions = [...tips.flatMap((tip) => tip ?? []), ...except.flatMap((tip) => (tip ? `^${tip}` : []))];
  return git(store.git, ['rev-list', '--reverse', '--topo-order', ...revisions]);
}

export function isAncestor(store: Store, ancestor: string, descendant: string): boolean {
  const beyond = withObjects(store.git.cwd, (objects) => walk(objects, { tips: [ancestor], except: [descendant] }));
  if (beyond) return beyond.length === 0;
  return askGit(store.git, ['merge-base', '--is-ancestor', ancestor, descendant]) !== undefined;
}

/** Undefined when it is larger than `maxBytes`. */
export function readBlob(store: Store, blob: string, maxBytes: number): Buffer | undefined {
  return withObjects(store.git.cwd, (objects) => objects.blob(blob, maxBytes));
}

export function isRegularFile({ mode }: { mode: string }): boolean {
  return mode.startsWith('100');
}

/** Identifies an added file across replays, which change commit ids. */
export function fileKey({ path, blob }: Pick<FileChange, 'path' | 'blob'>): string {
  return `${blob} ${path}`;
}
