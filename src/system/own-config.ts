// Settings that choose a command to run or a server to contact. They are read from `.git/config` alone, without
// includes: an included file may be tracked, and then anyone who can push could set them.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from './files.ts';
import { askGit, git, userPlace } from './git.ts';
import type { Repository } from './repository.ts';

export type OwnSetting = 'notify' | 'signal';

interface InClone {
  repository: Repository;
  env: NodeJS.ProcessEnv;
}

const known = new Map<string, { text: string; values: string[] }>();

const pathOf = ({ repository }: InClone): string => join(repository.commonDir, 'config');

/** Every value of `mailbox.<name>`. Runs git only if the file mentions `name` and has changed since the last call. */
export function ownSetting(clone: InClone, name: OwnSetting): string[] {
  const path = pathOf(clone);
  const text = readIfPresent(path) ?? '';
  if (!new RegExp(`\\b${name}\\s*=`, 'i').test(text)) return [];
  const last = known.get(`${name} ${path}`);
  if (last?.text === text) return last.values;
  const listing = askGit(userPlace('/', clone.env), ['config', '--file', path, '-z', '--get-all', `mailbox.${name}`]);
  const values = listing?.split('\0').slice(0, -1) ?? [];
  known.set(`${name} ${path}`, { text, values });
  return values;
}

/** Adds and removes only the differences, so that a concurrent reader never misses a value that is kept. */
export function saveOwnSetting(clone: InClone, name: OwnSetting, values: string[]): void {
  const edit = (flags: string[], value: string): Buffer =>
    git(userPlace('/', clone.env), ['config', '--file', pathOf(clone), ...flags, '--', `mailbox.${name}`, value]);
  const earlier = new Set(ownSetting(clone, name));
  for (const value of new Set(values)) if (!earlier.delete(value)) edit(['--add'], value);
  for (const value of earlier) edit(['--fixed-value', '--unset-all'], value);
}

export function ownConfigChangedAt(clone: InClone): number {
  return statSync(pathOf(clone)).mtimeMs;
}

export function meansOff(value: string): boolean {
  return /^(off|none|no|false|)$/i.test(value.trim());
}
