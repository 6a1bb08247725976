/**
 * V8's code cache for the command's bundles. V8 barely validates a cache: a corrupt one, or one from another patch
 * release of Node, crashes the process. So each file has a header that names the exact build, and stores its contents
 * twice. Comparing the two copies is quicker than loading a checksum function.
 */
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Script } from 'node:vm';
import { cacheFolder } from '../../system/user-folders.ts';

/** A hash of the bundles, which build.mjs fills in. */
declare const BUNDLE_HASH: string;

const DAY_MS = 24 * 60 * 60 * 1000;
const KEEP_UNUSED_MS = 14 * DAY_MS;

export interface Compiled {
  bundle: string;
  script: Script;
}

export interface CodeCache {
  code?: Buffer;
  /** The commands whose functions are cached. Absent for the cache in the package, which is complete. */
  commands?: string[];
}

/**
 * Identifies the bundles and the Node that a cache is valid for. The binary's size tells apart two builds of one
 * release, such as Homebrew's and nodejs.org's. V8 rejects a cache that was made with other flags.
 */
const BUILD_ID = JSON.stringify([
  BUNDLE_HASH,
  process.platform,
  process.arch,
  process.versions,
  statSync(process.execPath, { throwIfNoEntry: false })?.size,
  process.execArgv,
  process.env.NODE_OPTIONS ?? '',
]);
const BUILD_HASH = Buffer.from(BUILD_ID).reduce((hash, byte) => (Math.imul(hash, 31) + byte) >>> 0, 0);
const fileName = (bundle: string): string =>
  `${process.version}-${process.platform}-${process.arch}-${BUILD_HASH.toString(36)}-${bundle}.cache`;

function readFrom(folder: string, bundle: string): Required<CodeCache> | undefined {
  const bytes = readFileSync(join(folder, fileName(bundle)));
  const copy = bytes.subarray(bytes.length / 2);
  if (!copy.equals(bytes.subarray(0, bytes.length / 2))) return undefined;
  const headerEnd = copy.indexOf('\n');
  const [fit, commands] = JSON.parse(copy.toString('utf8', 0, headerEnd));
  return fit === BUILD_ID ? { code: bytes.subarray(headerEnd + 1, copy.length), commands } : undefined;
}

export function writeCodeCache(folder: string, { bundle, script }: Compiled, commands: string[], mode = 0o644): void {
  const header = JSON.stringify([BUILD_ID, commands]);
  // Pad the header to a multiple of eight bytes, or V8 copies the code to align it.
  const line = Buffer.from(`${header}${' '.repeat(7 - (Buffer.byteLength(header) % 8))}\n`);
  const code = script.createCachedData();
  const draft = join(folder, `${fileName(bundle)}.${process.pid}.tmp`);
  try {
    writeFileSync(draft, Buffer.concat([line, code, line, code]), { mode, flag: 'wx' });
    renameSync(draft, join(folder, fileName(bundle)));
  } finally {
    rmSync(draft, { force: true });
  }
}

/** We execute the cache, so it must not be writable by other users. */
function isPrivate({ uid, mode }: Stats): boolean {
  return uid === process.getuid?.() && (mode & 0o022) === 0;
}

function isPrivateFolder(folder: string): boolean {
  const stats = lstatSync(folder);
  return stats.isDirectory() && isPrivate(stats);
}

function readUsersCache(bundle: string): CodeCache | undefined {
  const folder = cacheFolder(process.env);
  const file = lstatSync(join(folder, fileName(bundle)));
  const cache = file.isFile() && isPrivate(file) && isPrivateFolder(folder) ? readFrom(folder, bundle) : undefined;
  // One run may not compile all of a command's functions, so after a day every command updates the cache again.
  return cache && Math.abs(Date.now() - file.mtimeMs) > DAY_MS ? { ...cache, commands: [] } : cache;
}

/** The cache is optional, so an error in reading or writing it must not fail the command. */
function ignoreErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Uses the package's cache if this Node built it, and otherwise the one in the user's cache folder. */
export function readCodeCache(packageFolder: string, bundle: string): CodeCache {
  const shipped =
    existsSync(join(packageFolder, fileName(bundle))) && ignoreErrors(() => readFrom(packageFolder, bundle));
  return shipped ? { code: shipped.code } : (ignoreErrors(() => readUsersCache(bundle)) ?? { commands: [] });
}

/** Saves all the code compiled so far, including what was loaded from the cache. */
export function updateUsersCache(compiled: Compiled, commands: string[]): void {
  ignoreErrors(() => {
    const folder = cacheFolder(process.env);
    let nearest = folder;
    while (!existsSync(nearest)) nearest = dirname(nearest);
    // Under `sudo`, HOME may still be the user's. Do not create a root-owned folder there.
    if (statSync(nearest).uid !== process.getuid?.()) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    if (!isPrivateFolder(folder)) return;
    writeCodeCache(folder, compiled, commands, 0o600);
    // Remove old caches, and .tmp files left by killed runs. A writer that is still running only fails to save.
    for (const path of readdirSync(folder).map((name) => join(folder, name)))
      if (path.endsWith('.tmp') || Date.now() - lstatSync(path).mtimeMs > KEEP_UNUSED_MS) rmSync(path, { force: true });
  });
}
