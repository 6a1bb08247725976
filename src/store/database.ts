import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';
import { sqlite } from '../system/sqlite-addon.ts';

export type SqlValue = string | number | Uint8Array | null;

/** SQLite's error codes and messages. The binding omits the code for an error thrown while reading rows. */
const ERROR_KINDS = {
  busy: [5, 'database is locked'],
  readOnly: [8, 'attempt to write a readonly database'],
  damaged: [11, 'database disk image is malformed', 26, 'file is not a database', 'no such table', 'malformed JSON'],
  full: [13, 'database or disk is full'],
};
type ErrorKind = keyof typeof ERROR_KINDS;

/** Wraps an error from SQLite, so that other errors with similar messages are never mistaken for one. */
export class DatabaseError extends Error {
  readonly kind: ErrorKind | undefined;

  constructor(message: string, kind: ErrorKind | undefined) {
    super(message);
    this.kind = kind;
  }
}

export function isDatabaseError(error: unknown, ...kinds: ErrorKind[]): boolean {
  return error instanceof DatabaseError && kinds.some((kind) => kind === error.kind);
}

function inSqlite<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof TypeError) throw error;
    const { errcode = 0, message } = error as Error & { errcode?: number };
    const signs = [errcode & 0xff, message.split(':')[0]];
    const known = Object.entries(ERROR_KINDS).find(([, own]) => own.some((sign) => signs.includes(sign)));
    throw new DatabaseError(message, known?.[0] as ErrorKind | undefined);
  }
}

/** Parses a JSON column. Invalid JSON counts as a damaged database. */
export function parseRow<T>(text: string): T;
export function parseRow<T>(text: string | undefined): T | undefined;
export function parseRow<T>(text: string | undefined): T | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw new DatabaseError('a row is damaged', 'damaged');
  }
}

/** A SQLite connection that caches prepared statements. */
export class Database {
  private open: DatabaseSyncInstance | undefined;
  private readonly statements = new Map<string, StatementSyncInstance>();

  /** Incremented by each write and by `mayHaveChanged`. Cached query results are valid until it changes. */
  revision = 0;

  /** Invalidates cached results, so that other processes' writes are seen from here on. */
  mayHaveChanged(): void {
    this.revision++;
  }

  /** Closes any earlier connection first. */
  connect(path: string, { readOnly = false, timeout = 15_000 } = {}): this {
    const { DatabaseSync } = sqlite();
    this.close();
    this.open = inSqlite(() => new DatabaseSync(path, { readOnly, timeout, defensive: false }));
    return this;
  }

  private get connection(): DatabaseSyncInstance {
    if (this.open) return this.open;
    throw new DatabaseError('the database is closed', undefined);
  }

  private statement(sql: string): StatementSyncInstance {
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return inSqlite(() => this.statement(sql).all(...values)) as Row[];
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return inSqlite(() => this.statement(sql).get(...values)) as Row | undefined;
  }

  column<Value>(sql: string, ...values: SqlValue[]): Value[] {
    return this.all<object>(sql, ...values).map((row) => Object.values(row)[0]);
  }

  value<Value>(sql: string, ...values: SqlValue[]): Value | undefined {
    return this.column<Value | null>(sql, ...values)[0] ?? undefined;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    this.revision++;
    return Number(inSqlite(() => this.statement(sql).run(...values)).changes);
  }

  exec(sql: string): void {
    this.revision++;
    inSqlite(() => this.connection.exec(sql));
  }

  /** Transactions may be nested. */
  transaction<T>(work: () => T): T {
    const nested = this.connection.isTransaction;
    this.exec(nested ? 'SAVEPOINT step' : 'BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec(nested ? 'RELEASE step' : 'COMMIT');
      return result;
    } catch (error) {
      if (this.connection.isTransaction) this.exec(nested ? 'ROLLBACK TO step; RELEASE step' : 'ROLLBACK');
      throw error;
    }
  }

  /** Runs reads in one transaction, so that they see a consistent state. */
  snapshot<T>(read: () => T): T {
    this.exec('BEGIN');
    try {
      return read();
    } finally {
      this.exec('COMMIT');
    }
  }

  close(): void {
    this.revision++;
    this.open?.close();
    this.open = undefined;
    this.statements.clear();
  }
}
