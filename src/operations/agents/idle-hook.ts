import { HARNESSES } from '../../harnesses/all.ts';
import { watchChanges } from '../../store/changes.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { refresh } from '../../store/index/refresh.ts';
import { allOccupants, getOccupant, isLive, updateOccupant } from '../../store/local/occupants.ts';
import { readersServedBy } from '../../store/local/presences.ts';
import { messagesOf, ringsIn } from '../../store/local/rings.ts';
import { noteSeen } from '../../store/local/seen.ts';
import { pause } from '../../system/pause.ts';
import { hasEnded, idOf, processId } from '../../system/processes.ts';
import { announce } from '../../wake/announce.ts';
import { collectNewMail } from '../../wake/collect.ts';
import { isUrgent } from '../../wake/doorbell.ts';
import { observe, reasonNotToWakeNatively } from '../../wake/gate.ts';
import { hasTools } from '../../wake/has-tools.ts';
import { noticeLine } from '../../wake/notice.ts';
import { findOccupant, findWhereabouts } from '../../wake/whereabouts.ts';
import type { Context } from '../call/context.ts';
import { findHookCaller } from './hook.ts';

/** Lets the ordinary hook for the same event deliver pending mail first. */
const HEAD_START_MS = 400;

const findOwnBinding = async (context: Context): Promise<string | undefined> =>
  (await findHookCaller(context))?.occupant?.id;

/** We never type into a plugin's agent, so keep waiting in case `register --pane` binds it to a seat later. */
async function waitForBinding(context: Context): Promise<string | undefined> {
  const { store, signal, harness } = context;
  if (!harness || !HARNESSES[harness].wokenByPlugin) return undefined;
  const where = await findWhereabouts(context);
  const changes = watchChanges(store, signal);
  try {
    while (where.agent && !hasEnded(idOf(where.agent)) && !signal?.aborted) {
      // `register` saves the binding a moment before a new seat is in the index.
      const id = findOccupant(allOccupants(store), where) && (await refresh(store).then(() => findOwnBinding(context)));
      if (id) return id;
      await changes.next(5000);
    }
    return undefined;
  } finally {
    changes.close();
  }
}

/**
 * Runs in the background until the agent should be woken, and returns the notice. Claude Code starts one after every
 * turn: the newest records itself as `waiter`, and older ones then return undefined.
 */
export async function waitToRewake(context: Context): Promise<string | undefined> {
  const { store } = context;
  const id = store.writable ? ((await findOwnBinding(context)) ?? (await waitForBinding(context))) : undefined;
  if (!id) return undefined;
  updateOccupant(store, id, { waiter: processId(process.pid) });
  await pause(HEAD_START_MS);
  const changes = watchChanges(store, context.signal);
  try {
    while (!context.signal?.aborted) {
      await refresh(store);
      const occupant = getOccupant(store, id);
      if (!occupant?.reader || occupant.waiter?.pid !== process.pid || !isLive(occupant)) return undefined;
      let isHolding = false;
      for (const reader of readersServedBy(store, occupant.reader)) {
        await collectNewMail(store, reader);
        const waiting = ringsIn(store, ['held'], reader)
          .map((ring) => ({ ring, messages: messagesOf(store, ring, 'unread') }))
          .filter(({ messages }) => messages.length > 0);
        if (waiting.length === 0) continue;
        isHolding = true;
        const seen = observe(occupant, store.env);
        const urgent = waiting.some(({ ring, messages }) => isUrgent(ring, messages));
        if (reasonNotToWakeNatively(seen, occupant, urgent)) continue;
        const taken = await announce(store, reader, ['held'], 'native');
        if (taken.length === 0) continue;
        noteSeen(
          store,
          reader,
          taken.flatMap(({ messages }) => messages.map((message) => message.id)),
        );
        const roster = readRoster(store.index);
        return taken
          .map(({ ring, messages }) => noticeLine(roster, ring, messages, hasTools(store, seen.harness)))
          .join('\n');
      }
      await changes.next(isHolding ? 400 : 5000);
    }
    return undefined;
  } finally {
    changes.close();
  }
}
