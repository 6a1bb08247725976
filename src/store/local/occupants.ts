import type { Activity, HarnessName } from '../../harnesses/harness.ts';
import type { Reader } from '../../mail/names.ts';
import { hasEnded, type ProcessId, seenRunning } from '../../system/processes.ts';
import { parseRow } from '../database.ts';
import type { Store } from '../store.ts';

export interface Pane {
  multiplexer: string;
  /** The server's socket. Pane ids mean nothing without it. */
  server?: string;
  id: string;
}

/** The agent or terminal that a seat is bound to in this clone. */
export interface Occupant {
  id: string;
  /** Absent for the main pane, which holds no seat. */
  reader?: Reader;
  harness: HarnessName;
  process?: ProcessId;
  /** The process is a daemon for several sessions, so only `session` identifies this agent. */
  shared?: boolean;
  session?: string;
  /** For a Codex terminal whose sessions run in the daemon: the port by which the daemon knows it. */
  terminalPort?: number;
  pane?: Pane;
  /** What its hooks last reported, and when. */
  phase?: { activity: Activity; at: number };
  /** Whether its pane last showed a dialog. Set only when that contradicted the known state. */
  dialog?: { isOpen: boolean; at: number };
  /** When it was bound, and when its process was first found to have exited. */
  boundAt?: number;
  endedAt?: number;
  /** The git directory of the worktree where it was bound. */
  worktree?: string;
  /** Its context was cleared, and it has not been told its seat since. */
  forgot?: boolean;
  /** The hook process that waits for mail while Claude Code is idle. */
  waiter?: ProcessId;
  /** The environment for the harness's queue command, such as `codex queue`. */
  queueEnv?: Record<string, string>;
}

export const MAIN_PANE = 'main';

/** In the order that they were bound. */
export function allOccupants(store: Store): Occupant[] {
  return store.state
    .column<string>('SELECT occupant FROM occupants ORDER BY rowid')
    .map((text) => parseRow<Occupant>(text));
}

export function getOccupant(store: Store, id: string): Occupant | undefined {
  return allOccupants(store).find((occupant) => occupant.id === id);
}

/** An occupant whose process is hidden from this one, by a sandbox or a container, counts as live. */
export function isLive(occupant: Occupant): boolean {
  return !hasEnded(occupant.process);
}

/** The reader's latest live occupant. One whose process is visible is preferred to a hidden one. */
export function occupantOf(store: Store, reader: Reader): Occupant | undefined {
  const bound = allOccupants(store).filter((occupant) => occupant.reader === reader);
  return bound.findLast(({ process }) => seenRunning(process)) ?? bound.findLast(isLive);
}

export function saveOccupant(store: Store, occupant: Occupant): void {
  store.state.run('INSERT OR REPLACE INTO occupants VALUES (?, ?)', occupant.id, JSON.stringify(occupant));
}

/** Patches only these fields, since hooks run concurrently. Null removes a field. */
export function updateOccupant(store: Store, id: string, fields: { [F in keyof Occupant]?: Occupant[F] | null }): void {
  store.state.run('UPDATE occupants SET occupant = json_patch(occupant, ?) WHERE id = ?', JSON.stringify(fields), id);
}

export function removeOccupants(store: Store, which: (occupant: Occupant) => boolean): void {
  for (const { id } of allOccupants(store).filter(which)) store.state.run('DELETE FROM occupants WHERE id = ?', id);
}
