import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Store } from '../store/store.ts';
import { type ConfigEntry, configValues, readGitConfig } from '../system/git-config.ts';
import { mainCheckout, readRefFile } from '../system/repository.ts';
import { remoteConfig } from './config-cache.ts';
import { RemoteError } from './failures.ts';
import { sameRepository, withoutCredentials } from './urls.ts';
import { type UserCommits, userCommitsIn } from './user-commit-settings.ts';

/** The name of the temporary remote that we define for each git command. */
export const REMOTE_NAME = 'git-mailbox-remote';

export interface Remote {
  /** The URL after `insteadOf`, without credentials. */
  address: string;
  branchRef: string;
  /** Where git runs, so that relative paths in the user's config resolve as they do for the user. */
  cwd: string;
  /** Set when the remote is a local path. */
  directory?: string;
  /** The user's git settings for reaching it, such as credential helpers and proxies. */
  settings: [string, string][];
  /** Set when `mailbox.commitAsUser` is on. */
  userCommits?: UserCommits;
}

export type RemoteSource = Pick<Store, 'repository' | 'env' | 'config'>;

const TRANSPORT_SETTING = /^(http|credential|url|protocol|ssh|safe)\.|^core\.(sshcommand|askpass|gitproxy)$/;
const REMOTE_SETTINGS = ['proxy', 'proxyauthmethod', 'uploadpack', 'receivepack', 'vcs'];

/**
 * Git in mail.git does not read the clone's config (where CI keeps its token) or its conditional includes, so we pass
 * every transport setting. Multi-valued keys are reset first, or their global values would apply twice.
 */
function transportSettings(config: ConfigEntry[]): [string, string][] {
  const entries = config.filter(({ key }) => TRANSPORT_SETTING.test(key));
  const lists = entries.filter(({ key, scope }) => /\.(extraheader|helper)$/.test(key) && /global|system/.test(scope));
  return [
    ...lists.map(({ key }): [string, string] => [key, '']),
    ...entries.map(({ key, value }): [string, string] => [key, value]),
  ];
}

/** Drops a CI checkout's Authorization header, which would override the token in a separate remote's URL. */
function withoutCheckoutToken(config: ConfigEntry[]): ConfigEntry[] {
  return config.filter(
    ({ scope, key, value }) => !(scope === 'local' && key.endsWith('.extraheader') && /^authorization:/i.test(value)),
  );
}

function rewritten(config: ConfigEntry[], setting: 'insteadof' | 'pushinsteadof', url: string): string | undefined {
  const [rule] = config
    .filter(({ key, value }) => key.startsWith('url.') && key.endsWith(`.${setting}`) && url.startsWith(value))
    .sort((a, b) => b.value.length - a.value.length);
  return rule && rule.key.slice('url.'.length, -`.${setting}`.length) + url.slice(rule.value.length);
}

export function isRemoteName(remote: string): boolean {
  return !/[/:]/.test(remote);
}

export function findRemote(
  { repository, env, config: { remote = '', branch } }: RemoteSource,
  config = readGitConfig(repository.top, env),
): Remote {
  const own = (setting: string): string[] => configValues(config, `remote.${remote}.${setting}`);
  const url = own('url')[0] ?? (isRemoteName(remote) ? undefined : remote);
  if (!url) {
    throw new RemoteError(
      'offline',
      `This clone has no remote called ${remote}. Run \`mailbox init --remote <name or URL>\`.`,
    );
  }
  const target = rewritten(config, 'insteadof', url) ?? url;
  // Use a push URL only if it names the same repository. Any other is a fork or a mirror.
  const pushUrls = [...own('pushurl'), rewritten(config, 'pushinsteadof', url)];
  const pushUrl = pushUrls.find((other) => sameRepository(url, other)) ?? url;
  const cwd = mainCheckout(repository);
  const path = target.replace(/^file:\/\//, '').replace(/^~(?=\/)/, () => env.HOME ?? homedir());
  const remoteSettings = [
    ['url', url],
    ['pushurl', pushUrl],
    ...REMOTE_SETTINGS.map((name) => [name, own(name).at(-1)]),
  ];
  return {
    address: withoutCredentials(target),
    branchRef: `refs/heads/${branch}`,
    cwd,
    directory: /^[^/]*:/.test(path) ? undefined : resolve(cwd, path),
    settings: [
      ...transportSettings(/^https?:\/\/[^/]*:[^/]*@/i.test(remote) ? withoutCheckoutToken(config) : config),
      ...remoteSettings.flatMap(([name, value]): [string, string][] =>
        value ? [[`remote.${REMOTE_NAME}.${name}`, value]] : [],
      ),
    ],
    userCommits: userCommitsIn(config),
  };
}

const found = new WeakMap<Store['state'], { stamp: string; remote: Remote }>();

/** `findRemote`, cached for up to 10 s or until the clone's config changes. */
export function remoteOf(store: Store): Remote {
  const changed = statSync(join(store.repository.commonDir, 'config'), { throwIfNoEntry: false })?.mtimeMs;
  const stamp = `${changed} ${Math.floor(Date.now() / 10_000)} ${JSON.stringify(store.config)}`;
  const known = found.get(store.state);
  const remote = known?.stamp === stamp ? known.remote : findRemote(store, remoteConfig(store));
  found.set(store.state, { stamp, remote });
  return remote;
}

/** Reads a local remote's tip without starting git. Undefined for a network remote, or if the ref cannot be read. */
export function peekAtTip({ directory, branchRef }: Remote): string | undefined {
  const gitDir = directory && [join(directory, '.git'), directory].find((path) => existsSync(join(path, 'HEAD')));
  try {
    return gitDir && readRefFile(gitDir, branchRef);
  } catch {
    return undefined;
  }
}
