import { formatCommit, messagesNamedIn, withFirstRecipients } from '../../mail/commit-text.ts';
import { folderOf, mayHoldTypedMail } from '../../mail/layout.ts';
import { identityOf } from '../../mail/names.ts';
import { firstRecipientsOf } from '../index/read-files.ts';
import type { Store } from '../store.ts';
import { type FileChange, fileKey, isRegularFile, type Range } from './history.ts';
import { commitsIn } from './read-range.ts';
import { type NewCommit, writeCommits } from './write-commits.ts';

/** A commit reduced to the mail files that it added. Other changes have no effect on the mailbox. */
export interface Addition extends NewCommit {
  files: FileChange[];
}

/** Paths that `git fsck` rejects: `.`, `..`, and any spelling of `.git`. A crafted tree can contain them. */
const UNWRITABLE_PATH = /(^|[/\\])((\.git|git~1)[. ]*(:[^/]*)?|\.\.?|)([/\\]|$)/i;

export function additionsIn(store: Store, range: Range): Addition[] {
  const isMail = (file: FileChange): boolean =>
    file.how === 'added' &&
    folderOf(file.path) !== undefined &&
    isRegularFile(file) &&
    !UNWRITABLE_PATH.test(file.path.replace(/\p{Cf}/gu, ''));
  return commitsIn(store, range)
    .map(({ author, message, changes }) => ({ author, message, files: changes.filter(isMail) }))
    .filter(({ files }) => files.length > 0);
}

export function keysOf(additions: Addition[]): Set<string> {
  return new Set(additions.flatMap(({ files }) => files.map(fileKey)));
}

/** Removes duplicate files, and those whose `fileKey` is in `present`. */
export function notYetIn(present: Set<string>, additions: Addition[]): Addition[] {
  const taken = new Set(present);
  const isNew = (file: FileChange): boolean => !taken.has(fileKey(file)) && Boolean(taken.add(fileKey(file)));
  return additions
    .map((addition) => ({ ...addition, files: addition.files.filter(isNew) }))
    .filter(({ files }) => files.length > 0);
}

function isIn(folder: string, { files }: Addition): boolean {
  return files.some(({ path }) => folderOf(path) === folder);
}

/** Rewrites the commit messages of receipts for `gone` messages, since they quote the subject. */
export function withoutQuotesOf(gone: Addition[], additions: Addition[]): Addition[] {
  const goneIds = new Set(
    gone.filter((addition) => isIn('messages', addition)).flatMap(({ message }) => messagesNamedIn(message)),
  );
  return additions.map((addition) => {
    if (!isIn('receipts', addition) || !messagesNamedIn(addition.message).some((id) => goneIds.has(id)))
      return addition;
    return {
      ...addition,
      message: formatCommit({ title: `${identityOf(addition.author.name)} noted mail that is gone` }),
    };
  });
}

/**
 * Records typed mail's original recipients in a trailer, since its addresses could resolve differently after a replay.
 */
function messageForReplay(store: Store, { message, files }: NewCommit): string {
  return files.reduce((text, file) => {
    if (!('blob' in file) || !mayHoldTypedMail(file.path)) return text;
    const recipients = firstRecipientsOf(store.index, file);
    return recipients ? withFirstRecipients(text, file.blob, recipients) : text;
  }, message);
}

/** Builds the commits on `onto`, and returns the last. No ref moves. Needs both locks, and a current index. */
export function replay(store: Store, onto: string | undefined, commits: NewCommit[]): string | undefined {
  if (commits.length === 0) return onto;
  return writeCommits(store, onto, (writer) => {
    for (const commit of commits) {
      // Only added files count as mail, and typed mail may reuse a path. So remove the old file in a commit of its own.
      const removed = commit.files.map(({ path }) => path).filter((path) => folderOf(path) && writer.tree.has(path));
      if (removed.length > 0)
        writer.add({
          ...commit,
          message: formatCommit({ title: 'Make room for mail of the same name' }),
          files: [],
          removed,
        });
      writer.add({ ...commit, message: messageForReplay(store, commit) });
    }
  });
}
