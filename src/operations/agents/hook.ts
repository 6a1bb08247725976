import { HARNESSES } from '../../harnesses/all.ts';
import type { Harness, HookCall } from '../../harnesses/harness.ts';
import { mayUseMail } from '../../mail/addresses.ts';
import { hasUnclosedTasks } from '../../store/index/read-tasks.ts';
import { allOccupants, type Occupant, removeOccupants, updateOccupant } from '../../store/local/occupants.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import type { Store } from '../../store/store.ts';
import { announce } from '../../wake/announce.ts';
import { adoptCaller } from '../../wake/bind.ts';
import { sessionOnScreen } from '../../wake/codex-sessions.ts';
import { collectNewMail } from '../../wake/collect.ts';
import { hasTools } from '../../wake/has-tools.ts';
import { anotherAgentHolds, rivalsFor } from '../../wake/seat-conflicts.ts';
import type { Worker } from '../../wake/task-offers.ts';
import { makeOffer, notYetOffered, tasksToOffer } from '../../wake/task-offers.ts';
import { findWhereabouts } from '../../wake/whereabouts.ts';
import { type Caller, findCallerOrNobody } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { activityAfter, planHook } from './hook-plan.ts';

import { news } from './hook-text.ts';

/**
 * Rebinds the caller if its binding is stale: `/clear` changes the session id, and only hooks see the variables that
 * the harness's queue command needs.
 */
async function rebindIfStale(context: Context, caller: Caller, harness: Harness): Promise<Occupant | undefined> {
  const { store, session } = context;
  const { occupant } = caller;
  const isCurrent = occupant?.session === session && Boolean(occupant?.queueEnv) === Boolean(harness.queueArguments);
  if (!session || isCurrent) return occupant;
  const where = await findWhereabouts(context);
  return adoptCaller(store, where, occupant?.reader ?? caller.reader, harness.name) ?? occupant;
}

async function holdsSeat(context: Context, { reader }: Caller, occupant: Occupant | undefined): Promise<boolean> {
  const { store } = context;
  const bound = allOccupants(store).filter((other) => other.reader === reader);
  const isAlone = bound.length === 1 && bound[0]?.id === occupant?.id;
  // `findWhereabouts` is slow and can only remove rivals, so skip it when there are none.
  if (isAlone || rivalsFor(store, reader, occupant).length === 0) return true;
  return !anotherAgentHolds(store, reader, occupant, await findWhereabouts(context));
}

/**
 * A session can finish a turn in the background after its terminal has switched to another. Mail must not continue it.
 */
async function isOnScreen({ session }: Context, occupant: Occupant | undefined): Promise<boolean> {
  return !occupant?.terminalPort || (await sessionOnScreen(occupant)) === session;
}

/** Offers the worker the next open task, if there is one that it has not been offered. Returns whether it did. */
async function offerNextTask(store: Store, worker: Worker, hasTheSeat: () => Promise<boolean>): Promise<boolean> {
  if (!store.writable || !hasUnclosedTasks(store.index)) return false;
  await collectNewMail(store, worker.reader);
  const tasks = tasksToOffer(store, worker.reader);
  const [next] = tasks;
  if (!next || notYetOffered(store, worker, tasks).length === 0 || !(await hasTheSeat())) return false;
  makeOffer(store, worker, next, tasks);
  return true;
}

/** The caller of a hook, if it has a seat that may use mail. */
export async function findHookCaller(context: Context): Promise<Caller | undefined> {
  const { store } = context;
  const caller = await findCallerOrNobody(context);
  const { heads } = caller ? await readSettings(store) : {};
  return caller && mayUseMail(caller.seat, heads) ? caller : undefined;
}

async function invitation(context: Context, harness: Harness): Promise<string | undefined> {
  if (!context.session && !(await findWhereabouts(context)).agent) return undefined;
  const how = hasTools(context.store, harness) ? 'The mailbox MCP tool register' : '`mailbox register <identity>`';
  return `git-mailbox: this repository has a team mailbox, and this agent has no seat in it. ${how} takes one.`;
}

/** Returns the text to give the agent for this hook event, if any. It never uses the network. */
export async function hook(
  context: Context,
  { moment, continued, yieldsToPlugin }: HookCall,
): Promise<string | undefined> {
  const { store } = context;
  const harness = HARNESSES[context.harness ?? 'claude'];
  const caller = await findHookCaller(context);
  if (!caller || !moment) return !caller && moment === 'start' ? invitation(context, harness) : undefined;
  if (yieldsToPlugin && caller.occupant?.waiter) return undefined;
  // Codex's earlier sessions still fire hooks. Ignore them, unless a prompt or the screen shows that one is in use
  // again.
  const isEarlierSession = caller.occupant?.queueEnv && caller.occupant.session !== context.session;
  const isPrompted = moment === 'start' || moment === 'prompt';
  if (isEarlierSession && !isPrompted && (moment === 'end' || !(await isOnScreen(context, caller.occupant))))
    return undefined;
  const occupant = store.writable ? await rebindIfStale(context, caller, harness) : undefined;
  if (moment === 'end') {
    // A binding with its own process ends when that process exits. Any other has to be removed here.
    removeOccupants(store, ({ id, shared, process }) => id === occupant?.id && (Boolean(shared) || !process));
    return undefined;
  }
  if (moment === 'forgot') {
    if (occupant) updateOccupant(store, occupant.id, { forgot: true });
    return undefined;
  }
  const isOwner = caller.seat.type === 'owner';
  const hasTheSeat = async (): Promise<boolean> =>
    (moment !== 'turn-end' || (await isOnScreen(context, occupant))) && holdsSeat(context, caller, occupant);
  const hasOffer =
    moment === 'turn-end' && (await offerNextTask(store, { reader: caller.reader, occupant }, hasTheSeat));
  const { phase, forgot } = occupant ?? {};
  const situation = { moment, continued, isOwner, hasOffer, activity: phase?.activity, forgot };
  const { says, takes } = planHook(situation);
  const takesRings = hasOffer || (takes.length > 0 && (await hasTheSeat()));
  const briefs = says === 'briefing';
  if (briefs && takesRings) await announce(store, caller.reader, takes, 'hook');
  const text = briefs
    ? (await import('./briefing.ts')).briefing(store, caller, harness)
    : takesRings
      ? await news(store, caller, harness, takes)
      : undefined;
  const activity = activityAfter(situation, Boolean(text));
  if (occupant && activity)
    updateOccupant(store, occupant.id, { phase: { activity, at: Date.now() }, forgot: briefs ? null : undefined });
  return text;
}
