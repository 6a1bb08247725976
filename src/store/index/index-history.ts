// Builds the full index after a shallow join. It is built in `history.git`, and then replaces the partial index.
import { join } from 'node:path';
import { writeBoundary } from '../branch/boundary.ts';
import { readFormat } from '../branch/format.ts';
import { adoptPacks, historyPlace, type OlderHistory, unfinishedHistory } from '../branch/older-history.ts';
import { moveRefs, readRef } from '../branch/refs.ts';
import { withBothLocks } from '../branch/with-branch.ts';
import { isDatabaseError } from '../database.ts';
import { DatabaseFile } from '../database-file.ts';
import { INDEX_FILE, type Store } from '../store.ts';
import { rosterRecordsAt } from './examine-file.ts';
import { indexOlderRange, noteRevocation, type Revocations } from './index-branch.ts';
import { getMeta, mayBeTorn, readStamp, setMeta, stampIndex } from './meta.ts';
import { revocationHashes } from './read-files.ts';
import { catchUp } from './refresh.ts';
import { INDEX_SCHEMA } from './schema.ts';

const indexPath = (store: Store): string => join(historyPlace(store).cwd, INDEX_FILE);
const openAside = (store: Store): DatabaseFile => new DatabaseFile(indexPath(store), INDEX_SCHEMA, true);

/** How many steps an interrupted build has indexed, or 0 if it must start again. */
function stepsDone({ index }: Store, revocations: Revocations): number {
  const { done = 0, at } = JSON.parse(getMeta(index, 'steps') ?? '{}');
  const lists = [...revocations.values()];
  const knowsLists = revocationHashes(index).every((hash) => lists.some((byHash) => byHash.has(hash)));
  return knowsLists && !mayBeTorn({ at }) ? done : 0;
}

/** Indexes the steps, oldest first. Returns false if it found a new revocation, and must start again. */
async function indexSteps(
  aside: Store,
  { steps }: OlderHistory,
  revocations: Revocations,
  tell: (share: number) => void,
): Promise<boolean> {
  const oldestFirst = steps.map(({ tips }) => tips).reverse();
  const first = stepsDone(aside, revocations);
  if (first === 0) aside.index.discard();
  for (let done = first; done < steps.length; done++) {
    const range = { tips: oldestFirst[done] ?? [], except: oldestFirst[done - 1] ?? [] };
    if (!(await indexOlderRange(aside, range, revocations, () => tell(done / steps.length)))) {
      aside.index.discard();
      return false;
    }
    setMeta(aside.index, 'steps', JSON.stringify({ done: done + 1, at: Date.now() }));
  }
  return true;
}

/** Resumes an interrupted build. `tell` reports progress, and may throw to cancel. */
export async function indexOlderHistory(
  store: Store,
  history: OlderHistory,
  tell: (share: number) => void,
): Promise<void> {
  const index = openAside(store);
  const aside = { ...store, git: historyPlace(store), index, progress: undefined };
  try {
    if (readStamp(index).tip) return;
    // Load revocations first, since finding one later restarts the build.
    const revocations: Revocations = new Map();
    for (const signed of await rosterRecordsAt(aside, history.head)) noteRevocation(revocations, signed);
    while (!(await indexSteps(aside, history, revocations, tell)));
    setMeta(index, 'format', String(readFormat(aside, history.head)));
    stampIndex(index, { tip: history.head, base: history.head });
  } catch (error) {
    if (isDatabaseError(error, 'damaged')) index.discard();
    throw error;
  } finally {
    index.close();
  }
}

/**
 * Moves the older history and its index into place, unless the branch has been rewritten since. The index is replaced
 * last, so that after a crash the clone still counts as partial and this is repeated.
 */
export function adoptOlderHistory(store: Store, history: OlderHistory): Promise<void> {
  return withBothLocks(store, async () => {
    if (unfinishedHistory(store)?.head !== history.head || !adoptPacks(store, history)) return;
    if (!readRef(store, 'packed')) moveRefs(store, { packed: history.head });
    writeBoundary(store, []);
    // Update the new index before the rename, so that readers never wait for it or see its journal with the old file.
    const index = openAside(store);
    await catchUp({ ...store, index }).finally(() => index.close());
    store.index.replaceWith(indexPath(store));
  });
}
