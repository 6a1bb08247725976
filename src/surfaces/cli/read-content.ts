import { basename } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { list, text } from '../../mail/fields.ts';
import { parseInput, type Unchecked } from '../../mail/input.ts';
import { attachmentTooLarge, bodyTooLarge, LIMITS } from '../../mail/limits.ts';
import { decodeUtf8 } from '../../mail/text.ts';
import type { AttachedFile } from '../../operations/sending/compose.ts';
import { readLimited } from '../../system/read-limited.ts';
import type { Invocation } from './invocation.ts';
import { isTerminal, STDIN } from './streams.ts';

export const BODY_FILE = { bodyFile: text('path', 'Read the body from a file, or from stdin with -') };
const SOURCES = { ...BODY_FILE, body: text('text', ''), attachments: list(text('file', '')) };

async function readBody(cli: Invocation, path: string): Promise<string> {
  if (path === '-' && isTerminal(STDIN)) cli.remark('Type the message, then press Enter and Ctrl-D.');
  const body = decodeUtf8(await readLimited(path, LIMITS.bodyBytes, bodyTooLarge));
  // UTF-16 without a BOM is valid UTF-8, so detect it by its alternating NUL bytes.
  if (body !== undefined && !/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}/.test(body)) return body;
  throw new MailboxError(
    'usage',
    `${path === '-' ? 'The input' : path} is not UTF-8 text. Save it as UTF-8, or send it with --attach.`,
  );
}

/** Reads the body and the attachments from the files, or stdin, that the flags name. */
export async function readContent(cli: Invocation, typed: Unchecked): Promise<Unchecked> {
  const { body, bodyFile, attachments: paths = [] } = parseInput(SOURCES, typed);
  if ((body === undefined) === (bodyFile === undefined))
    throw new MailboxError('usage', 'Give exactly one of --body <text> and --body-file <path>.');
  const bodyPath = body === '-' ? body : bodyFile;
  if ([bodyPath, ...paths].filter((path) => path === '-').length > 1)
    throw new MailboxError('usage', 'Stdin can be read only once. Give - for the body or for one attachment.');
  const attachments: AttachedFile[] = [];
  // Read one more than the limit, so that the operation reports too many.
  for (const path of paths.slice(0, LIMITS.attachments + 1)) {
    const content = await readLimited(path, LIMITS.attachmentBytes, () => attachmentTooLarge(path));
    attachments.push({ name: basename(path), content });
  }
  return { ...typed, attachments, body: bodyPath === undefined ? body : await readBody(cli, bodyPath) };
}
