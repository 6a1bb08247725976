// Caches `git config --list`, to save a process in every command that talks to the remote. The cache stores a stat of
// every file that git read or looked for, and is valid only while those are unchanged.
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

/** The keys that `findRemote` reads. */
const WANTED =
  /^(http|credential|url|protocol|ssh|safe|remote|user|committer|gpg)\.|^mailbox\.(commit|seatasauthor)|^commit\.gpgsign$|^core\.(sshcommand|askpass|gitproxy)$/;
/** Never cache credentials: the copy would remain after they are removed from the config, as at the end of a CI job. */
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
/** On macOS, /usr/bin/git runs the git that this symlink points to. */
const XCODE_CHOICE = '/var/db/xcode_select_link';
/** Some file systems have 2 s timestamps, so a file newer than this could change again with the same stat. */
const SETTLED_MS = 2000;

function stateOf(file: string): string {
  const stat = existsSync(file) ? statSync(file) : undefined;
  return stat ? `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : '';
}

function stampOf({ env, repository }: Store, files: string[]): string {
  // Include which git is on PATH, since each installation has its own system config.
  const program = env.PATH?.split(':').find((folder) => existsSync(`${folder}/git`));
  const states = [`${program}/git`, XCODE_CHOICE, ...files].map(stateOf);
  return JSON.stringify([repository, process.getuid?.(), VARIABLES.map((name) => env[name]), states]);
}

/** Does not normalise, because `..` after a symlink must be resolved by the kernel. */
function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/**
 * Every file that can affect the config, except an empty or absent system config. Undefined if a path cannot be
 * resolved.
 */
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

/** The path of the system config. Before git 2.42, the only way to get it is to have git pass it to an editor. */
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
  // Check again after taking the stamp, in case a file changed since git read it.
  if (!files.every(isSettled)) return;
  // A recursive mkdir would recreate a clone that is being deleted.
  if (!existsSync(dirname(path))) mkdirSync(dirname(path));
  replaceFile(path, JSON.stringify(cached), 0o600);
}

/** The user's git config, including at least the `WANTED` keys. */
export function remoteConfig(store: Store): ConfigEntry[] {
  const { env, repository, directory, writable } = store;
  if (env.GIT_CONFIG_COUNT || env.GIT_CONFIG_PARAMETERS || !writable) return readGitConfig(repository.top, env);
  // One cache file per worktree, since each can have its own config.
  const path = join(directory, 'git-config', `${basename(repository.gitDir).replace(/^\./, '_')}.json`);
  try {
    const { files, stamp, entries }: Cached = JSON.parse(readIfPresent(path) ?? '{}');
    if (stamp && stamp === stampOf(store, files)) return entries;
  } catch {
    // The cache is corrupt or unreadable, so ask git.
  }
  const readAt = Date.now();
  const config = readGitConfig(repository.top, env);
  try {
    keep(store, path, config, readAt);
  } catch {
    // The cache could not be written, as on a full disk. The next call asks git again.
  }
  return config;
}
