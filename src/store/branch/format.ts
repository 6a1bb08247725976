import { FORMAT_FILE, folderOf } from '../../mail/layout.ts';
import { askGit } from '../../system/git.ts';
import { withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { firstCommit } from './create-repository.ts';
import { isRegularFile } from './history.ts';

const MAX_BYTES = 4096;

/** The format version in a commit's `mailbox.json`, or 0 if there is none. */
export function readFormat(store: Store, commit: string | undefined): number {
  const text = withObjects(store.git.cwd, (objects) => {
    const file = commit && objects.entryAt(commit, FORMAT_FILE);
    return file && isRegularFile(file) ? objects.blob(file.oid, MAX_BYTES) : '';
  });
  return Number(/"format"\s*:\s*(\d{1,9})\b/.exec(String(text))?.[1] ?? 0);
}

export function namesFormat(store: Store, commit: string): boolean {
  if (readFormat(store, commit) > 0) return true;
  const roots = askGit(store.git, ['rev-list', '--max-parents=0', commit])?.split('\n') ?? [];
  return roots.some((root) => readFormat(store, root) > 0);
}

/** Whether the tree has only mailbox files. A purge can remove `mailbox.json` and leave such a tree. */
export function holdsOnlyMail(store: Store, commit: string): boolean {
  const own = firstCommit().files.map(({ path }) => path);
  const entries = withObjects(store.git.cwd, (objects) => objects.tree(objects.commit(commit).tree));
  return entries.every(({ name }) => own.includes(name) || folderOf(`${name}/`));
}
