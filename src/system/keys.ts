import { linkSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fingerprintOf, formatKey, type MachineKey, parseKey } from '../mail/machine-key.ts';
import { errnoOf, flush, hideFromGit, readIfPresent, replaceFile } from './files.ts';
import { configFolder } from './user-folders.ts';

const OWNER_ONLY = 0o600;

export function keyPath(env: NodeJS.ProcessEnv): string {
  return join(configFolder(env), 'key');
}

export function readKeyFile(env: NodeJS.ProcessEnv): MachineKey | undefined {
  const text = readIfPresent(keyPath(env));
  return text === undefined ? undefined : parseKey(text, keyPath(env));
}

export function findKey(env: NodeJS.ProcessEnv): MachineKey | undefined {
  return env.MAILBOX_KEY ? parseKey(env.MAILBOX_KEY, 'MAILBOX_KEY') : readKeyFile(env);
}

/** Saves the key unless one exists, and returns the key on disk. Two first `init`s may race, and `link` picks one. */
export function createKeyFile(env: NodeJS.ProcessEnv, key: MachineKey): MachineKey {
  const path = keyPath(env);
  const draft = `${path}.${fingerprintOf(key.publicKey)}.new`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  hideFromGit(dirname(path));
  replaceFile(draft, `${formatKey(key)}\n`, OWNER_ONLY);
  try {
    linkSync(draft, path);
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  flush(dirname(path));
  return readKeyFile(env) ?? key;
}

/** Backs up the old key, which other mailboxes may still use, and returns the backup's path. */
export function replaceKeyFile(env: NodeJS.ProcessEnv, old: MachineKey, key: MachineKey): string {
  const backup = `${keyPath(env)}.${fingerprintOf(old.publicKey)}.old`;
  hideFromGit(dirname(backup));
  replaceFile(backup, `${formatKey(old)}\n`, OWNER_ONLY);
  replaceFile(keyPath(env), `${formatKey(key)}\n`, OWNER_ONLY);
  return backup;
}
