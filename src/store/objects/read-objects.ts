import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { errnoOf, readIfPresent } from '../../system/files.ts';
import {
  type CommitObject,
  DIRECTORY_MODE,
  type GitObject,
  isDirectory,
  namesIn,
  type ObjectType,
  parseCommit,
  parseTree,
  type TreeEntry,
} from './git-object.ts';
import { Pack } from './read-pack.ts';

/** The prefix of the packs that we write. It sorts after git's `pack-`, which `listPacks` relies on. */
export const OWN_PACK_PREFIX = 'written-';
/** The prefix of the packs of older history. It sorts before `pack-`. */
export const HISTORY_PACK_PREFIX = 'history-';

export function shallowFile(gitDir: string): string {
  return join(gitDir, 'shallow');
}

/** The commits at which a fetch of limited depth stopped. */
export function readShallow(gitDir: string): string[] {
  return readIfPresent(shallowFile(gitDir))?.match(/\w+/g) ?? [];
}

export function packFolder(gitDir: string): string {
  return join(gitDir, 'objects/pack');
}

/** Pack names without extensions. Ours come first, newest first, since most lookups are for recent objects. */
export function listPacks(gitDir: string): string[] {
  const names = readdirSync(packFolder(gitDir)).filter((name) => name.endsWith('.idx') && !name.startsWith('.'));
  return names
    .map((name) => name.slice(0, -'.idx'.length))
    .sort()
    .reverse();
}

/** Reads a repository's objects. It keeps pack files open, so close it soon. */
export class Objects {
  private readonly gitDir: string;
  private names: string[] | undefined;
  private shallow: string[] | undefined;
  private readonly packs = new Map<string, Pack>();

  constructor(gitDir: string) {
    this.gitDir = gitDir;
  }

  private findPacked(id: Buffer): [Pack, offset: number] | undefined {
    this.names ??= listPacks(this.gitDir);
    for (const name of this.names) {
      try {
        const pack = this.packs.get(name) ?? new Pack(`${packFolder(this.gitDir)}/${name}`);
        this.packs.set(name, pack);
        const offset = pack.offsetOf(id);
        if (offset !== undefined) return [pack, offset];
      } catch (error) {
        if (errnoOf(error) !== 'ENOENT') throw error;
      }
    }
    return undefined;
  }

  private find(oid: string): [Pack, offset: number] | string | undefined {
    // Retry a miss, since a repack in another process may have replaced the packs.
    for (let look = 0; look < 3; look++) {
      const packed = this.findPacked(Buffer.from(oid, 'hex'));
      const loose = packed ? '' : join(this.gitDir, 'objects', oid.slice(0, 2), oid.slice(2));
      if (packed || existsSync(loose)) return packed ?? loose;
      this.names = undefined;
    }
    return undefined;
  }

  has(oid: string): boolean {
    return this.find(oid) !== undefined;
  }

  /** Undefined when it is larger than `maxBytes`. */
  private read(oid: string, maxBytes = Number.POSITIVE_INFINITY): GitObject | undefined {
    try {
      const found = this.find(oid);
      if (!found) throw new Error('it is missing');
      if (typeof found !== 'string') return found[0].read(found[1], oid.length / 2, maxBytes);
      const bytes = inflateSync(readFileSync(found));
      const content = bytes.subarray(bytes.indexOf(0) + 1);
      const type = bytes.toString('latin1', 0, bytes.indexOf(' ')) as ObjectType;
      return content.length > maxBytes ? undefined : { type, content };
    } catch (error) {
      throw new MailboxError('storage', `Object ${oid} of ${this.gitDir} cannot be read: ${messageOf(error)}.`);
    }
  }

  /** Undefined when it is larger than `maxBytes`. */
  blob(oid: string, maxBytes: number): Buffer | undefined {
    return this.read(oid, maxBytes)?.content;
  }

  commit(oid: string): CommitObject {
    const commit = parseCommit(oid, (this.read(oid) as GitObject).content);
    this.shallow ??= readShallow(this.gitDir);
    return commit.parents.length > 0 && this.shallow.includes(oid)
      ? { ...commit, parents: [], isShallow: true }
      : commit;
  }

  tree(oid: string | undefined): TreeEntry[] {
    return oid ? parseTree((this.read(oid) as GitObject).content, oid.length / 2) : [];
  }

  /** The file or directory at a path of a commit's tree. */
  entryAt(commit: string, path: string): TreeEntry | undefined {
    const root = { mode: DIRECTORY_MODE, name: '', oid: this.commit(commit).tree };
    const step = (entry: TreeEntry | undefined, name: string): TreeEntry | undefined =>
      isDirectory(entry) ? this.tree(entry?.oid).find((child) => child.name === name) : undefined;
    return namesIn(path).reduce(step, root);
  }

  /** Everything but the directories under a path of a commit's tree, at any depth. */
  filesUnder(commit: string, folder: string): (TreeEntry & { path: string })[] {
    const walk = (path: string, entry: TreeEntry): (TreeEntry & { path: string })[] =>
      isDirectory(entry)
        ? this.tree(entry.oid).flatMap((child) => walk(`${path}/${child.name}`, child))
        : [{ ...entry, path }];
    const start = this.entryAt(commit, folder);
    return start ? walk(folder, start) : [];
  }

  close(): void {
    for (const pack of this.packs.values()) pack.close();
    this.packs.clear();
    this.names = undefined;
    this.shallow = undefined;
  }
}

export function withObjects<T>(gitDir: string, work: (objects: Objects) => T): T {
  const objects = new Objects(gitDir);
  try {
    return work(objects);
  } finally {
    objects.close();
  }
}
