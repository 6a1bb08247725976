import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { path } from '../../mail/fields.ts';
import { LIMITS } from '../../mail/limits.ts';
import type { Attachment } from '../../mail/records.ts';
import { sha256 } from '../../mail/signatures.ts';
import { oneLine } from '../../mail/text.ts';
import { readBlob } from '../../store/branch/history.ts';
import { attachmentBlobs } from '../../store/index/read-files.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../call/context.ts';

export const SAVE = { save: path('dir', 'Write its attachments into this folder') };

/** Returns the blob whose SHA-256 matches the signed message. Anyone who can push can add others at the same path. */
export function readAttachment(store: Store, message: StoredMessage, position: number): Buffer {
  const attachment = message.attachments?.[position];
  for (const blob of attachmentBlobs(store.index, message.hash ?? '', position)) {
    const bytes = readBlob(store, blob, LIMITS.attachmentBytes);
    if (bytes && sha256(bytes) === attachment?.sha256) return bytes;
  }
  throw new MailboxError(
    'not_found',
    `The attachment ${oneLine(attachment?.name ?? String(position + 1))} is not on the branch, or was changed. Ask its sender for it again.`,
  );
}

const LONGEST_NAME_BYTES = 200;

/**
 * The sender chose the name, so remove path separators and control characters, and never start it with a dot or a dash.
 */
function safeName(name: string): string {
  const end = Buffer.from(name).subarray(-LONGEST_NAME_BYTES).toString();
  return end.replace(/[\p{C}\ufffd/\\:*?"<>|]/gu, '_').replace(/^[.\s-]/, '_$&') || 'attachment';
}

/** Numbers the names that differ only by case or Unicode normalisation, which macOS treats as one file. */
function fileNames(attachments: Attachment[]): string[] {
  const taken = new Set<string>();
  const folded = (name: string): string => name.normalize().toLowerCase();
  return attachments.map((attachment) => {
    const safe = safeName(attachment.name);
    let name = safe;
    for (let number = 2; taken.has(folded(name)); number++) name = `${number}-${safe}`;
    taken.add(folded(name));
    return name;
  });
}

/** Writes all of them, or none if any would replace a file. */
export function saveAttachments({ store, warn }: Context, message: StoredMessage, directory: string): string[] {
  const files = fileNames(message.attachments ?? []).map((name, position) => ({
    path: join(directory, name),
    bytes: readAttachment(store, message, position),
  }));
  const taken = files.find(({ path }) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken)
    throw new MailboxError(
      'not_allowed',
      `${taken.path} already exists, so nothing was saved. Choose an empty folder.`,
    );
  if (files.length === 0) warn('It has no attachments, so nothing was saved.');
  else mkdirSync(directory, { recursive: true });
  for (const { path, bytes } of files) writeFileSync(path, bytes, { flag: 'wx' });
  return files.map(({ path }) => path);
}
