import { MailboxError } from '../../mail/errors.ts';
import { hasWritten } from '../../store/branch/append.ts';
import { refresh } from '../../store/index/refresh.ts';
import { resetIfCopied } from '../../store/local/copied-clone.ts';
import { seatsWithoutWorktree } from '../../store/local/local-seats.ts';
import { withCurrentConfig } from '../../store/store.ts';
import { removeCopyOfLocalMail } from '../../sync/user-copy.ts';
import { ensureCourier } from '../clone/courier-control.ts';
import type { Context } from './context.ts';
import { repairing } from './repair.ts';
import { bestEffort, explain } from './system-errors.ts';

/** Refreshes the index and cleans up local state before an operation. */
async function prepare(context: Context): Promise<void> {
  const { store } = context;
  await refresh(store);
  if (!store.writable) return;
  await bestEffort(context, 'Bringing local state up to date', async () => {
    resetIfCopied(store);
    removeCopyOfLocalMail(store);
    if (seatsWithoutWorktree(store).length === 0) return;
    // Use a separate context, so that these writes and their push do not affect the caller's result or exit code.
    const aside = { ...context, store: { ...store }, onMissedRemote: undefined };
    await (await import('../roster/retire.ts')).retireEphemeralSeats(aside);
  });
}

/**
 * Every surface runs operations through this. It refreshes the index first, and afterwards starts the courier if
 * needed.
 */
export async function perform<T>(context: Context, operation: (context: Context) => T | Promise<T>): Promise<T> {
  const attempt = async (): Promise<T> => {
    context.store = withCurrentConfig(context.store);
    await prepare(context);
    return operation(context);
  };
  try {
    return await repairing(context, attempt, () => {
      if (!hasWritten(context.store)) return attempt();
      throw new MailboxError(
        'storage',
        'That was done, so do not repeat it, but a damaged index hid the result. The index is repaired, and `mailbox history` shows the latest mail.',
      );
    });
  } catch (error) {
    throw explain(error);
  } finally {
    await bestEffort(context, 'Starting the courier', () => ensureCourier(context.store));
  }
}
