// Git queries about the user's files, in whichever repository contains them.
import { basename, dirname, resolve } from 'node:path';
import { askGit, git, userPlace } from './git.ts';

export function locateHooks(top: string, env: NodeJS.ProcessEnv): { path: string; commonDir: string } {
  const locate = (...args: string[]): string =>
    resolve(
      top,
      git(userPlace(top, env), ['rev-parse', ...args])
        .toString()
        .slice(0, -1),
    );
  return { path: locate('--git-path', 'hooks'), commonDir: locate('--git-common-dir') };
}

/** Whether a new file at `path` would show in `git status`. `folder` is an existing folder above it. */
export function wouldShowInStatus(folder: string, path: string, env: NodeJS.ProcessEnv): boolean {
  const place = userPlace(folder, env);
  const inWorkTree = askGit(place, ['rev-parse', '--is-inside-work-tree']) === 'true';
  return inWorkTree && askGit(place, ['check-ignore', '--quiet', '--', path]) === undefined;
}

export function isTracked(path: string, env: NodeJS.ProcessEnv): boolean {
  return Boolean(askGit(userPlace(dirname(path), env), ['ls-files', basename(path)]));
}
