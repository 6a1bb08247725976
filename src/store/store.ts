import { accessSync, constants, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { fingerprintOf, type MachineKey } from '../mail/machine-key.ts';
import { flush, readIfPresent, replaceFile } from '../system/files.ts';
import { type GitPlace, KEEP_HEAP } from '../system/git.ts';
import { findKey } from '../system/keys.ts';
import { block } from '../system/pause.ts';
import type { Repository } from '../system/repository.ts';
import { type Database, inodeOf, isSqliteError, openDatabase, type Schema } from './database.ts';
import { INDEX_SCHEMA, STATE_SCHEMA } from './schemas.ts';

/** What `init` chose. */
export interface CloneConfig {
  branch: string;
  /** The name of one of the clone's remotes, or a URL. Without it, mail is local. */
  remote?: string;
  /** The user has accepted that strangers can read the remote. */
  public?: boolean;
  /** The harnesses whose user settings `init` changed from this clone, and `uninstall` therefore undoes. */
  agents?: string[];
}

/** Everything under `<git common dir>/mailbox`, which all worktrees of a clone share. */
export interface Store {
  repository: Repository;
  env: NodeJS.ProcessEnv;
  directory: string;
  config: CloneConfig;
  /** For running git in the mailbox's own bare repository, where none of the user's config applies. */
  git: GitPlace;
  writable: boolean;
  key?: MachineKey;
  /** The key's fingerprint. */
  machine?: string;
  index: Database;
  state: Database;
  /** Told how a long fetch or index is going, and with nothing when it ends. */
  progress?: (text?: string) => void;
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

function canWrite(directory: string): boolean {
  try {
    accessSync(directory, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

export function deleteDatabase(path: string): void {
  for (const file of [`${path}-journal`, path]) rmSync(file, { force: true });
}

/** A database that cannot be opened starts again, empty: in memory where nothing can be written. */
function openOrRestart(path: string, schema: Schema, writable: boolean): Database {
  try {
    if (!writable && !existsSync(path)) return openDatabase(':memory:', schema);
    const database = openDatabase(path, schema, !writable);
    return writable || database.value('PRAGMA user_version') ? database : openDatabase(':memory:', schema);
  } catch (error) {
    if (!isSqliteError(error, 'corrupt', 'notADatabase', 'readOnly')) throw error;
    if (writable) deleteDatabase(path);
    return openDatabase(writable ? path : ':memory:', schema);
  }
}

export function openStore(repository: Repository, env: NodeJS.ProcessEnv, config: CloneConfig): Store {
  const directory = storeDirectory(repository);
  const writable = canWrite(directory);
  const key = findKey(env);
  return {
    repository,
    env,
    directory,
    config,
    git: storeGitPlace(repository, env),
    writable,
    key,
    machine: key && fingerprintOf(key.publicKey),
    index: openOrRestart(join(directory, INDEX_FILE), INDEX_SCHEMA, writable),
    state: openOrRestart(join(directory, STATE_FILE), STATE_SCHEMA, writable),
  };
}

export function isIntact(store: Store): boolean {
  return existsSync(configPath(store.repository)) && existsSync(join(store.git.cwd, 'HEAD'));
}

export function requireIntact(store: Store): void {
  if (isIntact(store)) return;
  throw new MailboxError('not_initialised', `Part of ${store.directory} has been deleted. Run \`mailbox init\`.`);
}

/** Follows a database that another process, or the user, has deleted or rebuilt. */
export function reopenReplaced(store: Store): void {
  for (const [name, schema] of [
    ['index', INDEX_SCHEMA],
    ['state', STATE_SCHEMA],
  ] as const) {
    const { path, inode } = store[name];
    if (inodeOf(path) === inode) continue;
    // The whole clone may be on its way out, and a new file in it would make that `rm -r` fail.
    if (!existsSync(path)) block(TIME_TO_DELETE_A_CLONE_MS);
    requireIntact(store);
    store[name].close();
    store[name] = openOrRestart(path, schema, store.writable);
  }
}

/** Leaves an empty index for the next catch-up to fill. Needs the write lock. */
export function discardIndex(store: Store): void {
  store.index.close();
  if (store.writable) deleteDatabase(store.index.path);
  store.index = openDatabase(store.writable ? store.index.path : ':memory:', INDEX_SCHEMA);
}

/** A first index is built beside its place with no journal, which halves the writing, and moved there whole. */
export async function buildIndexAside<T>(store: Store, build: () => Promise<T>): Promise<T> {
  const path = join(store.directory, INDEX_FILE);
  const draft = `${path}.new`;
  store.index.close();
  deleteDatabase(draft);
  try {
    store.index = openDatabase(draft, INDEX_SCHEMA);
    store.index.exec('PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF');
    const result = await build();
    flush(draft);
    rmSync(`${path}-journal`, { force: true });
    renameSync(draft, path);
    return result;
  } finally {
    store.index.close();
    deleteDatabase(draft);
    store.index = openOrRestart(path, INDEX_SCHEMA, true);
  }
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
