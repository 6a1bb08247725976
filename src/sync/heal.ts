import { dropLost, loseAgain, restoreLost, restoreOwnRoster } from '../store/branch/queue.ts';
import { withBothLocks } from '../store/branch/with-branch.ts';
import { outboxCounts } from '../store/index/read-files.ts';
import type { Store } from '../store/store.ts';
import { exchange, type Plan } from './exchange.ts';
import { isRefusal, type SyncFailure } from './failures.ts';

/**
 * Pushes the lost records back. If the remote refuses them, they are marked lost again so that they do not block new
 * mail.
 */
export async function healRemote(store: Store, plan: Plan): Promise<{ healed: number; problem?: SyncFailure }> {
  const { records, keys } = await withBothLocks(store, async () => ({
    ...outboxCounts(store.index, true),
    keys: await restoreLost(store),
  }));
  const problem = await exchange(store, { ...plan, push: true });
  if (!problem || !isRefusal(problem) || keys.size === 0) return { healed: records, problem };
  await withBothLocks(store, () => loseAgain(store, keys));
  await exchange(store, { ...plan, push: true });
  const message = `Nothing was put back. New mail is still pushed. ${problem.message}`;
  return { healed: 0, problem: { ...problem, message } };
}

/** Erases the lost records from this clone, and returns how many there were. */
export function eraseLost(store: Store): Promise<number> {
  return withBothLocks(store, async () => {
    await restoreOwnRoster(store);
    const { records } = outboxCounts(store.index, true);
    await dropLost(store);
    return records;
  });
}
