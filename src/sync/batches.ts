// When many clones push at once, most pushes lose the race. A clone that keeps losing is "crowded": its sends stay
// queued, and the courier pushes them as one batch.
// Waits are counted in beats, so that they scale with a slow host or a loaded machine. A beat is the duration of the
// lost push, or half the gap between two sends if that is longer.
import { hasQueued } from '../store/index/read-files.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND, unlessAhead } from './intervals.ts';
import { fetchFailure, pushDue, pushFailure } from './sync-notes.ts';

const WAITS = {
  /** How long the clone stays crowded after a lost race. After that, a send pushes for itself again. */
  crowded: { beats: 60, least: 10 * SECOND, most: MINUTE },
  /** Push the batch when no send has joined it for this long. */
  pause: { beats: 3, least: SECOND / 2, most: 3 * SECOND },
  /** Push the batch when it is this old, even if sends keep joining. */
  oldest: { beats: 32, least: 5 * SECOND, most: 20 * SECOND },
  /** The most random jitter to add, so that clones which stop sending together do not push together. */
  spread: { beats: 8, least: SECOND, most: 10 * SECOND },
};

const lastLoss = hint<{ at: number; pushMs: number }>('crowded');
/** The latest send that joined a batch, and when that batch was opened, if it is still open. */
const lastJoin = hint<{ at: number; gapMs: number; openedAt?: number }>('batch');

function waitOf(store: Store, name: keyof typeof WAITS, gapMs = lastJoin.get(store)?.gapMs ?? 0): number {
  const { beats, least, most } = WAITS[name];
  const beatMs = Math.max(lastLoss.get(store)?.pushMs ?? 0, gapMs / 2);
  return Math.min(Math.max(beats * beatMs, least), most);
}

export function noteCrowding(store: Store, pushMs: number): void {
  lastLoss.set(store, { at: Date.now(), pushMs });
}

/** False after any failure other than a lost race, so that the sender tries the push and reports that failure. */
export function isCrowded(store: Store): boolean {
  const loss = lastLoss.get(store);
  if (!loss || Date.now() - unlessAhead(loss.at, 0) > waitOf(store, 'crowded')) return false;
  return [fetchFailure, pushFailure].every((failure) => (failure.get(store)?.kind ?? 'race') === 'race');
}

/** Delays the courier's push, so that later sends can share it. */
export function joinBatch(store: Store): void {
  const now = Date.now();
  const last = lastJoin.get(store);
  const sinceLast = now - unlessAhead(last?.at, 0);
  // Sends that are further apart than the longest pause would not share a push in any case.
  const gapMs = sinceLast < WAITS.pause.most ? sinceLast : 0;
  const openedAt = (pushDue.get(store) !== undefined && unlessAhead(last?.openedAt, 0)) || now;
  const due = Math.min(now + waitOf(store, 'pause', gapMs), openedAt + waitOf(store, 'oldest', gapMs));
  lastJoin.set(store, { at: now, gapMs, openedAt });
  pushDue.set(store, Math.round(due + Math.random() * waitOf(store, 'spread', gapMs)));
}

export function isBatchOpen(store: Store): boolean {
  return lastJoin.get(store)?.openedAt !== undefined && hasQueued(store) && isCrowded(store);
}

/** Later sends go into a new batch. */
export function closeBatch(store: Store): void {
  const last = lastJoin.get(store);
  lastJoin.set(store, last && { ...last, openedAt: undefined });
}
