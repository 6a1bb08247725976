/** Writes and removes the user's own files, preserving symlinks and modes. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  statSync,
  truncateSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { MailboxError, messageOf } from '../mail/errors.ts';
import { errnoOf, replaceFile } from '../system/files.ts';

export function isLink(path: string): boolean {
  // `lstat` throws for a path below a file, as under a `core.hooksPath` of /dev/null.
  const inFolder = existsSync(`${dirname(path)}/`);
  return inFolder && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Like `realpath`, but the path need not exist. */
export function realLocation(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = realLocation(dirname(path));
  return isLink(path) ? realLocation(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder + sep);
}

/** Node's own message would name our temporary file, or no file at all. */
export function cannotChange(path: string, error: unknown): MailboxError {
  const cause = messageOf(error).replace(/, \w+( '.*)?$/, '');
  return new MailboxError('bad_settings', `${path} cannot be changed (${cause}). Correct that, then run this again.`);
}

/** A bind-mounted file, as in a dev container, can be written but not replaced or deleted. */
function cannotBeReplaced(error: unknown): boolean {
  return ['EBUSY', 'EXDEV', 'EACCES', 'EPERM', 'EROFS'].includes(errnoOf(error) ?? '');
}

/** Truncates after writing, so that a reader never sees an empty file. */
function overwrite(path: string, content: string): void {
  writeFileSync(path, content, { flag: 'r+', flush: true });
  truncateSync(path, Buffer.byteLength(content));
}

function replaceOrOverwrite(path: string, content: string, modeIfNew?: number): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  mkdirSync(dirname(path), { recursive: true });
  try {
    replaceFile(path, content, mode ?? modeIfNew);
    // The umask may have removed bits from the new file's mode.
    if (mode !== undefined) chmodSync(path, mode);
  } catch (error) {
    if (mode === undefined || !cannotBeReplaced(error)) throw error;
    overwrite(path, content);
  }
}

/** Follows symlinks, and keeps the file's mode. */
export function rewrite(path: string, content: string, modeIfNew?: number): void {
  try {
    replaceOrOverwrite(realLocation(path), content, modeIfNew);
  } catch (error) {
    throw cannotChange(path, error);
  }
}

/**
 * Deletes a file and any folders below `base` that this empties. If it cannot be deleted, writes `blank` to it instead.
 */
export function removeWithFolders(path: string, base: string, blank = ''): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (!cannotBeReplaced(error)) throw cannotChange(path, error);
    rewrite(path, blank);
  }
  removeEmptyFolders(dirname(path), base);
}

export function removeEmptyFolders(deepest: string, base: string): void {
  for (let folder = deepest; isWithin(base, folder); folder = dirname(folder)) {
    try {
      rmdirSync(folder);
    } catch {
      // It is not empty, or is a symlink or a mount point.
      return;
    }
  }
}
