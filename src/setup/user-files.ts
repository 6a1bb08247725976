/** Changes to files that are the user's, not ours. */
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { replaceFile } from '../system/files.ts';

export function isLink(path: string): boolean {
  // `lstat` throws for a path below a file, as under a `core.hooksPath` of /dev/null.
  const inFolder = existsSync(`${dirname(path)}/`);
  return inFolder && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Where a path leads through any links, whether or not something is there yet. */
export function realLocation(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  const folder = realLocation(dirname(path));
  return isLink(path) ? realLocation(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

export function isWithin(folder: string, path: string): boolean {
  return path.startsWith(folder + sep);
}

/** Writes through a link, and keeps the file's mode. */
export function rewrite(path: string, content: string, modeIfNew?: number): void {
  const target = realLocation(path);
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  mkdirSync(dirname(target), { recursive: true });
  replaceFile(target, content, mode ?? modeIfNew);
  // The umask has had its say in the new file's mode.
  if (mode !== undefined) chmodSync(target, mode);
}

/** Deletes a file, then each folder below `base` that this leaves empty. */
export function removeWithFolders(path: string, base: string): void {
  rmSync(path);
  for (let folder = dirname(path); isWithin(base, folder); folder = dirname(folder)) {
    if (isLink(folder) || readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
