import { identityOf } from './names.ts';
import type { Signed } from './records.ts';

export const FORMAT_VERSION = 1;
/** Marks a branch as a mailbox, and names its format. */
export const FORMAT_FILE = 'mailbox.json';

export type Folder = 'messages' | 'receipts' | 'roster' | 'attachments';

export function folderOf(path: string): Folder | undefined {
  return /^(messages|receipts|roster|attachments)\//i.exec(path)?.[1]?.toLowerCase() as Folder | undefined;
}

export function mayHoldTypedMail(path: string): boolean {
  return folderOf(path) === 'messages' && /\.(md|markdown)$/i.test(path);
}

export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

/**
 * The candidate directories for a record: its hour, minute and second. A writer uses the first that is not full. Small
 * directories keep commits cheap, and having few of them keeps git's connectivity check cheap.
 */
export function shardsFor(folder: Folder, date: string): [string, string, string] {
  const hour = `${folder}/${date.slice(0, 13).replace(/[-T]/g, '/')}`;
  const minute = `${hour}/${date.slice(14, 16)}`;
  return [hour, minute, `${minute}/${date.slice(17, 19)}`];
}

export function recordFileName({ record, hash }: Signed): string {
  return `${record.date.slice(11, 19).replaceAll(':', '')}-${identityOf(record.from)}-${hash}.md`;
}

/** Mirrors the message's path. The file name is only for people: the message identifies the content by its SHA-256. */
export function attachmentPath(messagePath: string, position: number, name: string): string {
  const hint = name
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, '-')
    .slice(-60)
    .replace(/\.+$/, '');
  return `${messagePath.replace(/^messages/, 'attachments').replace(/\.md$/, '')}/${position + 1}-${hint}`;
}

/** Extracts the message's hash and the attachment's index from an attachment path. */
export function parseAttachmentPath(path: string): { hash: string; position: number } | undefined {
  const [, hash, number] = /-([0-9a-v]{16})\/(\d{1,2})-[^/]*$/.exec(path) ?? [];
  return hash ? { hash, position: Number(number) - 1 } : undefined;
}
