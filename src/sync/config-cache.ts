// Spares each command that talks to the remote a `git config --list`. The answer is kept with the state of everything
// that git read, or would have read had it been there, and is used only while all of that is unchanged.
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Store } from '../store/store.ts';
import { readIfPresent, replaceFile } from '../system/files.ts';
import { askGit, userPlace } from '../system/git.ts';
import { type ConfigEntry, readGitConfig } from '../system/git-config.ts';

interface Cached {
  files: string[];
  stamp: string;
  entries: ConfigEntry[];
}

/** All that `findRemote` reads. */
const WANTED =
  /^(http|credential|url|protocol|ssh|safe|remote|user|committer|gpg)\.|^mailbox\.(commit|seatasauthor)|^commit\.gpgsign$|^core\.(sshcommand|askpass|gitproxy)$/;
/** A copy of a credential would outlive its removal from the config, as at the end of a CI job. */
const MAY_BE_SECRET = /extraheader|https?:\/\/\S*[@?]|:[^\s/]*@|password|sshpass|token|secret/i;
const INCLUDE = /^include(if\..*)?\.path$/;
const VARIABLES = [
  'HOME',
  'XDG_CONFIG_HOME',
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_SYSTEM',
  'GIT_CONFIG_NOSYSTEM',
  'DEVELOPER_DIR',
];
/** On a Mac, /usr/bin/git runs the git that this link leads to. */
const XCODE_CHOICE = '/var/db/xcode_select_link';
/** Some file systems keep times this coarsely, so a file that is newer could change again unnoticed. */
const SETTLED_MS = 2000;

function stateOf(file: string): string {
  const stat = existsSync(file) ? statSync(file) : undefined;
  return stat ? `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : '';
}

function stampOf({ env, repository }: Store, files: string[]): string {
  // Each git has a system config of its own.
  const program = env.PATH?.split(':').find((folder) => existsSync(`${folder}/git`));
  const states = [`${program}/git`, XCODE_CHOICE, ...files].map(stateOf);
  return JSON.stringify([repository, process.getuid?.(), VARIABLES.map((name) => env[name]), states]);
}

/** Not normalised, since `..` after a symbolic link is for the kernel to follow. */
function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/** The files that decide the config, but for the system's when it is empty or absent. Undefined if they cannot be told. */
function filesBehind({ env, repository }: Store, config: ConfigEntry[]): string[] | undefined {
  const { top, gitDir, commonDir } = repository;
  const includes = config.filter(({ key }) => INCLUDE.test(key));
  const origins = config.map(({ file = '' }) => from(top, file));
  if (includes.some(({ value }) => /^(~[^/]|%\()/.test(value)) || !origins.every(existsSync)) return undefined;
  const globals = [`${env.HOME}/.gitconfig`, `${env.XDG_CONFIG_HOME || `${env.HOME}/.config`}/git/config`];
  const followsBranch = includes.some(({ key }) => key.startsWith('includeif.onbranch:'));
  return [
    ...origins,
    ...(env.GIT_CONFIG_GLOBAL ? [from(top, env.GIT_CONFIG_GLOBAL)] : globals),
    join(commonDir, 'config'),
    join(gitDir, 'config.worktree'),
    ...includes.map(({ file = '', value }) =>
      from(
        dirname(from(top, file)),
        value.replace(/^~/, () => env.HOME ?? ''),
      ),
    ),
    ...(followsBranch ? [join(gitDir, 'HEAD'), join(gitDir, 'reftable/tables.list')] : []),
  ];
}

/** Before git 2.42, the only way to learn this path is to be the editor that git hands it to. */
function systemFile({ env, repository }: Store): string | undefined {
  return askGit(userPlace(repository.top, { ...env, GIT_EDITOR: 'echo' }), ['config', '--system', '--edit']);
}

function keep(store: Store, path: string, config: ConfigEntry[], readAt: number): void {
  const entries = config.filter(({ key }) => WANTED.test(key));
  const known = filesBehind(store, config);
  const isSettled = (file: string): boolean => !existsSync(file) || statSync(file).ctimeMs < readAt - SETTLED_MS;
  if (!known?.every(isSettled) || entries.some(({ key, value }) => MAY_BE_SECRET.test(`${key} ${value}`))) return;
  const system = systemFile(store);
  if (!system) return;
  const files = [...new Set([...known, system])];
  const cached: Cached = { files, stamp: stampOf(store, files), entries };
  // Asked after the stamp is taken, so that it cannot hold a change that git did not see.
  if (!files.every(isSettled)) return;
  // Not recursive, which would bring back a clone that is being deleted.
  if (!existsSync(dirname(path))) mkdirSync(dirname(path));
  replaceFile(path, JSON.stringify(cached), 0o600);
}

/** The user's git config, as far as it bears on the remote. */
export function remoteConfig(store: Store): ConfigEntry[] {
  const { env, repository, directory, writable } = store;
  if (env.GIT_CONFIG_COUNT || env.GIT_CONFIG_PARAMETERS || !writable) return readGitConfig(repository.top, env);
  // Each worktree may have settings of its own.
  const path = join(directory, 'git-config', `${basename(repository.gitDir).replace(/^\./, '_')}.json`);
  try {
    const { files, stamp, entries }: Cached = JSON.parse(readIfPresent(path) ?? '{}');
    if (stamp && stamp === stampOf(store, files)) return entries;
  } catch {
    // It is damaged, or another user's.
  }
  const readAt = Date.now();
  const config = readGitConfig(repository.top, env);
  try {
    keep(store, path, config, readAt);
  } catch {
    // On a full disk, git is asked each time.
  }
  return config;
}
