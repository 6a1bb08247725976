// While clones race for the branch, most pushes lose. So a clone that keeps losing lets its courier push in batches.
// Its waits are counted in beats, since a push to a host takes ten times as long as one to a disk, and a loaded machine
// sends as much more slowly. A beat is the time that the lost push took, or half that between two sends if it is more.
import { hasQueued } from '../store/index/read-files.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { MINUTE, SECOND, unlessAhead } from './intervals.ts';
import { fetchFailure, pushDue, pushFailure } from './sync-notes.ts';

const WAITS = {
  /** How long a lost race counts. After that a send tries for itself again. */
  crowded: { beats: 60, least: 10 * SECOND, most: MINUTE },
  /** A batch is due when no send has joined it for this long. */
  pause: { beats: 3, least: SECOND / 2, most: 3 * SECOND },
  /** Or when it is this old. */
  oldest: { beats: 32, least: 5 * SECOND, most: 20 * SECOND },
  /** It then waits a random part of this, so that clones which stop sending together do not push together. */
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

/** A failure of any other kind is for the sender to meet and report. */
export function isCrowded(store: Store): boolean {
  const loss = lastLoss.get(store);
  if (!loss || Date.now() - unlessAhead(loss.at, 0) > waitOf(store, 'crowded')) return false;
  return [fetchFailure, pushFailure].every((failure) => (failure.get(store)?.kind ?? 'race') === 'race');
}

/** Puts off the courier's push, so that more mail can go with what is queued. */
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

/** What is sent from now on waits for the next batch. */
export function closeBatch(store: Store): void {
  const last = lastJoin.get(store);
  lastJoin.set(store, last && { ...last, openedAt: undefined });
}
