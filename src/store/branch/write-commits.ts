import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Author, formatCommitObject, formatOf, type ObjectFormat, objectHash } from '../objects/git-object.ts';
import { Objects } from '../objects/read-objects.ts';
import { TreeEditor } from '../objects/tree-editor.ts';
import { PackWriter } from '../objects/write-pack.ts';
import type { Store } from '../store.ts';

export type NewFile = { path: string } & ({ content: Buffer } | { blob: string });

export interface NewCommit {
  author: Author;
  message: string;
  files: NewFile[];
  /** Files and directories to take out of the tree. */
  removed?: string[];
}

/** Start a new pack above this size, to bound memory in a long replay or with large attachments. */
const MAX_PACK_BYTES = 4 * 1024 * 1024;

/** Writes commits into packs. It does not move refs. Needs the write lock. */
export class CommitWriter {
  /** The last commit: the parent, until one is added. */
  tip: string | undefined;
  /** The tree of `tip`. */
  readonly tree: TreeEditor;
  private readonly gitDir: string;
  private readonly objects: Objects;
  private readonly format: ObjectFormat;
  private pack: PackWriter | undefined;
  private committed: number;

  constructor({ git }: Store, parent: string | undefined) {
    this.gitDir = git.cwd;
    this.objects = new Objects(git.cwd);
    const isSha256 = (): boolean => /objectformat = sha256/.test(readFileSync(join(git.cwd, 'config'), 'utf8'));
    this.format = parent ? formatOf(parent) : isSha256() ? 'sha256' : 'sha1';
    const commit = parent ? this.objects.commit(parent) : undefined;
    this.tip = parent;
    this.tree = new TreeEditor(this.objects, commit?.tree);
    this.committed = commit && Number.isSafeInteger(commit.committed + 1) ? commit.committed : 0;
  }

  blobId(content: Buffer): string {
    return objectHash(this.format, { type: 'blob', content }).digest('hex');
  }

  private get openPack(): PackWriter {
    this.pack ??= new PackWriter(this.format);
    return this.pack;
  }

  private addBlob(content: Buffer): string {
    const oid = this.openPack.add({ type: 'blob', content });
    if (this.openPack.size > MAX_PACK_BYTES) this.save();
    return oid;
  }

  add({ author, message, files, removed = [] }: NewCommit): void {
    // Keep committer dates increasing, or git's walks cover all history. The author date has the real time.
    if (!this.pack) this.committed = Math.max(Math.floor(Date.now() / 1000), this.committed + 1);
    const { tree, tip, committed } = this;
    for (const path of removed) tree.set(path, undefined);
    for (const file of files) tree.set(file.path, 'content' in file ? this.addBlob(file.content) : file.blob);
    const pack = this.openPack;
    const content = formatCommitObject({
      tree: tree.save(pack),
      parents: tip ? [tip] : [],
      author,
      committed,
      message,
    });
    this.tip = pack.add({ type: 'commit', content });
    if (pack.size > MAX_PACK_BYTES) this.save();
  }

  /** Writes and fsyncs the pack, and returns the last commit. */
  save(): string | undefined {
    this.pack?.save(this.gitDir);
    this.pack = undefined;
    return this.tip;
  }

  /** Closes the packs that it has read. It can still be used afterwards. */
  close(): void {
    this.objects.close();
  }
}

/** Writes and fsyncs commits on top of `parent`, and returns the last. */
export function writeCommits(
  store: Store,
  parent: string | undefined,
  add: (writer: CommitWriter) => void,
): string | undefined {
  const writer = new CommitWriter(store, parent);
  try {
    add(writer);
    return writer.save();
  } finally {
    writer.close();
  }
}
