// Paths can be typed from any folder or worktree, and are stored relative to the repository root.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import type { Thing } from '../../mail/holds.ts';
import { parsePattern } from '../../mail/path-patterns.ts';
import { refuseUnreadable } from '../../mail/pattern-parts.ts';
import { oneLine } from '../../mail/text.ts';
import type { Store } from '../../store/store.ts';
import { findRepository } from '../../system/repository.ts';

export function fileKind(path: string): 'file' | 'folder' | undefined {
  return existsSync(path) ? (statSync(path).isDirectory() ? 'folder' : 'file') : undefined;
}

function isWorktreeTop({ repository, env }: Store, folder: string): boolean {
  if (folder === repository.top) return true;
  if (!existsSync(join(folder, '.git'))) return false;
  try {
    return findRepository(folder, { ...env, MAILBOX_REPO: undefined }).commonDir === repository.commonDir;
  } catch {
    return false;
  }
}

/**
 * Makes an absolute path, which need not exist, relative to its worktree's root. Undefined if it is outside this clone.
 */
export function pathFromTop(store: Store, absolute: string): string | undefined {
  let existing = absolute;
  while (fileKind(existing) !== 'folder') existing = dirname(existing);
  const real = realpathSync.native(existing);
  for (let top = real; ; top = dirname(top)) {
    if (isWorktreeTop(store, top)) return relative(top, join(real, relative(existing, absolute)));
    if (top === dirname(top)) return undefined;
  }
}

/** With MAILBOX_REPO the caller can be outside the repository. Its paths are then relative to the root. */
export function absolutePath(store: Store, typed: string): string {
  const folder = pathFromTop(store, store.cwd) === undefined ? store.repository.top : store.cwd;
  return resolve(
    folder,
    typed.replace(/^~(?=\/|$)/, () => store.env.HOME ?? '~'),
  );
}

export function requirePathFromTop(store: Store, typed: string, whole = typed): string {
  const path = pathFromTop(store, absolutePath(store, typed));
  if (path !== undefined) return path;
  throw new MailboxError('usage', `The pattern ${oneLine(whole, 80)} leaves the repository. Name a path inside it.`);
}

export function parsePathThing(store: Store, typed: string): Thing {
  refuseUnreadable(typed.replace(/\\(?=\W)/g, ''));
  if (!typed.trim()) throw new MailboxError('usage', 'The pattern is empty. Name a file, a folder or a glob.');
  const existing = fileKind(absolutePath(store, typed));
  const wildFrom = existing ? -1 : typed.search(/[^/]*[*?{\\]/);
  if (wildFrom >= 0)
    return `path:${parsePattern(typed.slice(wildFrom), requirePathFromTop(store, typed.slice(0, wildFrom), typed))}`;
  const path = requirePathFromTop(store, typed);
  return `path:${parsePattern(`./${basename(path)}${typed.endsWith('/') ? '/' : ''}`, dirname(path).replace(/^\.$/, ''), existing)}`;
}
