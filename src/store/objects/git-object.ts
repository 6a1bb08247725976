// Git's object formats: see gitformat-pack(5). Commits and small reads are done in process, because starting git takes
// longer than the work. isomorphic-git does not fit: it loads a whole pack for one object, and has no SHA-256.
import { createHash, type Hash } from 'node:crypto';

/** In the order of their type codes in a pack, starting at 1. */
export const OBJECT_TYPES = ['commit', 'tree', 'blob', 'tag'] as const;
export type ObjectType = (typeof OBJECT_TYPES)[number];
/** Type codes for a delta whose base is given by offset, or by id. */
export const OFFSET_DELTA = 6;
export const ID_DELTA = 7;

export type ObjectFormat = 'sha1' | 'sha256';

export interface GitObject {
  type: ObjectType;
  content: Buffer;
}

export function formatOf(oid: string): ObjectFormat {
  return oid.length === 64 ? 'sha256' : 'sha1';
}

export function objectHash(format: ObjectFormat, { type, content }: GitObject): Hash {
  return createHash(format).update(`${type} ${content.length}\0`).update(content);
}

export interface TreeEntry {
  mode: string;
  /** Decoded as Latin-1, which preserves any bytes. */
  name: string;
  oid: string;
}

export const DIRECTORY_MODE = '40000';
export const FILE_MODE = '100644';

/** Splits a path into names in the Latin-1 form of TreeEntry. */
export function namesIn(path: string): string[] {
  return Buffer.from(path).toString('latin1').split('/');
}

export function isDirectory(entry: TreeEntry | undefined): boolean {
  return entry !== undefined && (Number.parseInt(entry.mode, 8) & 0o170000) === 0o40000;
}

export function parseTree(content: Buffer, oidBytes: number): TreeEntry[] {
  const [text, hex] = [content.toString('latin1'), content.toString('hex')];
  const entries: TreeEntry[] = [];
  for (let at = 0; at < text.length; ) {
    const [space, end] = [text.indexOf(' ', at), text.indexOf('\0', at)];
    if (end < 0) break;
    const oid = hex.slice(2 * (end + 1), 2 * (end + 1 + oidBytes));
    entries.push({ mode: text.slice(at, space), name: text.slice(space + 1, end), oid });
    at = end + 1 + oidBytes;
  }
  return entries;
}

export interface Author {
  name: string;
  email: string;
  seconds: number;
}

export interface CommitObject {
  oid: string;
  tree: string;
  parents: string[];
  author: Author;
  committed: number;
  message: string;
  /** A shallow commit. Its parents were not fetched, so `parents` is empty. */
  isShallow?: true;
}

/** Clamps a commit date, since one outside JavaScript's range would make every read throw. */
export function printableSeconds(seconds: string | undefined): number {
  return Math.min(Math.max(Number(seconds) || 0, 0), 2 ** 37);
}

export function parseCommit(oid: string, content: Buffer): CommitObject {
  const text = `${content}`;
  const end = `${text}\n\n`.indexOf('\n\n');
  const lines = text.slice(0, end).split('\n');
  const fields = (name: string): string[] =>
    lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const person = (field: string): string[] => /^([^<]*)<([^>]*)> *(\d*)/.exec(fields(field)[0] ?? '') ?? [];
  const [, name = '', email = '', seconds] = person('author');
  return {
    oid,
    tree: fields('tree')[0] ?? '',
    parents: fields('parent'),
    author: { name: name.trimEnd(), email, seconds: printableSeconds(seconds) },
    committed: Number(person('committer')[3] ?? 0),
    message: text.slice(end + 2),
  };
}

export function formatCommitObject({ tree, parents, author, committed, message }: Omit<CommitObject, 'oid'>): Buffer {
  const clean = (text: string): string => text.replace(/[<>\n\0]/g, '').trim();
  const who = `${clean(author.name) || 'unknown'} <${clean(author.email)}>`;
  const header = [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${who} ${author.seconds} +0000`,
    `committer ${who} ${committed} +0000`,
  ];
  return Buffer.from(`${header.join('\n')}\n\n${message.replaceAll('\0', '')}`);
}
