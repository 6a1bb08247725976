// A record's file is front matter, one `name: <JSON>` a line, and then the body. That is valid YAML, so forges render
// it, but we parse it as JSON: types are never guessed, and a body cannot inject a field.
import { fingerprintOf, type MachineKey } from './machine-key.ts';
import { identityOf } from './names.ts';
import { BadFile, shapeRecord } from './record-kinds.ts';
import type { MailRecord, Signed } from './records.ts';
import { shortHash, signBytes, verifyBytes } from './signatures.ts';
import { unicodeEscape } from './text.ts';

const FENCE = '---\n';
/** JSON leaves these as they are, but YAML does not allow them in a quoted scalar. */
const NOT_FOR_YAML = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

function fieldLine(name: string, value: unknown): string {
  return `${name}: ${JSON.stringify(value).replace(NOT_FOR_YAML, unicodeEscape)}\n`;
}

function signedBytes(header: string, body: string): Buffer {
  return Buffer.from(`git-mailbox record\n${header}${FENCE}${body}`);
}

/** The id of a message with a `key` excludes its date, so that the same send from two offline clones is one message. */
function identify<R extends MailRecord>(record: R, publicKey: string, bytes: Buffer): Signed<R> {
  const signer = fingerprintOf(publicKey);
  const hash = shortHash(bytes);
  if (record.kind !== 'message' || record.key === undefined) return { record, signer, hash, id: hash };
  const content = [signer, identityOf(record.from), record.key, record.replyTo ?? '', record.subject, record.body];
  return { record, signer, hash, id: shortHash(JSON.stringify(content)) };
}

export function sealRecord<R extends MailRecord>(record: R, key: MachineKey): { signed: Signed<R>; file: string } {
  const { body = '', ...fields } = record as MailRecord & { body?: string };
  const header = Object.entries({ ...fields, signer: key.publicKey })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => fieldLine(name, value))
    .join('');
  const bytes = signedBytes(header, body);
  // Validate as readers will, so that we never write a record that they would reject.
  const shaped = shapeRecord(new Map(Object.entries(record))) ?? record;
  const signed = identify(shaped as R, key.publicKey, bytes);
  const file =
    FENCE + fieldLine('id', signed.id) + header + fieldLine('signature', signBytes(key, bytes)) + FENCE + body;
  return { signed, file };
}

/**
 * Whether the front matter has a signature field. Such a file is never treated as typed mail, even if it is invalid.
 */
export function claimsSignature(file: string): boolean {
  const end = file.indexOf('\n---', 3);
  return /^signature: "[\w+/=]{88}"|^signer: "/m.test(file.slice(0, Math.max(end, 0)));
}

function parseFields(lines: string[]): Map<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [index, line] of lines.entries()) {
    const [, name = '', json = ''] = /^(\w+): (.*)$/s.exec(line) ?? [];
    if (fields.has(name)) throw new BadFile(`it has two \`${name}\` fields`);
    try {
      fields.set(name, JSON.parse(json));
    } catch {
      throw new BadFile(`line ${index + 2} of this signed record is not \`name: <JSON>\``);
    }
  }
  return fields;
}

/** Parses and verifies a record. Throws BadFile if it is invalid, and returns undefined for an unknown kind. */
export async function openRecord(file: string): Promise<Signed | undefined> {
  const end = file.indexOf(`\n${FENCE}`);
  if (!file.startsWith(FENCE) || end < 0)
    throw new BadFile('it has a signature, but no front matter between two `---` lines with LF line ends');
  const lines = file.slice(FENCE.length, end).split('\n');
  const body = file.slice(end + 1 + FENCE.length);
  const fields = parseFields(lines).set('body', body);
  const record = shapeRecord(fields);
  if (!record) return undefined;

  const header = lines.filter((line) => !/^(id|signature): /.test(line)).join('\n');
  const bytes = signedBytes(`${header}\n`, body);
  const [signer, signature] = [fields.get('signer'), fields.get('signature')];
  const wellFormed = typeof signer === 'string' && /^[0-9a-f]{64}$/.test(signer) && typeof signature === 'string';
  if (!wellFormed || !(await verifyBytes(signer, bytes, signature))) {
    throw new BadFile('its signature does not match: it was forged, or changed after it was signed');
  }
  const signed = identify(record, signer, bytes);
  if (fields.get('id') !== signed.id) throw new BadFile('its `id` is not the hash of its content');
  return signed;
}
