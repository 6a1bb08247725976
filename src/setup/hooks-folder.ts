import { constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { permits } from '../system/files.ts';
import { locateHooks, wouldShowInStatus } from '../system/work-tree.ts';
import type { Site } from './part.ts';
import { isWithin, realLocation } from './user-files.ts';

/** Where git looks for this repository's hooks. */
export interface HooksFolder {
  path: string;
  commonDir: string;
  /** It is outside the repository, as with a global `core.hooksPath`, so other repositories may use it. */
  shared: boolean;
}

export function hooksFolder({ top, env }: Site): HooksFolder {
  const located = locateHooks(top, env);
  const [path, commonDir] = [realLocation(located.path), realLocation(located.commonDir)];
  return { path, commonDir, shared: !isWithin(commonDir, path) && !isWithin(realLocation(top), path) };
}

/** Why we must not write this hook, or undefined if we may. */
export function obstacleTo(folder: HooksFolder, name: string, env: NodeJS.ProcessEnv): string | undefined {
  let nearest = folder.path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) return `core.hooksPath is ${folder.path}, which turns hooks off`;
  if (!permits(nearest, constants.W_OK)) return `${nearest} is read-only`;
  if (isWithin(folder.commonDir, folder.path)) return undefined;

  // Run git in the hooks folder, which may belong to another repository, such as the user's dotfiles.
  const path = join(folder.path, name);
  return wouldShowInStatus(nearest, path, env) ? `writing ${path} would show in git status` : undefined;
}
