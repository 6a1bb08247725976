/**
 * A hook that we cannot edit (a symlink, another language, not executable) is moved to a sibling of the hooks folder.
 * templates/hooks/run-previous runs it from there.
 */
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../system/files.ts';
import { HOOK_NAMES, type HookName } from './hook-script.ts';
import { isLink } from './user-files.ts';

const SUFFIX = '.before-mailbox';

export function keptFolder(folder: string): string {
  return folder + SUFFIX;
}

export function runsPreviousHook(text: string): boolean {
  return text.includes(`$mailbox_hooks${SUFFIX}`);
}

function isLinkBack(folder: string, name: string): boolean {
  const path = join(keptFolder(folder), name);
  return isLink(path) && readlinkSync(path) === join(folder, name);
}

export function isKept(folder: string, hook: HookName): boolean {
  return (
    lstatSync(join(keptFolder(folder), hook), { throwIfNoEntry: false }) !== undefined && !isLinkBack(folder, hook)
  );
}

export function keep(folder: string, hook: HookName): void {
  mkdirSync(keptFolder(folder), { recursive: true });
  // The folder may be in a work tree.
  writeFileSync(join(keptFolder(folder), '.gitignore'), '*\n');
  renameSync(join(folder, hook), join(keptFolder(folder), hook));
}

/** Moves the user's hook back over our script at `standIn`. */
export function restore(folder: string, hook: HookName, standIn: string): void {
  if (isKept(folder, hook)) renameSync(join(keptFolder(folder), hook), standIn);
  else rmSync(standIn);
}

/** Removes the folder once no hook runs from it. Files that a hook created there are moved to the real hooks folder. */
export function tidyKeptFolder(folder: string): void {
  const kept = keptFolder(folder);
  if (!existsSync(kept) || HOOK_NAMES.some((hook) => runsPreviousHook(readIfPresent(join(folder, hook)) ?? ''))) return;
  for (const name of readdirSync(kept).filter((entry) => entry !== '.gitignore')) {
    const path = join(kept, name);
    const isAlias = isLink(path) && HOOK_NAMES.some((hook) => readlinkSync(path) === hook);
    if (isAlias || isLinkBack(folder, name)) rmSync(path);
    else if (!existsSync(join(folder, name))) renameSync(path, join(folder, name));
  }
  if (readdirSync(kept).some((name) => name !== '.gitignore')) return;
  rmSync(join(kept, '.gitignore'), { force: true });
  rmdirSync(kept);
}
