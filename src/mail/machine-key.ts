import { MailboxError } from './errors.ts';
import { NAME_PATTERN } from './names.ts';

/** An Ed25519 key pair, in hex. */
export interface MachineKey {
  publicKey: string;
  privateKey: string;
  /** The default machine name when joining a mailbox. */
  name?: string;
}

const KEY_TEXT = new RegExp(`^mailbox-key-1:(${NAME_PATTERN})?:([0-9a-f]{64}):([0-9a-f]{64})$`);

/** The first 96 bits of the public key. It is not a hash, so that reads need not load `node:crypto`. */
export function fingerprintOf(publicKey: string): string {
  return publicKey.slice(0, 24);
}

export function formatKey({ name = '', publicKey, privateKey }: MachineKey): string {
  return `mailbox-key-1:${name}:${publicKey}:${privateKey}`;
}

export function parseKey(text: string, source: string): MachineKey {
  const [, name, publicKey, privateKey] = KEY_TEXT.exec(text.trim()) ?? [];
  if (publicKey && privateKey) return { name, publicKey, privateKey };
  throw new MailboxError(
    'bad_key',
    `${source} does not hold a mailbox key. A key is the one line that \`mailbox key new\` or \`mailbox key export\` prints.`,
  );
}
