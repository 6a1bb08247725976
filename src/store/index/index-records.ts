import { parseAttachmentPath } from '../../mail/layout.ts';
import { unverifiedSender } from '../../mail/message.ts';
import { kindOf } from '../../mail/record-kinds.ts';
import { type Signed, seatOf } from '../../mail/records.ts';
import type { Database } from '../database.ts';
import { addMark, addMessage, removeMessage, settle, type Unsettled, unsettle } from './index-messages.ts';
import { addRosterRecord, addState, noteActivity, recountActivity } from './index-roster.ts';
import { addEnding, addHold } from './index-tasks.ts';
import type { BranchFile } from './read-files.ts';
import { getMessage } from './read-messages.ts';

/** How far a record is trusted after its key was revoked. A `doubted` message is delivered as unverified. */
export type Trust = 'trusted' | 'doubted' | 'void';

/** Indexes a verified record. If it is a duplicate, returns the path of the original. */
export function indexRecord(
  index: Database,
  unsettled: Unsettled,
  signed: Signed,
  path: string,
  { trust = 'trusted' as Trust, came = Date.parse(signed.record.date) } = {},
): string | undefined {
  const seat = seatOf(signed);
  const meaning = kindOf(signed.record).means(signed);
  const { message, marks = [], roster, state, holds = [], endings = [], automatic = false } = meaning;
  if (!index.run('INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?)', signed.hash, seat, came, +automatic, path)) {
    const original = index.value<string>('SELECT path FROM records WHERE hash = ?', signed.hash);
    return original === path ? undefined : original;
  }
  if (trust === 'void') return undefined;

  noteActivity(index, seat, came, { automatic, codeBranch: message?.codeBranch });
  if (message) {
    if (trust === 'doubted')
      Object.assign(message, { sender: undefined, from: unverifiedSender(`revoked key of ${message.from}`) });
    addMessage(index, unsettled, message, came);
  }
  for (const mark of marks) addMark(index, unsettled, seat, mark);
  if (roster) addRosterRecord(index, unsettled, roster);
  if (state) addState(index, state);
  for (const hold of holds) addHold(index, hold, came);
  for (const ending of trust === 'trusted' ? endings : []) {
    const id = addEnding(index, ending, seat, signed.record.date);
    if (id) unsettle(unsettled, id);
  }
  return undefined;
}

/** Stores only the blob id. The content is checked against the message's SHA-256 when it is read. */
export function indexAttachment(index: Database, { path, blob }: BranchFile): void {
  const place = parseAttachmentPath(path);
  if (place) index.run('INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)', place.hash, place.position, blob);
}

/** The `outbox` table lists files that the remote does not have: queued ones, and lost ones. */
export function addToOutbox(
  index: Database,
  { path, blob }: BranchFile,
  messageId: string | undefined,
  lost = false,
): void {
  index.run('INSERT OR REPLACE INTO outbox VALUES (?, ?, ?, ?)', path, blob, messageId ?? null, +lost);
}

/** Indexes a record that this process is committing, without reading it back from the branch. */
export function indexWritten(
  index: Database,
  { signed, file, attachments }: { signed: Signed; file: BranchFile; attachments: BranchFile[] },
): void {
  const unsettled: Unsettled = new Map();
  addToOutbox(index, file, signed.record.kind === 'message' ? signed.id : undefined);
  indexRecord(index, unsettled, signed, file.path);
  for (const attachment of attachments) {
    addToOutbox(index, attachment, undefined);
    indexAttachment(index, attachment);
  }
  settle(index, unsettled);
}

/**
 * Unindexes an outbox file that has left the branch. This works only for an attachment or an ordinary signed message.
 * For anything else it returns false, and the index must be rebuilt.
 */
export function forgetFile(index: Database, unsettled: Unsettled, { path, blob }: BranchFile): boolean {
  const row = index.get<{ id: string | null }>(
    'DELETE FROM outbox WHERE (path, blob) = (?, ?) RETURNING id',
    path,
    blob,
  );
  const place = parseAttachmentPath(path);
  if (place)
    index.run('DELETE FROM attachments WHERE (hash, position, blob) = (?, ?, ?)', place.hash, place.position, blob);
  if (!row || place) return true;
  const { id, hash, sender, hasCopies, cancels } = getMessage(index, row.id ?? '') ?? {};
  if (!id || !hash || !sender || hasCopies || cancels) return false;
  if (!index.run('DELETE FROM records WHERE (hash, path) = (?, ?)', hash, path)) return false;
  removeMessage(index, unsettled, id);

  recountActivity(index, sender);
  return true;
}
