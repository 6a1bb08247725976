import { isAbsolute, join } from 'node:path';

export function homeFolder(env: NodeJS.ProcessEnv): string {
  return env.HOME || process.getBuiltinModule('node:os').homedir();
}

/** The XDG spec says to ignore a relative path, which would resolve inside the caller's repository. */
function ourFolderIn(base: string | undefined, usual: string, env: NodeJS.ProcessEnv): string {
  return join(base && isAbsolute(base) ? base : join(homeFolder(env), usual), 'git-mailbox');
}

export function configFolder(env: NodeJS.ProcessEnv): string {
  return ourFolderIn(env.XDG_CONFIG_HOME, '.config', env);
}

export function cacheFolder(env: NodeJS.ProcessEnv): string {
  return ourFolderIn(env.XDG_CACHE_HOME, '.cache', env);
}

/** Relative to the home folder. It ignores XDG variables, so that shared harness settings work on every machine. */
export const LAUNCHER = '.local/share/git-mailbox/mailbox';

export function launcherPath(env: NodeJS.ProcessEnv): string {
  return join(homeFolder(env), LAUNCHER);
}
