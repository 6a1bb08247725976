import { resolveRecipients } from '../../mail/addresses.ts';
import { firstRecipientsIn, type Recipients } from '../../mail/commit-text.ts';
import { MailboxError } from '../../mail/errors.ts';
import { folderOf, mayHoldTypedMail } from '../../mail/layout.ts';
import { LIMITS } from '../../mail/limits.ts';
import { type Message, unverifiedSender } from '../../mail/message.ts';
import { claimsSignature, openRecord } from '../../mail/record-file.ts';
import { BadFile, kindOf } from '../../mail/record-kinds.ts';
import type { Signed } from '../../mail/records.ts';
import { buildRoster, type Roster, recipientLabels } from '../../mail/roster.ts';
import { shortHash } from '../../mail/signatures.ts';
import { decodeUtf8, isoTime } from '../../mail/text.ts';
import { type Commit, type FileChange, isRegularFile } from '../branch/history.ts';
import type { Wanted } from '../branch/read-range.ts';
import { withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';

export interface ChangedFile extends FileChange, Wanted {
  commit: Commit;
}

/** The result of reading a file. If no field is set, the file is ignored, as a record of an unknown kind is. */
export interface Verdict {
  signed?: Signed;
  typed?: Message;
  setAside?: string;
  /** For typed mail, even if it is set aside because its addresses matched nobody. */
  deliveredTo?: Recipients;
}

/** A cache of the rosters at earlier commits, keyed by the id of the `roster` tree. */
export type PastRosters = Map<string, Promise<Roster>>;

export function maxBytesOf(file: FileChange): number {
  if (!isRegularFile(file) || file.how === 'removed' || folderOf(file.path) === 'attachments') return -1;
  return folderOf(file.path) === 'roster' ? LIMITS.recordBytes : 4 * LIMITS.bodyBytes;
}

/** The valid records in a commit's `roster` folder. */
export async function rosterRecordsAt(store: Store, commit: string): Promise<Signed[]> {
  const opened = withObjects(store.git.cwd, (objects) =>
    objects
      .filesUnder(commit, 'roster')
      .filter(isRegularFile)
      .map(({ oid }) => openRecord(String(objects.blob(oid, LIMITS.recordBytes))).catch(() => undefined)),
  );
  return (await Promise.all(opened)).filter((signed) => signed !== undefined);
}

/** Typed mail is addressed against the roster at its own commit, so that every clone finds the same recipients. */
function rosterAt(store: Store, commit: Commit, past: PastRosters): Promise<Roster> {
  const folder = withObjects(store.git.cwd, (objects) => objects.entryAt(commit.oid, 'roster'))?.oid ?? '';
  const roster =
    past.get(folder) ??
    rosterRecordsAt(store, commit.oid).then((records) =>
      buildRoster(records.flatMap((signed) => kindOf(signed.record).means(signed).roster ?? [])),
    );
  past.set(folder, roster);
  return roster;
}

async function examineTyped(store: Store, file: ChangedFile, text: string, past: PastRosters): Promise<Verdict> {
  const { parseTypedMail } = await import('../../mail/typed-mail.ts');
  const { addresses, ...typed } = parseTypedMail(text);
  let deliveredTo = firstRecipientsIn(file.commit.message, file.blob);
  if (deliveredTo?.recipients.length === 0)
    return { deliveredTo, setAside: 'its addresses matched no active seat when it was first committed' };
  if (!deliveredTo) {
    const roster = await rosterAt(store, file.commit, past);
    try {
      const recipients = resolveRecipients({ roster }, addresses);
      deliveredTo = { recipients, to: recipientLabels(roster, recipients) };
    } catch (error) {
      if (!(error instanceof MailboxError)) throw error;
      return { deliveredTo: { recipients: [], to: [] }, setAside: error.message.replace(/\.$/, '') };
    }
  }
  const { name, email, seconds } = file.commit.author;
  const [from, date] = [unverifiedSender(`${name} <${email}>`), isoTime(seconds * 1000)];
  return {
    deliveredTo,
    typed: { ...typed, id: shortHash(`typed\n${file.path}\n${text}`), from, date, ...deliveredTo },
  };
}

async function examine(
  store: Store,
  file: ChangedFile,
  bytes: Buffer | undefined,
  past: PastRosters,
): Promise<Verdict> {
  if (!isRegularFile(file)) throw new BadFile(`it is a ${file.mode === '120000' ? 'symbolic link' : 'submodule'}`);
  if (!bytes) throw new BadFile('it is too large. The limit for a body is 1 MB');
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new BadFile('it is binary, or not saved as UTF-8');
  if (claimsSignature(text)) return { signed: await openRecord(text) };
  if (file.how !== 'added' || file.path.endsWith('/.gitkeep')) return {};
  if (folderOf(file.path) !== 'messages')
    throw new BadFile('it is not signed, and only files under messages/ may be unsigned');
  if (!mayHoldTypedMail(file.path)) throw new BadFile('its name does not end in .md');
  return examineTyped(store, file, text, past);
}

/** Bad content does not throw: the cause is returned in `setAside`. */
export async function examineFile(
  store: Store,
  file: ChangedFile,
  bytes: Buffer | undefined,
  past: PastRosters,
): Promise<Verdict> {
  if (file.how === 'removed' || folderOf(file.path) === 'attachments') return {};
  try {
    return await examine(store, file, bytes, past);
  } catch (error) {
    if (error instanceof BadFile) return { setAside: error.message };
    throw error;
  }
}
