import { visible } from '../../../mail/text.ts';
import type { Params } from '../request-body.ts';
import type { Reads, Writes } from '../requests.ts';

export type Connection = 'live' | 'lost' | 'locked';

/** `code` is the server's `MailboxError` code, `locked` if the token is wrong, or `no_answer` if the connection failed. */
export class RequestError extends Error {
  readonly code?: string;

  constructor(message: string, code?: string) {
    super(message);
    this.code = code;
  }
}

/** Where the page gets its mail: the server, or the data embedded in an export. */
export interface Source {
  /** The date of the export. Absent when served. */
  exported?: string;
  read<Name extends keyof Reads>(name: Name, params: Params): Promise<Reads[Name]>;
  write<Name extends keyof Writes>(name: Name, params: Params, files?: File[]): Promise<Writes[Name]>;
  attachment(id: string, position: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Calls back whenever the mail or the connection changes. */
  follow(changed: (connection: Connection) => void): void;
}

/** Escapes invisible characters, which an agent reads and a person misses. `thread` is a lookup key, so it is skipped. */
export function parseMail<Value>(json: string): Value {
  return JSON.parse(json, (key, value) => (typeof value === 'string' && key !== 'thread' ? visible(value) : value));
}
