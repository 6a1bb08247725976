import { MailboxError } from '../../mail/errors.ts';
import { toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { lostUnfetched } from '../../store/branch/queue.ts';
import { readRef } from '../../store/branch/refs.ts';
import { MAX_PACKS_WHEN_IDLE, tidyPacks } from '../../store/branch/upkeep.ts';
import type { FileProblem } from '../../store/index/read-files.ts';
import { fileProblems, hasQueued, isPartial, outboxCounts, requireKnownFormat } from '../../store/index/read-files.ts';
import { lastArrival } from '../../store/index/read-messages.ts';
import { pruneRings, ringsChangedSince } from '../../store/local/rings.ts';
import { requireWritable } from '../../store/store.ts';
import { exchange } from '../../sync/exchange.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { isRefusal } from '../../sync/failures.ts';
import { fetchHistory } from '../../sync/fetch-history.ts';
import { eraseLost, healRemote } from '../../sync/heal.ts';
import { updateUserCopy } from '../../sync/user-copy.ts';
import { noteDialogs } from '../../wake/dialogs.ts';
import { ringReaders } from '../../wake/doorbell.ts';
import { ringableReaders } from '../../wake/wake-state.ts';
import type { Context } from '../call/context.ts';
import { lossNotice, MAIL_IS_LOCAL, MORE_MAY_BE_LOST } from '../call/fetch-before-read.ts';
import { AS, operation } from '../call/operation.ts';
import { type MayBePartial, partialMark, sayIfPartial, wantHistory } from '../call/partial-history.ts';
import type { Published } from '../call/push-after-write.ts';
import { notifyNow } from '../notifying/notifier.ts';
import { publishSeen } from '../reading/receipts.ts';
import { publishStates } from '../roster/publish-states.ts';
import { followUpHolds } from '../teamwork/confirm-reservations.ts';
import { tellingHolders } from '../teamwork/tell-of-erased-holds.ts';
import { courierIsAllowed } from './courier-control.ts';

const INPUT = {
  heal: toggle('Put back what the remote has lost'),
  acceptRemote: toggle('Erase what the remote has lost from this clone too'),
  /** An automatic sync, as after a pull. It does not push just to publish seen marks or seat states. */
  unattended: { ...toggle('Print nothing and never prompt, as the git hooks do'), flag: 'quiet' },
  ...AS,
};

export interface Synced extends Published, MayBePartial {
  /** New messages, for anyone. */
  received: number;
  /** This and the next three count records. */
  pushed: number;
  lost: number;
  healed?: number;
  erased?: number;
  rung: number;
  setAside: FileProblem[];
}

/** Rings every reader of this clone for what is new or held. Returns how many rings went out. */
export async function ringAll({ store, warn }: Context, { inBackground = false } = {}): Promise<number> {
  const started = Date.now();
  await ringReaders(store, ringableReaders(store), { warn, inBackground, offersTasks: true });
  return ringsChangedSince(store, started - 1).filter(({ state }) => state === 'rung').length;
}

async function sync(context: Context, { heal, acceptRemote, unattended }: Input<typeof INPUT>): Promise<Synced> {
  const { store, warn, signal } = context;
  if (heal && acceptRemote)
    throw new MailboxError('usage', 'Choose one: --heal puts lost mail back, and --accept-remote erases it.');
  requireWritable(store);
  const plan = { signal, interactive: context.atTerminal && !unattended };
  const before = lastArrival(store.index);
  let problem: SyncFailure | undefined = store.config.remote
    ? await exchange(store, { ...plan, fetch: true })
    : undefined;
  const received = Math.max(lastArrival(store.index) - before, 0);
  await followUpHolds(context);
  // Ring before pushing, so that a slow or failed push does not delay rings.
  let rung = await ringAll(context, { inBackground: unattended });
  requireKnownFormat(store);

  const erased = acceptRemote && !problem ? await tellingHolders(store, () => eraseLost(store)) : undefined;
  if (!unattended) noteDialogs(store);
  if (!unattended || hasQueued(store)) {
    await publishSeen(store);
    await publishStates(store);
  }
  const queued = (): number => (store.config.remote ? outboxCounts(store.index, false).records : 0);
  const waiting = queued();
  let healed: number | undefined;
  if (heal && readRef(store, 'lost') && lostUnfetched.get(store)) warn(MORE_MAY_BE_LOST);
  if (heal && !problem && store.config.remote) ({ healed, problem } = await healRemote(store, plan));
  else if (!problem && waiting > 0) problem = await exchange(store, { ...plan, push: true });
  // Healing can restore a hold that conflicts with a newer one.
  if (heal) await followUpHolds(context);
  const state = problem ? (isRefusal(problem) ? 'refused' : 'queued') : store.config.remote ? 'pushed' : 'local';
  // Fetch older history last, so that it delays no mail. An unattended sync leaves it to the courier.
  if (isPartial(store) && !unattended && !problem) {
    wantHistory(store);
    problem = await fetchHistory(store, plan);
    await followUpHolds(context);
    rung += await ringAll(context);
  }
  updateUserCopy(store);
  pruneRings(store);
  tidyPacks(store, MAX_PACKS_WHEN_IDLE);
  if (!courierIsAllowed(store)) await notifyNow(context);

  const setAside = fileProblems(store.index).filter(({ kind }) => kind === 'set aside');
  for (const notice of [store.config.remote ? problem?.message : MAIL_IS_LOCAL, lossNotice(store)])
    if (notice) warn(notice);
  for (const { path, cause } of setAside.slice(-10)) warn(`${path} is set aside: ${cause}.`);
  if (problem) context.onMissedRemote?.();
  if (problem) sayIfPartial(context);
  return {
    sync: state,
    problem,
    received,
    pushed: Math.max(waiting + (healed ?? 0) - queued(), 0),
    lost: outboxCounts(store.index, true).records,
    healed,
    erased,
    rung,
    setAside,
    ...partialMark(store),
  };
}

export const SYNC = operation({ describe: 'Fetch, rebase, push and ring.', input: INPUT, run: sync });
