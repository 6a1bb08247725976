import { git, userPlace } from './git.ts';

export interface ConfigEntry {
  scope: string;
  /** The config file that set it. A relative path starts at the work tree's root. */
  file?: string;
  /** With its section and last part in lower case, as git lists it. */
  key: string;
  value: string;
}

/** All git config that applies in the user's repository, in git's order. */
export function readGitConfig(top: string, env: NodeJS.ProcessEnv): ConfigEntry[] {
  const listing = git(userPlace(top, env), ['config', '--list', '--show-scope', '--show-origin', '-z']).toString();
  return [...listing.matchAll(/([^\0]+)\0(?:file:([^\0]+)|[^\0]+)\0([^\0\n]+)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = '', file, key = '', value = 'true']) => ({ scope, file, key, value }),
  );
}

export function setGitConfig(top: string, env: NodeJS.ProcessEnv, key: string, value: string): void {
  git(userPlace(top, env), ['config', key, value]);
}

export function configValues(config: ConfigEntry[], key: string): string[] {
  return config.filter((entry) => entry.key === key).map((entry) => entry.value);
}

/** Passes config as `GIT_CONFIG_*` variables, since other users can see `-c` arguments in `ps`. */
export function configVariables(settings: [key: string, value: string][]): NodeJS.ProcessEnv {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(settings.length) };
}
