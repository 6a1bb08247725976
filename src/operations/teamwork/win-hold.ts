// How every hold is acquired: fetch, decide, commit, and push with --force-with-lease. If the push loses a race, its
// commit is dropped, never rebased, and the decision is made again on the new tip.

import type { HoldRecord, Signed } from '../../mail/records.ts';
import { labelOf } from '../../mail/roster.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { MAX_PACKS_FOR_A_COMMAND, tidyPacks } from '../../store/branch/upkeep.ts';
import { readStamp } from '../../store/index/meta.ts';
import { hasRecord, isPartial } from '../../store/index/read-files.ts';
import { isUndecided, newUntoldNote } from '../../store/local/untold-holds.ts';
import type { Store } from '../../store/store.ts';
import { exchange } from '../../sync/exchange.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { noteActivity, schedulePush } from '../../sync/pace.ts';
import type { Caller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { waitForHistory } from '../call/partial-history.ts';
import { bestEffort } from '../call/system-errors.ts';
import { publishStates } from '../roster/publish-states.ts';

export type Wanted = Omit<HoldRecord, 'kind' | 'from' | 'date' | 'track'>;

export interface Attempt {
  /** The hash of the hold record that was accepted. Absent if `decide` returned undefined, or `problem` is set. */
  won?: string;
  /**
   * The remote was not reached, and the caller holds nothing. An interrupted push may still turn out to have succeeded.
   */
  problem?: SyncFailure;
}

const TIMEOUT_MS = 60_000;
const RECHECK_TIMEOUT_MS = 5000;
const OFFLINE: SyncFailure = { kind: 'offline', message: 'The remote was not asked, since this was to stay offline.' };

function pushLater(store: Store): void {
  tidyPacks(store, MAX_PACKS_FOR_A_COMMAND);
  if (store.config.remote) schedulePush(store, false);
}

export interface Acquirer {
  /** `decide` runs under the write lock on each try, and throws to refuse. With `here`, the remote is not used. */
  win(decide: () => Wanted | undefined, options?: { here?: boolean }): Promise<Attempt>;
  /** Call this once the result has reached the caller. Otherwise any hold that was won is announced by mail. */
  told(): void;
}

/**
 * Runs `work`, which may acquire holds. Each attempt is noted in local state, so that the seat is told even after a
 * crash.
 */
export async function acquireHolds<T>(
  context: Context,
  { seat, track }: Pick<Caller, 'seat' | 'track'>,
  work: (acquirer: Acquirer) => Promise<T>,
): Promise<T> {
  const { store, signal } = context;
  const note = newUntoldNote();
  const hashes: string[] = [];
  let onto: string | undefined;
  let wasInterrupted = false;
  let wasTold = false;

  async function win(decide: () => Wanted | undefined, { here = false } = {}): Promise<Attempt> {
    const isLocal = here || !store.config.remote;
    const earlier = hashes.length;
    const won = (): string | undefined => hashes.slice(earlier).find((hash) => hasRecord(store.index, hash));
    const propose = (write: (record: HoldRecord) => Signed): void => {
      // A push that reported failure may have succeeded, so check `won()` before deciding again.
      const wanted = won() || (!isLocal && isPartial(store)) ? undefined : decide();
      if (!wanted) return;
      hashes.push(write({ kind: 'hold', from: labelOf(seat), date: nextDate(), track, ...wanted }).hash);
      onto = readStamp(store.index)[isLocal ? 'tip' : 'base'];
      note.set(store, { hashes, onto, at: Date.now(), pid: process.pid });
    };
    await bestEffort(context, 'Publishing states', () => publishStates(store));
    if (isLocal) {
      await append(store, propose);
      if (won()) await bestEffort(context, 'Scheduling its push', () => pushLater(store));
      return { won: won() };
    }
    if (context.offline) return { problem: OFFLINE };
    // Wait for the full history: a hold of any age may still be in force.
    const unfetched = await waitForHistory(context);
    if (unfetched) return { problem: unfetched };

    const problem = await exchange(store, { fetch: true, push: true, propose, timeoutMs: TIMEOUT_MS, signal });
    // That was the clone's first fetch, and brought only recent history. Try again, to wait for the rest.
    if (!problem && isPartial(store)) return win(decide);
    if (problem && hashes.length > earlier)
      await exchange(store, { fetch: true, timeoutMs: RECHECK_TIMEOUT_MS, signal });
    if (won()) noteActivity(store);
    else wasInterrupted ||= Boolean(problem) && hashes.length > earlier;
    return won() ? { won: won() } : { problem };
  }

  try {
    return await work({
      win,
      told() {
        wasTold = true;
      },
    });
  } finally {
    const mayYetLand = wasInterrupted || isUndecided(store, onto);
    const untold = hashes.filter((hash) => (hasRecord(store.index, hash) ? !wasTold : mayYetLand));
    note.set(store, untold.length > 0 ? { hashes: untold, onto, at: Date.now() } : undefined);
  }
}
