import { harnessRunning } from '../harnesses/all.ts';
import type { HarnessName } from '../harnesses/harness.ts';
import { MailboxError } from '../mail/errors.ts';
import type { Reader } from '../mail/names.ts';
import {
  allOccupants,
  getOccupant,
  isLive,
  type Occupant,
  type Pane,
  removeOccupants,
  saveOccupant,
} from '../store/local/occupants.ts';
import { advance, ringsIn } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { findProcess, idOf, type Process, processTree } from '../system/processes.ts';
import { claimedPanes, multiplexerNamed, nearestServer, serverOf } from './multiplexers/all.ts';
import { listClone } from './other-clones.ts';
import { isWrapper, takesCommands } from './programs.ts';
import { anotherAgentHolds, displace, isSameSession } from './seat-conflicts.ts';
import { ownVariables, type Whereabouts } from './whereabouts.ts';

/** The variables that a harness's queue command needs to find the session. */
const QUEUE_VARIABLES = /^(PATH|HOME|CODEX_HOME|XDG_RUNTIME_DIR|TMPDIR)$/;

export function occupantFor({ pid, started, args }: Process, pane: Pane | undefined, harness?: HarnessName): Occupant {
  return {
    id: `${pid}:${started}`,
    process: idOf({ pid, started }),
    pane,
    harness: harness ?? harnessRunning(args)?.name ?? 'generic',
  };
}

/** The pane named by the variables, if its root process is our ancestor, and that process's index in `where.chain`. */
function verifiedPane(env: NodeJS.ProcessEnv, where: Whereabouts): { pane: Pane; depth: number } | undefined {
  for (const pane of claimedPanes(ownVariables(env, where))) {
    try {
      const { rootPid } = serverOf(pane, env).look(pane.id);
      const depth = where.chain.findIndex(({ pid }) => pid === rootPid);
      if (depth >= 0) return { pane, depth };
    } catch {
      // The variables are stale: that server is gone.
    }
  }
  return undefined;
}

/** The agent, pane or terminal that is running this command. Undefined if a later command could not recognise it. */
export function callerAsOccupant(
  env: NodeJS.ProcessEnv,
  where: Whereabouts,
  harness?: HarnessName,
): Occupant | undefined {
  const { chain, agent, shared, session } = where;
  const { pane, depth = chain.length } = verifiedPane(env, where) ?? {};
  const queues = session && where.harness?.queueArguments;
  const queueEnv = queues
    ? Object.fromEntries(Object.entries(env).filter(([name]) => QUEUE_VARIABLES.test(name)))
    : undefined;
  const details = { session, terminalPort: where.terminal?.port, queueEnv: queueEnv as Occupant['queueEnv'] };
  if (agent && !shared) return { ...occupantFor(agent, pane, harness ?? where.harness?.name), ...details };
  if (session && !pane) {
    const process = agent && idOf(agent);
    return { id: `session:${session}`, harness: where.harness?.name ?? 'generic', process, shared, ...details };
  }
  const above = chain.slice(0, depth + 1);
  const nearest = above.find((process) => !isWrapper(process));
  if (pane) {
    // A shell may have inherited session variables from whoever started the multiplexer, so ignore them for a shell.
    const own = nearest && !takesCommands(nearest) ? details : {};
    return { ...occupantFor(nearest ?? (above.at(-1) as Process), pane, harness), ...own };
  }
  return nearest && takesCommands(nearest) && nearest.foregroundGroup > 0
    ? occupantFor(nearest, undefined, harness)
    : undefined;
}

/** The foreground program of the pane `id`. */
export function occupantOfPane(env: NodeJS.ProcessEnv, id: string, harness?: HarnessName): Occupant {
  const server = nearestServer(env) ?? multiplexerNamed('tmux').connect(env, undefined);
  const pane = server.identify(id);
  const { rootPid } = server.look(pane.id);
  const tree = processTree(rootPid);
  if (tree.length === 0) {
    throw new MailboxError(
      'pane',
      `No process of pane ${id} can be seen. It has ended, or this is a sandbox or container: run the command outside it.`,
    );
  }
  const foreground = tree.filter(({ group }) => group === tree[0]?.foregroundGroup);
  const occupant =
    foreground.find(({ args }) => harnessRunning(args)) ??
    foreground.find((process) => !isWrapper(process)) ??
    // If the user names their own pane, this command is in the foreground. Skip it.
    foreground.find(({ pid }) => pid !== process.pid) ??
    findProcess(process.ppid);
  if (!occupant || foreground.length === 0)
    throw new MailboxError('pane', `Nothing is running in pane ${id}. Start the agent first.`);
  return occupantFor(occupant, pane, harness);
}

/** Requeues the unbound rings of `reader`, or of every reader if none is given. */
export function retryUnboundRings(store: Store, reader?: Reader): void {
  for (const ring of ringsIn(store, ['unbound'], reader)) advance(store, ring, 'requeue', { spawned: undefined });
}

export function bind(store: Store, occupant: Occupant, reader: Reader): Occupant {
  listClone(store, reader);
  return store.state.transaction(() => {
    // A sandboxed caller knows only its session id. Keep an existing binding that also has the process.
    const fuller = occupant.process
      ? undefined
      : allOccupants(store).findLast((other) => isSameSession(other, occupant) && isLive(other));
    // Hooks run concurrently, so merge with the saved occupant to keep the fields that another hook wrote.
    const known = Object.entries(fuller ?? occupant).filter(([, value]) => value !== undefined);
    const saved = getOccupant(store, occupant.id);
    const isNewHere = (fuller ?? saved)?.reader !== reader || saved?.endedAt;
    const arrival = isNewHere && { boundAt: Date.now(), endedAt: undefined, worktree: store.repository.gitDir };
    const bound = { ...saved, ...Object.fromEntries(known), ...arrival, reader } as Occupant;
    removeOccupants(
      store,
      (other) =>
        isSameSession(other, occupant) || (other.reader === reader && other.process !== undefined && !isLive(other)),
    );
    saveOccupant(store, bound);
    retryUnboundRings(store, reader);
    return bound;
  });
}

/** Binds a caller that has a seat but never ran `register`, unless another agent holds the seat. */
export function adoptCaller(
  store: Store,
  where: Whereabouts,
  reader: Reader,
  harness?: HarnessName,
): Occupant | undefined {
  const agent = callerAsOccupant(store.env, where, harness);
  const isFree = (): boolean =>
    getOccupant(store, agent?.id ?? '')?.reader === reader || !anotherAgentHolds(store, reader, agent, where);
  const bound = agent && store.state.transaction(() => (isFree() ? bind(store, agent, reader) : undefined));
  if (bound) displace(store, reader, []);
  return bound;
}
