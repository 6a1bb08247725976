import { DIRECTORY_MODE, FILE_MODE, isDirectory, namesIn, type TreeEntry } from './git-object.ts';
import type { Objects } from './read-objects.ts';
import type { PackWriter } from './write-pack.ts';

interface Node extends TreeEntry {
  /** A directory's entries in git's order, once they have been read. */
  children?: Node[];
  /** If set, `oid` is stale until `save`. */
  changed?: boolean;
  /** The cached serialised entry, as Latin-1. */
  line?: string;
}

/** Git sorts a directory as if its name ended in a slash. */
const sortKey = (node: Node): string => (isDirectory(node) ? `${node.name}/` : node.name);

/** Edits a git tree, reading only the directories on a changed path. It is always case-sensitive. */
export class TreeEditor {
  private readonly objects: Objects;
  private readonly root: Node;

  constructor(objects: Objects, tree = '') {
    this.objects = objects;
    this.root = { mode: DIRECTORY_MODE, name: '', oid: tree, changed: !tree };
  }

  private childrenOf(node: Node | undefined): Node[] {
    if (!node || !isDirectory(node)) return [];
    node.children ??= this.objects.tree(node.oid);
    return node.children;
  }

  private nodeAt(path: string): Node | undefined {
    const step = (node: Node | undefined, name: string): Node | undefined =>
      this.childrenOf(node).findLast((child) => child.name === name);
    return namesIn(path).reduce(step, this.root);
  }

  has(path: string): boolean {
    return this.nodeAt(path) !== undefined;
  }

  countEntries(directory: string): number {
    return this.childrenOf(this.nodeAt(directory)).length;
  }

  /** Puts a blob at the path, replacing anything there. With no blob, removes the path. */
  set(path: string, blob: string | undefined): void {
    if (blob || this.has(path)) this.setIn(this.root, namesIn(path), blob);
  }

  private setIn(directory: Node, [name = '', ...rest]: string[], blob: string | undefined): void {
    const children = this.childrenOf(directory);
    const at = children.findLastIndex((child) => child.name === name);
    const [old] = at < 0 ? [] : children.splice(at, 1);
    let node: Node | undefined = blob ? { mode: FILE_MODE, name, oid: blob } : undefined;
    if (rest.length > 0) {
      node = old && isDirectory(old) ? old : { mode: DIRECTORY_MODE, name, oid: '' };
      this.setIn(node, rest, blob);
    }
    directory.changed = true;
    if (!node || node.children?.length === 0) return;
    const key = sortKey(node);
    children.splice(children.findLastIndex((child) => sortKey(child) < key) + 1, 0, node);
  }

  /** Adds the directories that have changed to the pack, and returns the id of the whole tree. */
  save(pack: PackWriter, node = this.root): string {
    if (!node.changed) return node.oid;
    const lines = this.childrenOf(node).map((child) => {
      if (child.changed || !child.line)
        child.line = `${child.mode} ${child.name}\0${Buffer.from(this.save(pack, child), 'hex').toString('latin1')}`;
      return child.line;
    });
    node.changed = false;
    node.oid = pack.add({ type: 'tree', content: Buffer.from(lines.join(''), 'latin1') }, node.oid);
    return node.oid;
  }
}
