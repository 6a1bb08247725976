import { count } from '../../mail/text.ts';
import { type AgentChoice, chosenAgents } from '../../setup/agent.ts';
import { removeAgents, removeFromClone, removeUnused } from '../../setup/all-parts.ts';
import { hasQueued, outboxCounts } from '../../store/index/read-files.ts';
import { refresh } from '../../store/index/refresh.ts';
import { removeOccupants } from '../../store/local/occupants.ts';
import { advance, ringsIn } from '../../store/local/rings.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { removeUserCopy } from '../../sync/user-copy.ts';
import { pollUntil } from '../../system/pause.ts';
import { findRepository } from '../../system/repository.ts';
import type { Call, Context, Place } from '../call/context.ts';
import { openStoreIfAny } from '../call/open.ts';
import { pushAfterWrite } from '../call/push-after-write.ts';
import { bestEffort } from '../call/system-errors.ts';
import { removeLedgersIfUnused, saveNotify } from '../notifying/set-up.ts';
import { writeStates } from '../roster/publish-states.ts';
import { endsOfLocalAgents } from '../roster/seat-states.ts';
import { courierPid, stopCourier } from './courier-control.ts';
import { saveSignal } from './signal-set-up.ts';

export interface Uninstalled {
  changes: string[];
  /** Where this clone's mail stays. */
  kept?: string;
}

/** Publishes `ended` for this clone's agents. Their seats and mail remain for a later `init`. */
async function sayAgentsHaveEnded(context: Context): Promise<void> {
  const { store } = context;
  if (!store.config.remote) return;
  await refresh(store);
  if (await writeStates(store, () => endsOfLocalAgents(store))) await pushAfterWrite(context, { urgent: true });
}

async function uninstallClone(store: Store, call: Call): Promise<Uninstalled> {
  const { warn } = call;
  const context = { ...call, store };
  requireWritable(store);
  const turnedOff = saveNotify(store, []);
  removeOccupants(store, () => true);
  for (const ring of ringsIn(store, ['held'])) advance(store, ring, 'unbind');
  const stopped = stopCourier(store) && (await pollUntil(() => !courierPid(store), 5000));
  await bestEffort(context, 'Publishing that its agents have ended', () => sayAgentsHaveEnded(context));
  turnedOff.push(...saveSignal(store, []));
  removeUserCopy(store);
  if (hasQueued(store))
    warn(
      `${count(outboxCounts(store.index, false).records, 'record')} here are not pushed. \`mailbox sync\` still pushes them.`,
    );
  const { top, commonDir } = store.repository;
  const changes = [...removeFromClone({ top, env: store.env }, commonDir), ...turnedOff];
  return { changes: stopped ? [...changes, 'Stopped the courier.'] : changes, kept: store.directory };
}

/**
 * Undoes `init`, but keeps the mail, the key and the choice of remote. It skips `perform`, which would restart the
 * courier. It works without a mailbox, since the clone that ran `init` may have been deleted.
 */
export async function uninstall(place: Place, call: Call, choice: AgentChoice): Promise<Uninstalled> {
  const { cwd, env } = place;
  const agents = chosenAgents(choice);
  if (agents.length > 0)
    return { changes: removeAgents({ top: choice.project ? findRepository(cwd, env).top : cwd, env }, agents) };
  const store = openStoreIfAny(place);
  const result = store ? await uninstallClone(store, call) : { changes: removeUnused({ top: cwd, env }) };
  removeLedgersIfUnused(env);
  return result;
}
