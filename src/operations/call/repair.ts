import { isDatabaseError } from '../../store/database.ts';
import { refresh } from '../../store/index/refresh.ts';
import { withLock } from '../../store/lock.ts';
import type { Context } from './context.ts';

/** We do not know which database is damaged. Always rebuild the index, and discard `state.db` only if it is unsound. */
async function repair({ store, warn }: Context): Promise<void> {
  if (!store.writable) return store.index.discard();
  await withLock(store.directory, 'write', () => {
    store.index.discard();
    store.state.reopen();
    if (store.state.isSound()) return;
    store.state.discard();
    warn("This clone's local state was damaged, and has been reset. No mail is lost, but agents must register again.");
  });
}

/** If `work` meets a damaged database, repairs it and runs `retry`. */
export async function repairing<T>(context: Context, work: () => T | Promise<T>, retry = work): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!isDatabaseError(error, 'damaged')) throw error;
    await repair(context);
    await refresh(context.store);
    return retry();
  }
}
