import { join, resolve } from 'node:path';
import type { Scope, Settings } from './settings.ts';

export interface Location {
  path: string;
  /** Uninstall removes empty parent folders up to this one, but not this one. */
  base: string;
}

/** Resolves the path of a harness's file. Undefined for user scope when there is no home folder. */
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
  // `.claude.json` is normally beside `.claude`, but is inside it when `CLAUDE_CONFIG_DIR` is set.
  if (moved && name.startsWith(folder)) return under(moved, name.replace(`${folder}/`, ''));
  const home = (homeVariable && env[homeVariable]) || env.HOME;
  return home ? under(home, name) : undefined;
}
