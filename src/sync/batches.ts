// While clones race for the branch, most pushes lose. So a clone that keeps losing lets its courier push in batches.
// Its waits are counted in the time that its lost push took, which differs tenfold between a disk and a host.
import { hasQueued } from '../store/index/read-files.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND, unlessAhead } from './intervals.ts';
import { fetchFailure, pushDue, pushFailure } from './sync-notes.ts';

const WAITS = {
  /** How long a lost race counts. After that a send tries for itself again. */
  crowded: { pushes: 60, least: 10 * SECOND, most: MINUTE },
  /** A batch is due when no send has joined it for this long. */
  pause: { pushes: 2, least: SECOND / 2, most: 3 * SECOND },
  /** Or when it is this old. */
  oldest: { pushes: 32, least: 5 * SECOND, most: 20 * SECOND },
  /** It then waits a random part of this, so that clones which stop sending together do not push together. */
  spread: { pushes: 8, least: SECOND, most: 10 * SECOND },
};

const lastLoss = hint<{ at: number; pushMs: number }>('crowded');
const batchOpenedAt = hint<number>('batch');

function waitOf(name: keyof typeof WAITS, pushMs = 0): number {
  const { pushes, least, most } = WAITS[name];
  return Math.min(Math.max(pushes * pushMs, least), most);
}

export function noteCrowding(store: Store, pushMs: number): void {
  lastLoss.set(store, { at: Date.now(), pushMs });
}

/** A failure of any other kind is for the sender to meet and report. */
export function isCrowded(store: Store): boolean {
  const { at, pushMs } = lastLoss.get(store) ?? {};
  if (Date.now() - unlessAhead(at, 0) > waitOf('crowded', pushMs)) return false;
  return [fetchFailure, pushFailure].every((failure) => (failure.get(store)?.kind ?? 'race') === 'race');
}

/** Puts off the courier's push, so that more mail can go with what is queued. */
export function joinBatch(store: Store): void {
  const now = Date.now();
  const { pushMs } = lastLoss.get(store) ?? {};
  const isOpen = pushDue.get(store) !== undefined;
  const openedAt = (isOpen && unlessAhead(batchOpenedAt.get(store), 0)) || now;
  const due = Math.min(now + waitOf('pause', pushMs), openedAt + waitOf('oldest', pushMs));
  batchOpenedAt.set(store, openedAt);
  pushDue.set(store, Math.round(due + Math.random() * waitOf('spread', pushMs)));
}

export function isBatchOpen(store: Store): boolean {
  return batchOpenedAt.get(store) !== undefined && hasQueued(store) && isCrowded(store);
}

/** What is sent from now on waits for the next batch. */
export function closeBatch(store: Store): void {
  batchOpenedAt.set(store, undefined);
}
