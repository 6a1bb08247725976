import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import { MailboxError } from './errors.ts';
import type { MachineKey } from './machine-key.ts';

const CURVE = { kty: 'OKP', crv: 'Ed25519' };
const toJwk = (hex: string): string => Buffer.from(hex, 'hex').toString('base64url');
const rawKeyOf = (der: Buffer): string => der.subarray(-32).toString('hex');

export function generateKey(name?: string): MachineKey {
  // Export as DER: Node can deadlock if garbage collection runs while it exports a new key as a JWK.
  const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
    publicKeyEncoding: { type: 'spki', format: 'der' },
    privateKeyEncoding: { type: 'pkcs8', format: 'der' },
  });
  return { name, publicKey: rawKeyOf(publicKey), privateKey: rawKeyOf(privateKey) };
}

export function sha256(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** The first 80 bits of the SHA-256, in lower-case base32hex. */
export function shortHash(bytes: Uint8Array | string): string {
  return BigInt(`0x${sha256(bytes).slice(0, 20)}`)
    .toString(32)
    .padStart(16, '0');
}

const privateKeys = new WeakMap<MachineKey, KeyObject>();

/** Throws if the private key does not match the public key, since its signatures would never verify. */
export function loadPrivateKey(key: MachineKey): KeyObject {
  const known = privateKeys.get(key);
  if (known) return known;
  const x = toJwk(key.publicKey);
  const loaded = createPrivateKey({ format: 'jwk', key: { ...CURVE, x, d: toJwk(key.privateKey) } });
  if (loaded.export({ format: 'jwk' }).x !== x) {
    throw new MailboxError(
      'bad_key',
      'The key is damaged: its private and public parts do not match. Export it again.',
    );
  }
  privateKeys.set(key, loaded);
  return loaded;
}

export function signBytes(key: MachineKey, bytes: Uint8Array): string {
  return sign(null, bytes, loadPrivateKey(key)).toString('base64');
}

const publicKeys = new Map<string, KeyObject>();

/** Runs on Node's thread pool, so that building the index uses every core. */
export function verifyBytes(publicKey: string, bytes: Uint8Array, signature: string): Promise<boolean> {
  const key = publicKeys.get(publicKey) ?? createPublicKey({ format: 'jwk', key: { ...CURVE, x: toJwk(publicKey) } });
  publicKeys.set(publicKey, key);
  return new Promise((resolve) => {
    verify(null, bytes, key, Buffer.from(signature, 'base64'), (error, valid) => resolve(!error && valid));
  });
}
