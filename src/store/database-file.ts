import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { flush } from '../system/files.ts';
import { Database, isDatabaseError } from './database.ts';

export interface Schema {
  version: number;
  /** If there are `migrations`, this must use IF NOT EXISTS, since it also runs on older files. */
  sql: string;
  /** SQL to run after `sql`, keyed by the file's old version. A new file, or one with a missing table, is version 0. */
  migrations?: Record<number, string>;
  /** Whether SQLite fsyncs each transaction. */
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
 * A SQLite file that recovers from being damaged, deleted or replaced. It uses a rollback journal and not WAL, because
 * that opens faster, and is readable in a read-only sandbox.
 */
export class DatabaseFile extends Database {
  /** The open file, or `:memory:` when the real one is unusable and cannot be replaced. */
  path = IN_MEMORY;
  private inode: number | undefined;
  private readonly home: string;
  private readonly schema: Schema;
  private readonly writable: boolean;
  private readonly timeoutMs: number | undefined;

  constructor(path: string, schema: Schema, writable: boolean, timeoutMs?: number) {
    super();
    this.home = path;
    this.schema = schema;
    this.writable = writable;
    this.timeoutMs = timeoutMs;
    this.reopen();
  }

  get isOnDisk(): boolean {
    return this.path !== IN_MEMORY;
  }

  /** Whether another process, or the user, has deleted or rebuilt the file. */
  get isReplaced(): boolean {
    return this.isOnDisk && inodeOf(this.path) !== this.inode;
  }

  /** The version to migrate from, or undefined if the file is current. */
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
    this.connect(path, { readOnly, timeout: this.timeoutMs });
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

  /** A damaged file is replaced with an empty one. */
  reopen(): void {
    try {
      this.openAt(this.writable || existsSync(this.home) ? this.home : IN_MEMORY);
    } catch (error) {
      if (!isDatabaseError(error, 'damaged', 'readOnly')) throw error;
      this.discard();
    }
  }

  /** Deletes the file and opens an empty database, which is in memory if the folder is read-only. */
  discard(): void {
    this.close();
    if (this.writable) deleteFiles(this.home);
    this.openAt(this.writable ? this.home : IN_MEMORY);
  }

  /** Runs `work` with fsync turned on, in a database that normally has it off. */
  flushing(work: () => void): void {
    this.exec('PRAGMA synchronous = NORMAL');
    try {
      work();
    } finally {
      this.exec('PRAGMA synchronous = OFF');
    }
  }

  /** Runs SQLite's integrity check, which reads every page. */
  isSound(): boolean {
    try {
      return this.value('PRAGMA quick_check') === 'ok';
    } catch (error) {
      if (isDatabaseError(error, 'damaged')) return false;
      throw error;
    }
  }

  /** Renames `path` over this database. Other connections detect that through `isReplaced`. */
  replaceWith(path: string): void {
    rmSync(`${this.home}-journal`, { force: true });
    renameSync(path, this.home);
  }

  /** Builds a new file with no journal, which halves the writes, and then renames it into place. */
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
