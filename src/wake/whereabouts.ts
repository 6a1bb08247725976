// Finds the agent or terminal that is running this command. Variables can be inherited, so the process tree decides.
import { HARNESSES, harnessRunning } from '../harnesses/all.ts';
import type { Harness, HarnessName } from '../harnesses/harness.ts';
import { allOccupants, type Occupant } from '../store/local/occupants.ts';
import type { Store } from '../store/store.ts';
import { isPortClosed, listenerOn, variablesOf } from '../system/process-details.ts';
import { allProcesses } from '../system/process-table.ts';
import { lineage, type Process, seenRunning } from '../system/processes.ts';
import { isMultiplexer, isWrapper, takesCommands } from './programs.ts';

/** What a surface knows about its caller that the process tree does not say. */
export interface AgentHints {
  /** We are a hook or an MCP server, which a harness starts without its usual variables. */
  startedByHarness?: boolean;
  harness?: HarnessName;
  session?: string;
}

export interface Whereabouts {
  /** Our ancestor processes, nearest first, stopping before any other agent. */
  chain: Process[];
  harness?: Harness;
  /** The harness's process, unless a sandbox hides it. */
  agent?: Process;
  /** `agent` is a daemon that serves many sessions, so its variables may come from another session. */
  shared: boolean;
  session?: string;
  /** Under a daemon, the terminal that shows the session. `agent` and `chain` are then that terminal's. */
  terminal?: { port: number; variables: NodeJS.ProcessEnv };
  /** The daemon still runs the session, but its terminal has closed. */
  abandoned?: boolean;
}

const isMarked = (harness: Harness, env: NodeJS.ProcessEnv): boolean =>
  harness.markerVariables.some((name) => env[name]);

/**
 * Cuts the chain at a multiplexer: the process that started it is not in the pane, though the pane inherits its
 * variables.
 */
function belowMultiplexer(chain: Process[]): Process[] {
  const multiplexer = chain.findIndex(isMultiplexer);
  return multiplexer < 0 ? chain : chain.slice(0, multiplexer);
}

/** The whereabouts of the agent whose process is `all[nearest]`. */
function agentAt(all: Process[], nearest: number, session: string | undefined): Whereabouts {
  const harnesses = all.map(({ args }) => harnessRunning(args));
  const harness = harnesses[nearest];
  // A harness's launcher may start a second process of the same harness. Use the outermost.
  let outermost = nearest;
  while (harnesses[outermost + 1] === harness && all[outermost + 1]?.group === all[outermost]?.group) outermost++;
  const shared = all.slice(nearest, outermost + 1).some(({ args }) => harness?.sharesProcess?.(args));
  const otherAgent = harnesses.findIndex((other, at) => other && at > outermost);
  const chain = shared ? [] : all.slice(0, otherAgent < 0 ? undefined : otherAgent);
  return { chain, harness, agent: all[outermost], shared, session };
}

function fromAncestors(env: NodeJS.ProcessEnv, hints: AgentHints): Whereabouts {
  const above = lineage(process.ppid);
  const all = belowMultiplexer(above);
  const nearest = all.findIndex(({ args }) => harnessRunning(args));
  const running = harnessRunning(all[nearest]?.args ?? []);
  const isOurAgent =
    running !== undefined &&
    (isMarked(running, env) ||
      (Boolean(hints.startedByHarness || env.TMUX_PANE || env.HERDR_PANE_ID) &&
        all.slice(0, nearest).every(isWrapper)));
  if (isOurAgent) return agentAt(all, nearest, hints.session ?? env[running.sessionVariable ?? '']);

  // Check Codex first: its sandbox hides its process, and it may have inherited another harness's variable.
  const marked = [HARNESSES.codex, ...Object.values(HARNESSES)].find((harness) => isMarked(harness, env));
  const harness = hints.harness ? HARNESSES[hints.harness] : marked;
  const session = hints.session ?? (all === above ? env[harness?.sessionVariable ?? ''] : undefined);
  return { chain: running ? all.slice(0, nearest) : all, harness, shared: false, session };
}

/** Identifies a daemon's session by its terminal, which survives `/clear` and ends at `/exit`. */
async function fromTerminal(store: Store, inDaemon: Whereabouts, session: string): Promise<Whereabouts> {
  const port = await (await import('./codex-daemon.ts')).terminalPortOf(store.env, session);
  if (!port) return inDaemon;
  const { harness } = inDaemon;
  // Finding a port's listener is slow on macOS, so try the saved bindings first.
  const bound = allOccupants(store).map(({ terminalPort, process }) => terminalPort === port && seenRunning(process));
  const terminal =
    bound.find(Boolean) ||
    listenerOn(
      port,
      allProcesses().filter(({ args }) => harness?.runs(args)),
    );
  if (!terminal) return (await isPortClosed(port)) ? { chain: [], harness, shared: true, abandoned: true } : inDaemon;
  const where = agentAt(belowMultiplexer(lineage(terminal.pid)), 0, session);
  return { ...where, terminal: { port, variables: variablesOf(terminal) } };
}

const found = new WeakMap<AgentHints, Promise<Whereabouts>>();

/** Cached per call. */
export function findWhereabouts(call: AgentHints & { store: Store }): Promise<Whereabouts> {
  const lookUp = async (): Promise<Whereabouts> => {
    const where = fromAncestors(call.store.env, call);
    return where.shared && where.session ? fromTerminal(call.store, where, where.session) : where;
  };
  const whereabouts = found.get(call) ?? lookUp();
  found.set(call, whereabouts);
  return whereabouts;
}

/** The environment of the caller's own agent. Under a daemon, `env` may belong to another session. */
export function ownVariables(env: NodeJS.ProcessEnv, { terminal, shared }: Whereabouts): NodeJS.ProcessEnv {
  return terminal?.variables ?? (shared ? {} : env);
}

/** Finds the caller's binding by process or by session id, since a resume changes the first and `/clear` the second. */
export function findOccupant(occupants: Occupant[], { chain, agent, session }: Whereabouts): Occupant | undefined {
  const seated = occupants.filter(({ reader }) => reader);
  const boundTo = ({ pid, started }: Process): Occupant | undefined =>
    seated.find(({ process, shared }) => !shared && process?.pid === pid && process.started === started);
  // A shell's binding does not apply in another terminal that was opened from that shell.
  const terminal = chain.find((process) => takesCommands(process) && process.foregroundGroup > 0)?.foregroundGroup;
  const isHere = (process: Process): boolean => !takesCommands(process) || process.foregroundGroup === terminal;
  const own = chain.filter(isHere).map(boundTo).find(Boolean);
  if (own && (!agent || own.process?.pid === agent.pid)) return own;
  return seated.findLast((occupant) => session && occupant.session === session) ?? own;
}
