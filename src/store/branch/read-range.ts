// Reads a commit range of any length in bounded memory. Long ranges are read by git processes running in parallel.
import { git, gitInBackground } from '../../system/git.ts';
import { printableSeconds } from '../objects/git-object.ts';
import { Objects, readShallow, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { cutAtBoundary } from './boundary.ts';
import { type Commit, type FileChange, listCommits, markMoves, type Range, readShortRange } from './history.ts';

const COMMITS_AT_ONCE = 1500;
const BYTES_AT_ONCE = 2 * 1024 * 1024;

const DESCRIBE_COMMITS = [
  ...['diff-tree', '--stdin', '-r', '-c', '--root', '--always', '--raw', '--no-renames', '--no-abbrev', '-z'],
  '--format=%H%x00%an%x00%ae%x00%at%x00%B',
];

/**
 * Parses one line of git's raw diff. For a merge, the line has a colon, a mode, a blob and a status for each parent.
 */
function parseChange(raw: string, path: string): FileChange {
  const parents = raw.lastIndexOf(':') + 1;
  const fields = raw.slice(parents).split(' ');
  const [mode = '', oldBlob = '', blob = '', letters = ''] = [parents, parents + 1, -2, -1].map((at) => fields.at(at));
  if (/^0+$/.test(mode)) return { path, blob: oldBlob, mode, how: 'removed' };
  return { path, blob, mode, how: /^A+$/.test(letters) ? 'added' : 'edited' };
}

function parseCommits(output: Buffer): Commit[] {
  const fields = output.toString().split('\0');
  const commits: Commit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at]?.trimStart() ?? '';
    if (field.startsWith(':')) {
      commits.at(-1)?.changes.push(parseChange(field, fields[++at] ?? ''));
    } else if (field) {
      const [name = '', email = '', seconds, message = ''] = fields.slice(at + 1, at + 5);
      commits.push({ oid: field, author: { name, email, seconds: printableSeconds(seconds) }, message, changes: [] });
      at += 4;
    }
  }
  commits.forEach(markMoves);
  return commits;
}

/**
 * Batches of stdin for DESCRIBE_COMMITS. A shallow commit is given as its own parent, or git would list its whole tree.
 */
function commitBatches(store: Store, range: Range): string[] {
  const boundary = readShallow(store.git.cwd);
  const oids = listCommits(store, range);
  const size = (oids.indexOf('\n') + 1) * COMMITS_AT_ONCE;
  return Array.from({ length: size && Math.ceil(oids.length / size) }, (_, at) =>
    boundary.reduce(
      (lines, oid) => lines.replace(oid, `${oid} ${oid}`),
      oids.toString('latin1', at * size, (at + 1) * size),
    ),
  );
}

/** Parents first. */
export function commitsIn(store: Store, range: Range): Commit[] {
  return cutAtBoundary(
    store,
    withObjects(store.git.cwd, (objects) => readShortRange(objects, range)) ??
      commitBatches(store, range).flatMap((oids) => parseCommits(git(store.git, DESCRIBE_COMMITS, oids))),
  );
}

/** Maps `work` over the items, starting each one before it yields the previous result, so that the two overlap. */
export async function* oneAhead<Item, Result>(
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  let last: Promise<Result> | undefined;
  for await (const item of items) {
    const next = work(item);
    // Avoid an unhandled rejection. The error is thrown when this promise is awaited below.
    next.catch(() => {});
    if (last) yield await last;
    last = next;
  }
  if (last) yield await last;
}

function* inGroups<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Generator<Item[]> {
  let [group, bytes]: [Item[], number] = [[], 0];
  for (const item of items) {
    group.push(item);
    bytes += sizeOf(item);
    if (bytes < BYTES_AT_ONCE) continue;
    yield group;
    [group, bytes] = [[], 0];
  }
  if (group.length > 0) yield group;
}

/** A blob to read. It is skipped if it is larger than `maxBytes`. */
export interface Wanted {
  blob: string;
  maxBytes: number;
}
type Read<File> = [File, Buffer | undefined];
/** The size is -1 for a file to skip. */
type Sized<File> = [File, size: number];

const blobLines = (files: Wanted[]): string => files.map(({ blob }) => `${blob}\n`).join('');

function withSizes<File extends Wanted>(store: Store, files: File[]): Sized<File>[] {
  const asked = blobLines(files.filter(({ maxBytes }) => maxBytes >= 0));
  const answer = asked && git(store.git, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], asked).toString();
  const sizes = answer.split('\n').values();
  return files.map((file) => {
    const size = file.maxBytes >= 0 ? Number(sizes.next().value) : Number.NaN;
    return [file, size <= file.maxBytes ? size : -1];
  });
}

async function readWithGit<File extends Wanted>(store: Store, group: Sized<File>[]): Promise<Read<File>[]> {
  const asked = blobLines(group.filter(([, size]) => size >= 0).map(([file]) => file));
  const output = await gitInBackground(store.git, ['cat-file', '--batch', '--buffer'], asked);
  let end = -1;
  return group.map(([file, size]) => {
    if (size < 0) return [file, undefined];
    const start = output.indexOf('\n', end + 1) + 1;
    end = start + size;
    return [file, output.subarray(start, end)];
  });
}

/** The files that `choose` picks from a range's commits, with their content, in groups that fit in memory. */
export async function* readFilesIn<File extends Wanted>(
  store: Store,
  range: Range,
  choose: (commits: Commit[]) => File[],
): AsyncGenerator<Read<File>[]> {
  const objects = new Objects(store.git.cwd);
  const filesOf = (commits: Commit[]): File[] => choose(cutAtBoundary(store, commits));
  function* readInProcess(files: File[]): Generator<Read<File>> {
    for (const file of files) yield [file, file.maxBytes < 0 ? undefined : objects.blob(file.blob, file.maxBytes)];
  }
  try {
    const commits = readShortRange(objects, range);
    if (commits) return yield* inGroups(readInProcess(filesOf(commits)), ([, bytes]) => bytes?.length ?? 0);
  } finally {
    objects.close();
  }

  async function* sizedGroups(): AsyncGenerator<Sized<File>[]> {
    const batches = commitBatches(store, range);
    let done = 0;
    for await (const output of oneAhead(batches, (oids) => gitInBackground(store.git, DESCRIBE_COMMITS, oids))) {
      if (batches.length > 1) store.progress?.(`Indexing mail: ${Math.floor((100 * done++) / batches.length)}%`);
      yield* inGroups(withSizes(store, filesOf(parseCommits(output))), ([, size]) => Math.max(size, 0));
    }
  }
  yield* oneAhead(sizedGroups(), (group) => readWithGit(store, group));
}
