import { folderOf } from '../mail/layout.ts';
import { git } from '../system/git.ts';
import type { Store } from './store.ts';

export interface FileChange {
  path: string;
  /** For a removal, the blob that was there. */
  blob: string;
  mode: string;
  /** A file that was only moved is not new, or typed mail would arrive twice. */
  how: 'added' | 'edited' | 'moved' | 'removed';
}

export interface Commit {
  oid: string;
  author: { name: string; email: string; seconds: number };
  message: string;
  changes: FileChange[];
}

const COMMITS_AT_ONCE = 2000;
const BYTES_AT_ONCE = 16 * 1024 * 1024;

/** Reads one line of git's raw diff. A merge has a colon, a mode, a blob and a letter for each parent. */
function parseChange(raw: string, path: string): FileChange {
  const parents = raw.lastIndexOf(':') + 1;
  const fields = raw.slice(parents).split(' ');
  const [mode = '', oldBlob = '', blob = '', letters = ''] = [parents, parents + 1, -2, -1].map((at) => fields.at(at));
  if (/^0+$/.test(mode)) return { path, blob: oldBlob, mode, how: 'removed' };
  return { path, blob, mode, how: /^A+$/.test(letters) ? 'added' : 'edited' };
}

function markMoves({ changes }: Commit): void {
  const removed = new Set(
    changes.filter(({ how, path }) => how === 'removed' && folderOf(path)).map(({ blob }) => blob),
  );
  for (const change of changes) if (change.how === 'added' && removed.has(change.blob)) change.how = 'moved';
}

function readCommits(store: Store, oids: Buffer): Commit[] {
  const options = ['--stdin', '-r', '-c', '--root', '--always', '--raw', '--no-renames', '--no-abbrev', '-z'];
  const fields = git(store.git, ['diff-tree', ...options, '--format=%H%x00%an%x00%ae%x00%at%x00%B'], oids)
    .toString()
    .split('\0');
  const commits: Commit[] = [];
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at]?.trimStart() ?? '';
    if (field.startsWith(':')) {
      commits.at(-1)?.changes.push(parseChange(field, fields[++at] ?? ''));
    } else if (field) {
      const [name = '', email = '', seconds, message = ''] = fields.slice(at + 1, at + 5);
      // A date that JavaScript cannot print would stop every read.
      const author = { name, email, seconds: Math.min(Math.max(Number(seconds) || 0, 0), 2 ** 37) };
      commits.push({ oid: field, author, message, changes: [] });
      at += 4;
    }
  }
  commits.forEach(markMoves);
  return commits;
}

type Revisions = (string | undefined)[];

/** The commits that `tips` reach and `except` do not, parents first, in batches that bound the memory used. */
export function* commitBatches(
  store: Store,
  tips: Revisions,
  except: Revisions,
): Generator<{ commits: Commit[]; done: number; total: number }> {
  const wanted = tips.filter((tip): tip is string => tip !== undefined && !except.includes(tip));
  if (wanted.length === 0) return;
  const unwanted = except.flatMap((tip) => (tip ? `^${tip}` : []));
  const oids = git(store.git, ['rev-list', '--reverse', '--topo-order', ...wanted, ...unwanted]);
  const lineBytes = oids.indexOf('\n') + 1;
  const total = lineBytes && oids.length / lineBytes;
  for (let done = 0; done < total; done += COMMITS_AT_ONCE) {
    const commits = readCommits(store, oids.subarray(done * lineBytes, (done + COMMITS_AT_ONCE) * lineBytes));
    yield { commits, done, total };
  }
}

export function commitsBetween(store: Store, tips: Revisions, except: Revisions): Commit[] {
  return [...commitBatches(store, tips, except)].flatMap(({ commits }) => commits);
}

export function isRegularFile({ mode }: { mode: string }): boolean {
  return mode.startsWith('100');
}

/** Tells one addition from every other, across rebases. */
export function fileKey({ path, blob }: FileChange): string {
  return `${blob} ${path}`;
}

function catFile(store: Store, mode: string, blobs: string[]): Buffer {
  return git(store.git, ['cat-file', mode, '--buffer'], `${blobs.join('\n')}\n`);
}

function readWhole<File extends { blob: string }>(store: Store, files: [File, number][]): [File, Buffer | undefined][] {
  const blobs = files.filter(([, size]) => size >= 0).map(([{ blob }]) => blob);
  const output = blobs.length > 0 ? catFile(store, '--batch', blobs) : Buffer.alloc(0);
  let end = -1;
  return files.map(([file, size]) => {
    if (size < 0) return [file, undefined];
    const start = output.indexOf('\n', end + 1) + 1;
    end = start + size;
    return [file, output.subarray(start, end)];
  });
}

/** Each file with its bytes, a bounded amount at a time. A file over its limit is never read, and comes with none. */
export function* readFiles<File extends { blob: string }>(
  store: Store,
  files: File[],
  mostBytes: (file: File) => number,
): Generator<[File, Buffer | undefined][]> {
  if (files.length === 0) return;
  const blobs = files.filter((file) => mostBytes(file) >= 0).map(({ blob }) => blob);
  const sizes = catFile(store, '--batch-check=%(objectsize)', blobs).toString().split('\n').map(Number).values();
  let group: [File, number][] = [];
  let bytes = 0;
  for (const [position, file] of files.entries()) {
    const size = mostBytes(file) >= 0 ? Number(sizes.next().value) : 0;
    group.push([file, size <= mostBytes(file) ? size : -1]);
    bytes += size || 0;
    if (bytes < BYTES_AT_ONCE && position < files.length - 1) continue;
    yield readWhole(store, group);
    [group, bytes] = [[], 0];
  }
}
