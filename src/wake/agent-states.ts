// The state of this clone's own agents: running, blocked at a dialog, or ended.
import type { Reader } from '../mail/names.ts';
import { SEAT_STATES, type SeatState } from '../mail/records.ts';
import { allOccupants, type Occupant, updateOccupant } from '../store/local/occupants.ts';
import type { Store } from '../store/store.ts';
import { rowReader } from '../system/process-table.ts';
import { lookFor } from '../system/processes.ts';
import { branchIn } from '../system/repository.ts';

export interface AgentState {
  state: SeatState;
  /** In milliseconds, as is `boundAt`. */
  since: number;
  codeBranch?: string;
  /** When the agent took its seat. Set only for agents of this clone. */
  boundAt?: number;
}

export function isAlive({ state }: Pick<AgentState, 'state'>): boolean {
  return state === 'running' || state === 'blocked';
}

/** The state to show for several agents: a blocked one, else a running one, else the last to end. */
export function stateToShow(states: AgentState[]): AgentState | undefined {
  const rank = ({ state }: AgentState): number => SEAT_STATES.indexOf(state);
  return states.toSorted((a, b) => rank(a) - rank(b) || b.since - a.since)[0];
}

/** Hooks report that a dialog opened, but only the screen shows that it closed. Use whichever report is newer. */
export function blockedSince({ phase, dialog }: Occupant): number | undefined {
  if (dialog && dialog.at > (phase?.at ?? 0)) return dialog.isOpen ? dialog.at : undefined;
  return phase?.activity === 'blocked' ? phase.at : undefined;
}

/** Pairs each occupant with whether its process is running, or with undefined if the process is hidden. */
function lookForAgents(occupants: Occupant[]): [Occupant, runs: boolean | undefined][] {
  const read = rowReader(occupants.flatMap(({ process }) => process?.pid ?? []));
  return occupants.map((occupant) => {
    const found = occupant.process ? lookFor(occupant.process, read) : 'hidden';
    return [occupant, found === 'hidden' ? undefined : found !== 'ended'];
  });
}

function stateOf({ env }: Store, occupant: Occupant, runs: boolean): AgentState {
  const { boundAt = 0, endedAt = Date.now(), worktree } = occupant;
  if (!runs) return { state: 'ended', since: endedAt, boundAt };
  const blockedAt = blockedSince(occupant);
  const codeBranch = worktree && branchIn(worktree, env);
  return { state: blockedAt ? 'blocked' : 'running', since: blockedAt ?? (boundAt || Date.now()), boundAt, codeBranch };
}

/**
 * The state of each reader bound in this clone whose id starts with `of`. Undefined if its agent's process is hidden.
 */
export function localStates(store: Store, of = ''): Map<Reader, AgentState | undefined> {
  const found = lookForAgents(allOccupants(store).filter(({ reader }) => reader?.startsWith(of)));
  const readers = new Set(found.map(([{ reader = '' }]) => reader));
  return new Map(
    [...readers].map((reader) => {
      const bound = found.filter(([occupant]) => occupant.reader === reader);
      // Ignore a bound shell if an agent is bound too: the shell keeps running after the agent exits.
      const agents = bound.filter(([{ harness }]) => harness !== 'generic');
      const counted = agents.length > 0 ? agents : bound;
      const seen = stateToShow(
        counted.flatMap(([occupant, runs]) => (runs === undefined ? [] : stateOf(store, occupant, runs))),
      );
      return [reader, seen && (isAlive(seen) || counted.every(([, runs]) => runs === false)) ? seen : undefined];
    }),
  );
}

/** Records `endedAt` for each agent that has exited since the last call. */
export function noteEndings(store: Store): void {
  const unnoted = allOccupants(store).filter(({ reader, endedAt }) => reader && !endedAt);
  for (const [{ id }, runs] of lookForAgents(unnoted))
    if (runs === false) updateOccupant(store, id, { endedAt: Date.now() });
}
