// The user's clones that have a mailbox. `uninstall` reads the list to see whether the launcher is still needed, and
// `register` to find a seat that is bound in another clone. Each clone has its own folder, so writers need no lock:
// `path` holds its git directory, and an empty `seat-<identity>` marks each identity that has been bound there.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hideFromGit, readIfPresent, replaceFile } from './files.ts';
import { launcherPath } from './user-folders.ts';

export function cloneListFolder(env: NodeJS.ProcessEnv): string {
  return join(dirname(launcherPath(env)), 'clones');
}

function entryFor(env: NodeJS.ProcessEnv, commonDir: string): string {
  return join(cloneListFolder(env), createHash('sha256').update(commonDir).digest('hex').slice(0, 16));
}

const seatMarker = (entry: string, identity: string): string => join(entry, `seat-${identity}`);

export function hasMailbox(commonDir: string): boolean {
  return existsSync(join(commonDir, 'mailbox', 'clone.json'));
}

function readEntries(env: NodeJS.ProcessEnv): { entry: string; commonDir: string }[] {
  const folder = cloneListFolder(env);
  return (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []).flatMap((child) => {
    const entry = join(folder, child.name);
    const commonDir = child.isDirectory() && readIfPresent(join(entry, 'path'));
    return commonDir ? { entry, commonDir } : [];
  });
}

/** Adding a clone also drops those that have been deleted. Writes nothing if the clone, and `identity` if given, are listed already. */
export function noteClone(env: NodeJS.ProcessEnv, commonDir: string, identity?: string): void {
  const entry = entryFor(env, commonDir);
  if (!existsSync(join(entry, 'path'))) {
    for (const other of readEntries(env)) if (!hasMailbox(other.commonDir)) forgetClone(env, other.commonDir);
    mkdirSync(entry, { recursive: true, mode: 0o700 });
    hideFromGit(dirname(cloneListFolder(env)));
    replaceFile(join(entry, 'path'), commonDir);
  }
  if (identity && !existsSync(seatMarker(entry, identity))) writeFileSync(seatMarker(entry, identity), '');
}

export function forgetClone(env: NodeJS.ProcessEnv, commonDir: string): void {
  rmSync(entryFor(env, commonDir), { recursive: true, force: true });
}

/** The git directories of the listed clones that still have a mailbox. With `identity`, only those that have bound it. */
export function listedClones(env: NodeJS.ProcessEnv, identity?: string): string[] {
  return readEntries(env)
    .filter(({ entry, commonDir }) => (!identity || existsSync(seatMarker(entry, identity))) && hasMailbox(commonDir))
    .map(({ commonDir }) => commonDir);
}
