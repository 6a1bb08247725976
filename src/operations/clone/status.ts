import { readerOf } from '../../mail/names.ts';
import { knownMachine, showMachine, showSeat } from '../../mail/roster.ts';
import { isoTime } from '../../mail/text.ts';
import { fileProblems, outboxCounts } from '../../store/index/read-files.ts';
import { inboxCounts } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { RingState } from '../../store/local/ring-states.ts';
import { ringsIn } from '../../store/local/rings.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { currentSyncProblem, lastFetch } from '../../sync/sync-notes.ts';
import { withoutCredentials } from '../../sync/urls.ts';
import { type AttentionItem, attentionItems } from '../../wake/attention.ts';
import { findCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { OFFLINE, operation, READER } from '../call/operation.ts';
import { type MayBePartial, partialMark, sayIfPartial } from '../call/partial-history.ts';
import { type NeedsYou, needsYou } from '../review/needs-you.ts';
import { courierIsAllowed, courierPid, ensureCourier } from './courier-control.ts';

export interface Status extends MayBePartial {
  machine: string | null;
  /** Null if no seat is selected. `unread` and `owed` then cover all of this machine's seats. */
  seat: string | null;
  unread: number;
  owed: number;
  /** Records that wait to be pushed, and how many of them are messages. */
  unpushed: number;
  unpushedMessages: number;
  /** The counts in the page's "Needs you" view. */
  needsYou: NeedsYou;
  attention: number;
  attentionItems: AttentionItem[];
  /** Records that the remote has lost, and files on the branch that could not be read. */
  lost: number;
  setAside: number;
  wake: { seat: string; state: RingState; reason: string | null; token: string }[];
  /** This machine's seats that have unread mail or owe an answer. */
  waiting: { seat: string; track: string | null; unread: number; owed: number }[];
  remote: string | null;
  branch: string;
  fetched: string | null;
  problem: SyncFailure | null;
  courier: { state: 'running' | 'idle' | 'off'; pid: number | null };
  stale: boolean;
}

async function status(context: Context): Promise<Status> {
  const { store } = context;
  const found = await findCaller(context);
  const caller = found?.source === 'terminal' ? undefined : found;
  const stale = await fetchBeforeRead(context, { optional: true });
  sayIfPartial(context);
  ensureCourier(store);
  const roster = readRoster(store.index);
  const machine = knownMachine(roster, store.machine);
  const waiting = roster.seats
    .values()
    .filter((seat) => seat.machine === machine)
    .flatMap(({ id, tracks }) =>
      [undefined, ...tracks].map((track) => {
        const { unread, owed } = inboxCounts(store.index, readerOf(id, track));
        return { seat: showSeat(roster, id), track: track ?? null, unread, owed };
      }),
    )
    .filter(({ unread, owed }) => unread + owed > 0);
  const counted = caller ? [inboxCounts(store.index, caller.reader)] : waiting.filter(({ track }) => !track);
  const queue = store.config.remote ? outboxCounts(store.index, false) : { records: 0, messages: 0 };
  const attention = attentionItems(store);
  const fetched = lastFetch.get(store)?.at;
  const pid = courierPid(store) ?? null;
  return {
    machine: machine ? showMachine(roster, machine.fingerprint, machine.name) : null,
    seat: caller ? showSeat(roster, caller.seat.id) : null,
    unread: counted.reduce((sum, { unread }) => sum + unread, 0),
    owed: counted.reduce((sum, { owed }) => sum + owed, 0),
    unpushed: queue.records,
    unpushedMessages: queue.messages,
    needsYou: needsYou(store),
    attention: attention.length,
    attentionItems: attention,
    lost: outboxCounts(store.index, true).records,
    setAside: fileProblems(store.index).filter(({ kind }) => kind === 'set aside').length,
    wake: ringsIn(store, ['held', 'typing', 'unclear', 'muted']).map(({ reader, state, reason = null, token }) => ({
      seat: showSeat(roster, reader),
      state,
      reason,
      token,
    })),
    waiting,
    remote: store.config.remote ? withoutCredentials(store.config.remote) : null,
    branch: store.config.branch,
    fetched: fetched ? isoTime(fetched) : null,
    problem: currentSyncProblem(store) ?? null,
    courier: { state: pid ? 'running' : courierIsAllowed(store) ? 'idle' : 'off', pid },
    stale,
    ...partialMark(store),
  };
}

export const STATUS = operation({
  describe: 'Show what is unread, owed or unpushed, and what needs your attention. Bare `mailbox` does the same.',
  input: { ...READER, ...OFFLINE },
  readOnly: true,
  run: status,
});
