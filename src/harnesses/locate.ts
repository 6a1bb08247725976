import { join, resolve } from 'node:path';
import type { Scope, Settings } from './settings.ts';

export interface Location {
  path: string;
  /** The folder that stays, even if the file was all that it held. */
  base: string;
}

/** Where one of a harness's files is. Undefined for the user's, if there is no home. */
export function locate(
  name: string,
  { folder, folderVariable, homeVariable }: Settings,
  scope: Scope,
  { top, env }: { top: string; env: NodeJS.ProcessEnv },
): Location | undefined {
  const under = (base: string, rest: string): Location => ({
    path: join(resolve(top, base), rest),
    base: resolve(top, base),
  });
  if (scope === 'project') return under(top, name);

  const moved = folderVariable && env[folderVariable];
  // Claude Code's `.claude.json` sits beside its folder, but inside one that was moved.
  if (moved && name.startsWith(folder)) return under(moved, name.replace(`${folder}/`, ''));
  const home = (homeVariable && env[homeVariable]) || env.HOME;
  return home ? under(home, name) : undefined;
}
