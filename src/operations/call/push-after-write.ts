import { MAX_PACKS_FOR_A_COMMAND, tidyPacks } from '../../store/branch/upkeep.ts';
import { hasQueued, syncStateOf } from '../../store/index/read-files.ts';
import { refresh } from '../../store/index/refresh.ts';
import { isCrowded, joinBatch } from '../../sync/batches.ts';
import { exchange } from '../../sync/exchange.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { isRefusal } from '../../sync/failures.ts';
import { noteActivity, reasonToSkipRemote, schedulePush } from '../../sync/pace.ts';
import { pushFailure } from '../../sync/sync-notes.ts';
import { courierIsAllowed, courierPid } from '../clone/courier-control.ts';
import { publishStates } from '../roster/publish-states.ts';
import { type Context, isCi } from './context.ts';
import { lossNotice, MAIL_IS_LOCAL } from './fetch-before-read.ts';
import { bestEffort } from './system-errors.ts';

type SyncState = 'pushed' | 'queued' | 'refused' | 'local';

export interface Published {
  sync: SyncState;
  /** Why it is not pushed, when a push was tried. */
  problem?: SyncFailure;
}

const PUSH_TIMEOUT_MS = 10_000;
const REQUIRED_PUSH_TIMEOUT_MS = 60_000;

const LEFT_TO_THE_COURIER: SyncFailure = {
  kind: 'race',
  message: 'Other clones keep pushing, so the courier pushes it with its next batch, within seconds.',
};

/** With MAILBOX_KEY, the checkout may be deleted when this command ends, before a new courier could push. */
function canCountOnCourier({ store }: Context): boolean {
  return courierIsAllowed(store) && (!store.env.MAILBOX_KEY || courierPid(store) !== undefined);
}

async function pushNow(
  context: Context,
  { required, mayLeaveToCourier }: { required: boolean; mayLeaveToCourier: boolean },
  isDone: () => boolean,
): Promise<SyncFailure | undefined> {
  const { store, signal } = context;
  await bestEffort(context, 'Publishing states', () => publishStates(store));
  const skipped = required ? undefined : reasonToSkipRemote(store, courierPid(store) !== undefined);
  if (skipped) return { kind: skipped.kind, message: skipped.message };
  return exchange(store, {
    push: true,
    timeoutMs: required ? REQUIRED_PUSH_TIMEOUT_MS : PUSH_TIMEOUT_MS,
    // In CI, no courier would finish an interrupted push.
    finishTransfer: required,
    mayLeaveToCourier,
    signal,
    isDone,
  });
}

/**
 * Call after every write. It never throws. With `urgent` it pushes now, and otherwise it leaves the push to the
 * courier. With `id` it waits only until that message is pushed.
 */
export async function pushAfterWrite(
  context: Context,
  { urgent = false, id }: { urgent?: boolean; id?: string } = {},
): Promise<Published> {
  const { store, warn } = context;
  const required = Boolean(context.requireSync) || isCi(store.env);
  const isPushed = (): boolean => (id ? syncStateOf(store.index, id) !== 'queued' : !hasQueued(store));
  const outcome = await bestEffort(context, 'It is committed, but pushing it', async (): Promise<Published> => {
    tidyPacks(store, MAX_PACKS_FOR_A_COMMAND);
    if (!store.config.remote) return { sync: 'local' };
    // On a full disk the commit can succeed while indexing fails, and a message with no outbox row would look pushed.
    await refresh(store);
    if (isPushed()) return { sync: 'pushed' };
    if (!urgent && !required) {
      schedulePush(store, false);
      const standing = pushFailure.get(store);
      if (isRefusal(standing)) warn(`Earlier mail is still not pushed. ${standing?.message}`);
      return { sync: 'queued' };
    }
    const mayLeaveToCourier = id !== undefined && !required && canCountOnCourier(context);
    const isForABatch = (): boolean => mayLeaveToCourier && isCrowded(store);
    const problem = isForABatch()
      ? undefined
      : await pushNow(context, { required, mayLeaveToCourier }, () => isPushed() || isForABatch());
    if (id) noteActivity(store);
    const loss = lossNotice(store);
    if (loss) warn(loss);
    if (isPushed()) return { sync: 'pushed' };
    if (!problem && isForABatch()) {
      joinBatch(store);
      return { sync: 'queued', problem: LEFT_TO_THE_COURIER };
    }
    schedulePush(store, true);
    return { sync: isRefusal(problem) ? 'refused' : 'queued', problem };
  });
  const published = outcome ?? { sync: 'queued' };
  const { sync, problem } = published;
  if (sync === 'local') warn(MAIL_IS_LOCAL);
  if (sync === 'refused' || (required && sync !== 'pushed')) context.onMissedRemote?.();
  if (problem || (sync !== 'pushed' && required))
    warn(`Not pushed. It is kept in this clone, and need not be repeated. ${problem?.message ?? ''}`.trim());
  return published;
}
