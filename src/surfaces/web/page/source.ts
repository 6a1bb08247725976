import { visible } from '../../../mail/text.ts';
import type { Params } from '../request-body.ts';
import type { Reads, Writes } from '../requests.ts';

export type Connection = 'live' | 'lost' | 'locked';

/** `code` is a `MailboxError`'s, or `locked` for want of the token, or `no_answer`. */
export class Refusal extends Error {
  readonly code?: string;

  constructor(message: string, code?: string) {
    super(message);
    this.code = code;
  }
}

/** Where the page gets its mail: from the server, or from the exported file that it is in. */
export interface Source {
  /** When it was exported, if it was. */
  exported?: string;
  read<Name extends keyof Reads>(name: Name, params: Params): Promise<Reads[Name]>;
  write<Name extends keyof Writes>(name: Name, params: Params, files?: File[]): Promise<Writes[Name]>;
  attachment(id: string, position: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Calls back whenever the mail or the connection changes. */
  follow(changed: (connection: Connection) => void): void;
}

/** An agent can read characters that a browser does not draw, so they are spelled out. A thread's label is a key. */
export function parseMail<Value>(json: string): Value {
  return JSON.parse(json, (key, value) => (typeof value === 'string' && key !== 'thread' ? visible(value) : value));
}
