import { existsSync, statSync } from 'node:fs';
import { markQueueShared } from '../branch/offers.ts';
import type { Store } from '../store.ts';
import { fact } from './notes.ts';

/** The folder where state.db was last opened. */
const home = fact<string>('home');

/**
 * If the clone is a copy, forgets the original's courier, agents and worktrees, and marks the queue as shared, since
 * the original may push it too. A clone that was only moved keeps its state.
 */
export function resetIfCopied(store: Store): void {
  const earlier = home.get(store);
  if (earlier === store.directory) return;
  const isCopy =
    earlier !== undefined && existsSync(earlier) && statSync(earlier).ino !== statSync(store.directory).ino;
  store.state.transaction(() => {
    home.set(store, store.directory);
    if (!isCopy) return;
    markQueueShared(store);
    store.state.exec(`DELETE FROM facts WHERE name LIKE 'courier%' OR name IN ('cloneId', 'unconfirmed');
       DELETE FROM occupants WHERE 1;
      UPDATE local_seats SET ephemeral_in = NULL`);
  });
}
