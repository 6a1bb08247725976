import { constants, existsSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { fingerprintOf, type MachineKey } from '../mail/machine-key.ts';
import { permits, readIfPresent, replaceFile } from '../system/files.ts';
import { type GitPlace, KEEP_HEAP } from '../system/git.ts';
import { findKey } from '../system/keys.ts';
import { block } from '../system/pause.ts';
import type { Repository } from '../system/repository.ts';
import { DatabaseFile } from './database-file.ts';
import { INDEX_SCHEMA } from './index/schema.ts';
import { STATE_SCHEMA } from './local/schema.ts';

/** What `init` chose. */
export interface CloneConfig {
  branch: string;
  /** The name of one of the clone's remotes, or a URL. Without it, mail is local. */
  remote?: string;
  /** The user passed `--public`, accepting that anyone can read the remote. */
  public?: boolean;
}

/**
 * One call's view of `<git common dir>/mailbox`, which all worktrees share. Calls in a process share the database
 * connections, but each has the config and key from when it started.
 */
export interface Store {
  readonly repository: Repository;
  readonly env: NodeJS.ProcessEnv;
  /** The caller's directory, against which relative paths are resolved. */
  readonly cwd: string;
  readonly directory: string;
  readonly config: CloneConfig;
  /** For running git in the mailbox's own bare repository, where none of the user's config applies. */
  readonly git: GitPlace;
  readonly writable: boolean;
  readonly key?: MachineKey;
  /** The key's fingerprint. */
  readonly machine?: string;
  readonly index: DatabaseFile;
  readonly state: DatabaseFile;
  /** Receives progress text during a long fetch or index, and no argument at the end. */
  readonly progress?: (text?: string) => void;
}

export const INDEX_FILE = `index-${INDEX_SCHEMA.version}.db`;
export const STATE_FILE = 'state.db';
const TIME_TO_DELETE_A_CLONE_MS = 300;

function storeDirectory(repository: Repository): string {
  return join(repository.commonDir, 'mailbox');
}

function configPath(repository: Repository): string {
  return join(storeDirectory(repository), 'clone.json');
}

export function readConfig(repository: Repository): CloneConfig | undefined {
  const text = readIfPresent(configPath(repository));
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw new MailboxError('storage', `${configPath(repository)} is damaged. Delete it and run \`mailbox init\`.`);
  }
}

export function writeConfig(repository: Repository, config: CloneConfig): void {
  replaceFile(configPath(repository), `${JSON.stringify(config, null, 2)}\n`, 0o600);
}

export function storeGitPlace(repository: Repository, env: NodeJS.ProcessEnv): GitPlace {
  const GIT_DIR = join(storeDirectory(repository), 'mail.git');
  const isolated = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1', LC_ALL: 'C' };
  return {
    cwd: GIT_DIR,
    env: { PATH: env.PATH, GIT_EXEC_PATH: env.GIT_EXEC_PATH, GIT_DIR, ...isolated, ...KEEP_HEAP },
  };
}

function keyOf(env: NodeJS.ProcessEnv, known?: MachineKey): Pick<Store, 'key' | 'machine'> {
  const found = findKey(env);
  // Reuse the object if the key is unchanged, since `loadPrivateKey` caches by identity.
  const key = found?.privateKey === known?.privateKey ? known : found;
  return { key, machine: key && fingerprintOf(key.publicKey) };
}

/** Where a call is made from. */
export interface Place extends Pick<Store, 'cwd' | 'env' | 'progress'> {
  /** Overrides SQLite's busy timeout. */
  timeoutMs?: number;
}

export function openStore(
  repository: Repository,
  { cwd, env, progress, timeoutMs }: Place,
  config: CloneConfig,
): Store {
  const directory = storeDirectory(repository);
  const writable = permits(directory, constants.W_OK);
  return {
    repository,
    env,
    cwd: resolve(cwd),
    directory,
    config,
    progress,
    git: storeGitPlace(repository, env),
    writable,
    ...keyOf(env),
    index: new DatabaseFile(join(directory, INDEX_FILE), INDEX_SCHEMA, writable, timeoutMs),
    state: new DatabaseFile(join(directory, STATE_FILE), STATE_SCHEMA, writable, timeoutMs),
  };
}

/** Rereads the config and the key, since `init` or `key import` may have run since the store was opened. */
export function withCurrentConfig(store: Store): Store {
  return { ...store, config: readConfig(store.repository) ?? store.config, ...keyOf(store.env, store.key) };
}

export function isIntact(store: Store): boolean {
  return existsSync(configPath(store.repository)) && existsSync(join(store.git.cwd, 'HEAD'));
}

export function requireIntact(store: Store): void {
  if (isIntact(store)) return;
  throw new MailboxError('not_initialised', `Part of ${store.directory} has been deleted. Run \`mailbox init\`.`);
}

/** Reopens any database whose file has been deleted or replaced. */
export function reopenReplaced(store: Store): void {
  for (const database of [store.index, store.state].filter(({ isReplaced }) => isReplaced)) {
    // If `rm -r` is deleting the clone, creating a file in it would make that fail. Wait, then check.
    if (!existsSync(database.path)) block(TIME_TO_DELETE_A_CLONE_MS);
    requireIntact(store);
    database.reopen();
  }
}

/** Other releases' indexes waste space, and may still contain erased mail. */
export function deleteOtherIndexes({ directory }: Store): void {
  const others = readdirSync(directory).filter((name) => /^index-\d+\.db/.test(name) && !name.startsWith(INDEX_FILE));
  for (const name of others) rmSync(join(directory, name), { force: true });
}

export function closeStore(store: Store): void {
  store.index.close();
  store.state.close();
}

export function requireWritable(store: Store): void {
  if (store.writable) return;
  throw new MailboxError(
    'read_only',
    `${store.directory} is read-only here, so nothing was written. In an agent's sandbox, use the tools of the mailbox MCP server instead (send, claim, reply, await, register); \`mailbox init --agent <name>\` installs it. Reading still works.`,
  );
}

export const REVOKED_KEY =
  "This machine's key is revoked, so nobody would accept what it signs. Run `mailbox key new | mailbox key import --replace`, then `mailbox init`.";

export function requireKey(store: Store): MachineKey {
  if (store.key) return store.key;
  throw new MailboxError('bad_key', 'This machine has no key. Run `mailbox init`, or set MAILBOX_KEY.');
}
