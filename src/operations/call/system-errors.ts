import { MailboxError, messageOf } from '../../mail/errors.ts';
import { DatabaseError, isDatabaseError } from '../../store/database.ts';
import { errnoOf } from '../../system/files.ts';
import type { Context } from './context.ts';
import { repairing } from './repair.ts';

/** Turns a system or database error into a MailboxError that gives the cause and the fix. */
export function explain(error: unknown): unknown {
  // Do not match our own errors, which may quote the user's text. `storage` errors are the exception: they quote git.
  if (error instanceof MailboxError && error.code !== 'storage') return error;
  const words = messageOf(error);
  if (isDatabaseError(error, 'full') || /No space left|Out of diskspace|ENOSPC|Disk quota|EDQUOT/i.test(words)) {
    return new MailboxError(
      'storage',
      'The disk is full. Free some space and try again: mail that was accepted is safe.',
    );
  }
  if (error instanceof MailboxError) return error;
  if (isDatabaseError(error, 'readOnly') || ['EROFS', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '')) {
    return new MailboxError('read_only', `${words}. Check who owns that path, and that it can be written.`);
  }
  if (error instanceof DatabaseError) {
    return new MailboxError(
      'storage',
      `The mailbox's files cannot be used: ${words}. Check the disk and who owns them, then run \`mailbox doctor\`.`,
    );
  }
  return error;
}

/** Turns a failure into a warning. Use it after a commit, where an error would make the caller send again. */
export async function bestEffort<T>(
  context: Context,
  what: string,
  work: () => T | Promise<T>,
): Promise<T | undefined> {
  try {
    return await repairing(context, work);
  } catch (error) {
    context.warn(`${what} failed: ${messageOf(explain(error))}`);
    return undefined;
  }
}
