// The one way to get a hold: fetch, decide, commit, and push on a lease. A push that loses is never replayed. Its commit
// is dropped, and the decision is made again on what the winner pushed.

import type { HoldRecord, Signed } from '../../mail/records.ts';
import { labelOf } from '../../mail/roster.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { MOST_PACKS_FOR_A_COMMAND, tidyPacks } from '../../store/branch/upkeep.ts';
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
  /** The hash of the record that landed. Absent if `decide` wanted none, or with a problem. */
  won?: string;
  /** The remote was not reached. Nothing is the caller's, though a push that broke off may yet turn out to have landed. */
  problem?: SyncFailure;
}

const TIMEOUT_MS = 60_000;
const SECOND_LOOK_MS = 5000;
const OFFLINE: SyncFailure = { kind: 'offline', message: 'The remote was not asked, since this was to stay offline.' };

function pushLater(store: Store): void {
  tidyPacks(store, MOST_PACKS_FOR_A_COMMAND);
  if (store.config.remote) schedulePush(store, false);
}

export interface Bidder {
  /** `decide` runs under the write lock, once for each try. It throws to refuse. `here` leaves the remote out of it. */
  win(decide: () => Wanted | undefined, options?: { here?: boolean }): Promise<Attempt>;
  /** Call it once the caller has been told the outcome. Until then, whatever landed is announced by mail. */
  told(): void;
}

/** Runs work that may win holds for the caller, and makes sure that none is won without its seat hearing of it. */
export async function bidding<T>(
  context: Context,
  { seat, track }: Pick<Caller, 'seat' | 'track'>,
  work: (bidder: Bidder) => Promise<T>,
): Promise<T> {
  const { store, signal } = context;
  const note = newUntoldNote();
  const hashes: string[] = [];
  let onto: string | undefined;
  let brokeOff = false;
  let wasTold = false;

  async function win(decide: () => Wanted | undefined, { here = false } = {}): Promise<Attempt> {
    const isLocal = here || !store.config.remote;
    const earlier = hashes.length;
    const won = (): string | undefined => hashes.slice(earlier).find((hash) => hasRecord(store.index, hash));
    const propose = (write: (record: HoldRecord) => Signed): void => {
      // A push that was reported lost may have landed after all.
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
    // A hold of any age may still stand.
    const unfetched = await waitForHistory(context);
    if (unfetched) return { problem: unfetched };

    const problem = await exchange(store, { fetch: true, push: true, propose, timeoutMs: TIMEOUT_MS, signal });
    // That was the clone's first fetch.
    if (!problem && isPartial(store)) return win(decide);
    if (problem && hashes.length > earlier) await exchange(store, { fetch: true, timeoutMs: SECOND_LOOK_MS, signal });
    if (won()) noteActivity(store);
    else brokeOff ||= Boolean(problem) && hashes.length > earlier;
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
    const mayYetLand = brokeOff || isUndecided(store, onto);
    const untold = hashes.filter((hash) => (hasRecord(store.index, hash) ? !wasTold : mayYetLand));
    note.set(store, untold.length > 0 ? { hashes: untold, onto, at: Date.now() } : undefined);
  }
}
