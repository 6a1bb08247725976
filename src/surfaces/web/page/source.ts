import { visible } from '../../../mail/text.ts';
import type { Params, Reads, Writes } from '../requests.ts';

export type Connection = 'live' | 'lost' | 'locked';

/** Where the page gets its mail: from the server, or from the exported file that it is in. */
export interface Source {
  /** When it was exported, if it was. */
  exported?: string;
  read<Name extends keyof Reads>(name: Name, params: Params): Promise<Reads[Name]>;
  write<Name extends keyof Writes>(name: Name, params: Params): Promise<Writes[Name]>;
  attachment(id: string, position: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Calls back whenever the mail or the connection changes. */
  follow(changed: (connection: Connection) => void): void;
}

/** An agent can read characters that a browser does not draw, so they are spelled out. A thread's label is a key. */
export function parseMail<Value>(json: string): Value {
  return JSON.parse(json, (key, value) => (typeof value === 'string' && key !== 'thread' ? visible(value) : value));
}
