// Queries about the branch's files: their sync state, and which were invalid.
import type { Recipients } from '../../mail/commit-text.ts';
import { MailboxError } from '../../mail/errors.ts';
import { FORMAT_VERSION } from '../../mail/layout.ts';
import { type Database, parseRow } from '../database.ts';
import type { Store } from '../store.ts';
import { getMeta } from './meta.ts';

export interface BranchFile {
  path: string;
  blob: string;
}

/** Whether older history is still missing after a shallow join. */
export function isPartial({ index }: Pick<Store, 'index'>): boolean {
  return getMeta(index, 'partial') !== undefined;
}

/** Whether records wait to be pushed. */
export function hasQueued({ config, index }: Store): boolean {
  return config.remote !== undefined && index.value('SELECT 1 FROM outbox WHERE lost = 0 LIMIT 1') === 1;
}

export function syncStateOf(index: Database, id: string): 'pushed' | 'queued' | 'lost' {
  const lost = index.value<number>('SELECT min(lost) FROM outbox WHERE id = ?', id);
  if (lost === undefined) return 'pushed';
  return lost ? 'lost' : 'queued';
}

/** Counts the queued records, or with `lost`, the lost ones. */
export function outboxCounts(index: Database, lost: boolean): { records: number; messages: number } {
  const query =
    "SELECT count(*) AS records, count(id) AS messages FROM outbox WHERE lost = ? AND path NOT LIKE 'attachments/%'";
  return index.get(query, +lost) ?? { records: 0, messages: 0 };
}

/** Sorted by path, and so oldest first within each folder. `id` is null unless the file is a message. */
export function queuedFiles(index: Database): (BranchFile & { id: string | null })[] {
  return index.all('SELECT path, blob, id FROM outbox WHERE lost = 0 ORDER BY path');
}

/** The unpushed files that hold a message. */
export function queuedFilesOf(index: Database, id: string): BranchFile[] {
  return index.all('SELECT path, blob FROM outbox WHERE id = ? AND NOT lost', id);
}

/** The queued messages that are dated before a time. */
export function queuedIdsBefore(index: Database, time: number): string[] {
  return index.column('SELECT id FROM outbox CROSS JOIN messages USING (id) WHERE lost = 0 AND came < ?', time);
}

/** A machine's messages that are on the remote, or once were. */
export function unqueuedIdsOf(index: Database, machine: string): string[] {
  const query = `SELECT id FROM messages WHERE sender BETWEEN ?1 || '/' AND ?1 || '0'
    AND id NOT IN (SELECT id FROM outbox WHERE lost = 0 AND id NOT NULL)`;
  return index.column(query, machine);
}

export function lostRosterPaths(index: Database, machine: string): string[] {
  const query = `SELECT o.path FROM outbox o JOIN records ON hash = substr(o.path, -19, 16)
    WHERE lost = 1 AND o.path BETWEEN 'roster/' AND 'roster0' AND seat BETWEEN ?1 || '/' AND ?1 || '0'`;
  return index.column(query, machine);
}

/** The hash of every record that a machine has signed. */
export function recordsSignedBy(index: Database, machine: string): string[] {
  return index.column("SELECT hash FROM records WHERE seat BETWEEN ?1 || '/' AND ?1 || '0'", machine);
}

export function revocationHashes(index: Database): string[] {
  return index.column("SELECT hash FROM roster WHERE signed ->> '$.record.kind' = 'revocation'");
}

export function hasRecord(index: Database, hash: string): boolean {
  return index.value('SELECT 1 FROM records WHERE hash = ?', hash) === 1;
}

/** The candidate blobs for an attachment. The caller must check their SHA-256. */
export function attachmentBlobs(index: Database, hash: string, position: number): string[] {
  return index.column('SELECT blob FROM attachments WHERE (hash, position) = (?, ?)', hash, position);
}

/** The original recipients of a typed mail file. The list is empty if its addresses matched nobody. */
export function firstRecipientsOf(index: Database, { path, blob }: BranchFile): Recipients | undefined {
  return parseRow(index.value<string>('SELECT recipients FROM typed WHERE (path, blob) = (?, ?)', path, blob));
}

export interface FileProblem {
  path: string;
  kind: 'set aside' | 'changed';
  cause: string;
}

export function fileProblems(index: Database): FileProblem[] {
  return index.all('SELECT path, kind, cause FROM problems');
}

export function upgradeNotice(store: Store): string | undefined {
  const format = Number(getMeta(store.index, 'format'));
  if (!(format > FORMAT_VERSION)) return undefined;
  return `The mail branch is in format ${format}, and this release knows only format ${FORMAT_VERSION}. Upgrade git-mailbox: until then it writes nothing, and may not show all mail.`;
}

export function requireKnownFormat(store: Store): void {
  const notice = upgradeNotice(store);
  if (notice) throw new MailboxError('upgrade', notice);
}
