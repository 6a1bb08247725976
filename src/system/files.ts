import {
  accessSync,
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

export function readIfPresent(path: string): string | undefined {
  // Most of these files are usually absent, and checking is cheaper than an exception.
  if (!existsSync(path)) return undefined;
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'EISDIR', 'ESRCH'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Undefined if the file is missing, unreadable or not JSON. For caches, which a crash may leave empty. */
export function readJsonCache<T>(path: string): T | undefined {
  try {
    return JSON.parse(readIfPresent(path) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

/** Replaces a file atomically, by write and rename. */
export function replaceFile(path: string, content: string, mode?: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode, flush: true });
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw error;
  }
}

/** Adds a `.gitignore` of `*`, in case the folder is in a repository such as dotfiles. Returns whether it wrote. */
export function hideFromGit(folder: string): boolean {
  if (isHiddenFromGit(folder)) return false;
  const path = join(folder, '.gitignore');
  replaceFile(path, `${readIfPresent(path)?.replace(/[^\n]$/, '$&\n') ?? ''}*\n`);
  return true;
}

export function isHiddenFromGit(folder: string): boolean {
  return /^\*\r?$/m.test(readIfPresent(join(folder, '.gitignore')) ?? '');
}

export function permits(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

/** Fsyncs a file or a directory. */
export function flush(path: string): void {
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
