// The state of each seat's agent: what is published on the branch, overlaid with this clone's unpublished changes.

import { machineOf, type Reader, readerOf, splitReader } from '../../mail/names.ts';
import type { Seat } from '../../mail/roster.ts';
import { canHold } from '../../mail/tasks.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { type PublishedState, publishedStates } from '../../store/index/read-states.ts';
import { cloneId } from '../../store/local/clone-id.ts';
import { localSeats } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import { type AgentState, isAlive, localStates, stateToShow } from '../../wake/agent-states.ts';
import { inOtherClones } from '../../wake/other-clones.ts';

export type States = Map<Reader, AgentState>;

/**
 * Whether the state that this clone sees should be published over `last`. Two clones of one machine may each have had
 * an agent in the seat. The one that was bound later wins, or they would overwrite each other for ever.
 */
export function isNews(seen: AgentState, last: PublishedState | undefined, clone: string | undefined): boolean {
  if (!last) return true;
  if (seen.state === last.state && (!isAlive(seen) || seen.codeBranch === last.codeBranch)) return false;
  return last.clone === clone || (isAlive(seen) && !isAlive(last)) || (seen.boundAt ?? 0) > last.at;
}

function runsInAnotherClone(store: Store, reader: Reader): boolean {
  const states = inOtherClones(store, reader, (clone) => [localStates(clone, reader).get(reader) ?? []].flat());
  return states.some(isAlive);
}

function changesTo(
  store: Store,
  published: Map<Reader, PublishedState>,
  local: ReturnType<typeof localStates>,
): States {
  const roster = readRoster(store.index);
  const clone = cloneId.get(store);
  // An agent that left its seat or closed its session has no binding, so it is missing from `local`.
  const left: [Reader, AgentState][] = [];
  published.forEach((last, reader) => {
    if (last.clone === clone && isAlive(last) && !local.has(reader))
      left.push([reader, { state: 'ended', since: Date.now() }]);
  });
  const isOurAgent = (reader: Reader): boolean =>
    machineOf(reader) === store.machine &&
    canHold(roster, reader) &&
    roster.seats.get(splitReader(reader).seat)?.type === 'agent';
  const changes: States = new Map();
  for (const [reader, seen] of [...local, ...left]) {
    if (!seen || !isOurAgent(reader) || !isNews(seen, published.get(reader), clone)) continue;
    if (isAlive(seen) || !runsInAnotherClone(store, reader)) changes.set(reader, seen);
  }
  return changes;
}

/** The states of this clone's agents that differ from those on the branch. */
export function unpublishedStates(store: Store): States {
  const local = localStates(store);
  if (!store.machine || (local.size === 0 && !cloneId.get(store))) return new Map();
  return changesTo(store, publishedStates(store.index, store.machine), local);
}

/** For `uninstall`, once the bindings are removed: `ended` for every local seat, even one that was never bound. */
export function endsOfLocalAgents(store: Store): States {
  const ended = localSeats(store).map((seat): [Reader, AgentState] => [seat, { state: 'ended', since: Date.now() }]);
  return changesTo(store, publishedStates(store.index, store.machine ?? ''), new Map(ended));
}

/** The states of every seat and track or, given `seat`, of that seat and its tracks. */
export function readStates(store: Store, seat = ''): States {
  const published = publishedStates(store.index, seat);
  if (seat && machineOf(seat) !== store.machine) return published;
  const local = localStates(store, seat);
  const states: States = new Map(published);
  // Prefer the local entry even for an equal state, since only it has `boundAt`.
  for (const [reader, seen] of local)
    if (seen && isAlive(seen) && states.get(reader)?.state === seen.state) states.set(reader, seen);
  for (const [reader, seen] of changesTo(store, published, local)) states.set(reader, seen);
  return states;
}

export function stateOfSeat(states: States, { id, tracks }: Pick<Seat, 'id' | 'tracks'>): AgentState | undefined {
  if (tracks.length === 0) return states.get(id);
  return stateToShow([id, ...tracks.map((track) => readerOf(id, track))].flatMap((reader) => states.get(reader) ?? []));
}

/** A track with no agent of its own has its seat's state. */
export function stateOfReader(
  store: Store,
  reader: Reader,
  states = readStates(store, splitReader(reader).seat),
): AgentState | undefined {
  const { seat, track } = splitReader(reader);
  if (track) return states.get(reader) ?? states.get(seat);
  return stateOfSeat(states, readRoster(store.index).seats.get(seat) ?? { id: seat, tracks: [] });
}
