// The tools are approved in advance and run outside any sandbox, so the paths that a model gives are confined to the
// worktree.

import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { attachmentTooLarge, LIMITS } from '../../mail/limits.ts';
import { oneLine } from '../../mail/text.ts';
import type { AttachedFile } from '../../operations/sending/compose.ts';
import { absolutePath, pathFromTop } from '../../operations/teamwork/reserved-paths.ts';
import type { Store } from '../../store/store.ts';
import { isTracked } from '../../system/work-tree.ts';

const refusal = (typed: string, cause: string): MailboxError =>
  new MailboxError('not_allowed', `${JSON.stringify(oneLine(typed, 200))} ${cause}`);

function isInside(folder: string, path: string): boolean {
  return relative(realpathSync.native(folder), path).split(sep)[0] !== '..';
}

/** Splits a path into names as macOS compares them: ignoring letter case and some invisible characters. */
function namesIn(path: string): string[] {
  return path
    .replace(/\p{Cf}/gu, '')
    .toLowerCase()
    .split(sep);
}

const isHidden = (path: string): boolean => namesIn(path).some((name) => name.startsWith('.'));

/** Resolves symlinks. The end of the path need not exist, but a dangling link is an error. */
function realPath(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(realPath(dirname(path)), basename(path));
}

function confine(store: Store, typed: string): string {
  const { top, gitDir, commonDir } = store.repository;
  const path = realPath(absolutePath(store, typed));
  if (!isInside(top, path)) throw refusal(typed, `leads outside the worktree. Use a path in ${top}.`);
  const isGits = namesIn(relative(realpathSync.native(top), path)).includes('.git');
  if (isGits || isInside(gitDir, path) || isInside(commonDir, path))
    throw refusal(typed, "is among git's own files. Use a path outside them.");
  return path;
}

function explained<T>(typed: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof MailboxError) throw error;
    throw new MailboxError('usage', `Cannot use ${oneLine(typed, 200)}: ${messageOf(error)}. Check the path.`);
  }
}

/** The server's worktree, or a linked one inside it, such as those that Claude Code makes in `.claude/worktrees`. */
function worktreeOf(store: Store, path: string): string {
  const folder = dirname(path);
  const isLinked = lstatSync(join(folder, '.git'), { throwIfNoEntry: false })?.isFile();
  return isLinked || folder === realpathSync.native(store.repository.top) ? folder : worktreeOf(store, folder);
}

/** Untracked hidden files, such as `.env` and `.npmrc`, often hold secrets that the secret scan cannot recognise. */
function refuseLocalSettings(store: Store, typed: string, path: string): void {
  const fromTop = relative(worktreeOf(store, path), path);
  if (isHidden(fromTop) && !isTracked(path, store.env))
    throw refusal(
      typed,
      'is hidden and not tracked by git, so it may hold secrets. A person can send it from a shell.',
    );
}

function readConfined(store: Store, typed: string): Buffer {
  const path = confine(store, typed);
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const opened = fstatSync(descriptor);
    if (!opened.isFile()) throw refusal(typed, 'is not a file. For a folder, attach an archive of it.');
    refuseLocalSettings(store, typed, path);
    if (opened.size > LIMITS.attachmentBytes) throw attachmentTooLarge(oneLine(typed, 200));
    // Check again: a parent folder may have been replaced by a symlink since `confine`.
    const named = lstatSync(confine(store, typed));
    if (named.ino !== opened.ino || named.dev !== opened.dev)
      throw refusal(typed, 'changed as it was read. Try again.');
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function readFromWorktree(store: Store, paths: string[]): AttachedFile[] {
  // Read one more than the limit, so that the operation reports too many.
  return paths
    .slice(0, LIMITS.attachments + 1)
    .map((typed) => ({ name: basename(typed), content: explained(typed, () => readConfined(store, typed)) }));
}

/**
 * Refuses the worktree's root and hidden folders: the sender names the files, and one could become an agent's settings.
 */
export function folderToSaveIn(store: Store, typed: string): string {
  return explained(typed, () => {
    const path = confine(store, typed);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
      throw refusal(typed, 'is a file. Name a folder, such as "attachments".');
    const fromTop = pathFromTop(store, path);
    if (!fromTop || isHidden(fromTop))
      throw refusal(
        typed,
        'is the top of the worktree or a hidden folder, where agents keep their settings. Name another folder, such as "attachments".',
      );
    return path;
  });
}
