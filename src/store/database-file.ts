import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { flush } from '../system/files.ts';
import { Database, isDatabaseError } from './database.ts';

export interface Schema {
  version: number;
  /** With migrations, it makes only what is missing, so that it can be run on any earlier version. */
  sql: string;
  /** What to do after `sql` to a file of each earlier version. One that is new, or has lost a table, counts as 0. */
  migrations?: Record<number, string>;
  /** Whether SQLite flushes each transaction. */
  flushes: boolean;
}

const IN_MEMORY = ':memory:';

export function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

function deleteFiles(path: string): void {
  for (const file of [`${path}-journal`, path]) rmSync(file, { force: true });
}

/**
 * One of a clone's databases, which stays usable when its file is damaged, deleted or replaced. It keeps a rollback
 * journal, not WAL: that costs less to open, and can be read from a sandbox where nothing can be written.
 */
export class DatabaseFile extends Database {
  /** Where it is just now, which is in memory when the file can be neither used nor replaced. */
  path = IN_MEMORY;
  private inode: number | undefined;
  private readonly home: string;
  private readonly schema: Schema;
  private readonly writable: boolean;
  private readonly patienceMs: number | undefined;

  constructor(path: string, schema: Schema, writable: boolean, patienceMs?: number) {
    super();
    this.home = path;
    this.schema = schema;
    this.writable = writable;
    this.patienceMs = patienceMs;
    this.reopen();
  }

  get isOnDisk(): boolean {
    return this.path !== IN_MEMORY;
  }

  /** Whether another process, or the user, has deleted or rebuilt the file. */
  get isReplaced(): boolean {
    return this.isOnDisk && inodeOf(this.path) !== this.inode;
  }

  /** The version whose migration it needs, if it needs one. */
  private outdatedVersion(): number | undefined {
    const { version, sql, migrations } = this.schema;
    const found = this.value<number>('PRAGMA user_version') ?? 0;
    if (found < version) return found;
    if (!migrations) return undefined;
    const tables = this.value<number>("SELECT count(*) FROM sqlite_schema WHERE type = 'table'") ?? 0;
    return tables < sql.split('CREATE TABLE').length - 1 ? 0 : undefined;
  }

  private openAt(path: string): void {
    const { version, sql, migrations = {}, flushes } = this.schema;
    const readOnly = !this.writable && path !== IN_MEMORY;
    this.connect(path, { readOnly, timeout: this.patienceMs });
    [this.path, this.inode] = [path, inodeOf(path)];
    if (readOnly && !this.value('PRAGMA user_version')) this.openAt(IN_MEMORY);
    if (readOnly) return;
    this.exec(`PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = ${flushes ? 'NORMAL' : 'OFF'};
      PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -24000`);
    if (this.outdatedVersion() === undefined) return;
    this.transaction(() => {
      const from = this.outdatedVersion();
      if (from !== undefined) this.exec(`${sql}; ${migrations[from] ?? ''}; PRAGMA user_version = ${version}`);
    });
  }

  /** A file that cannot be opened starts again, empty. */
  reopen(): void {
    try {
      this.openAt(this.writable || existsSync(this.home) ? this.home : IN_MEMORY);
    } catch (error) {
      if (!isDatabaseError(error, 'damaged', 'readOnly')) throw error;
      this.discard();
    }
  }

  /** Starts again, empty. */
  discard(): void {
    this.close();
    if (this.writable) deleteFiles(this.home);
    this.openAt(this.writable ? this.home : IN_MEMORY);
  }

  /** Runs work whose transactions SQLite flushes, in a database where it otherwise does not. */
  flushing(work: () => void): void {
    this.exec('PRAGMA synchronous = NORMAL');
    try {
      work();
    } finally {
      this.exec('PRAGMA synchronous = OFF');
    }
  }

  /** Whether SQLite finds every page in order. It reads them all. */
  isSound(): boolean {
    try {
      return this.value('PRAGMA quick_check') === 'ok';
    } catch (error) {
      if (isDatabaseError(error, 'damaged')) return false;
      throw error;
    }
  }

  /** Moves a finished file into its place. Whoever has the old one open finds that it `isReplaced`. */
  replaceWith(path: string): void {
    rmSync(`${this.home}-journal`, { force: true });
    renameSync(path, this.home);
  }

  /** Fills a new file beside its place with no journal, which halves the writing, and moves it there whole. */
  async buildAside<T>(build: () => Promise<T>): Promise<T> {
    const draft = `${this.home}.new`;
    deleteFiles(draft);
    try {
      this.openAt(draft);
      this.exec('PRAGMA journal_mode = OFF');
      const result = await build();
      flush(draft);
      this.replaceWith(draft);
      return result;
    } finally {
      this.close();
      deleteFiles(draft);
      this.reopen();
    }
  }
}
