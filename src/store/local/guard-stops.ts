import type { Store } from '../store.ts';
import { hint } from './notes.ts';

/** A record that the guard has stopped an agent's edit because of a reservation. */
export interface Stop {
  agent: string;
  /** The holder and the reserved thing. Unlike `hold`, it stays the same on renewal. */
  reservation: string;
  hold: string;
  until: number;
}

const MAX_KEPT = 300;
const stops = hint<Stop[]>('guard-stops');

function allStops(store: Store): Stop[] {
  const all = stops.get(store);
  return Array.isArray(all) ? all : [];
}

export function stopsOf(store: Store, agent: string): Stop[] {
  return allStops(store).filter((stop) => stop.agent === agent);
}

/** Returns whether they were saved. Writing a hint can fail silently. */
export function noteStops(store: Store, fresh: Stop[]): boolean {
  const isAbout = (a: Stop, b: Stop): boolean => a.agent === b.agent && a.reservation === b.reservation;
  const others = allStops(store).filter((earlier) => !fresh.some((stop) => isAbout(stop, earlier)));
  stops.set(store, [...fresh, ...others].slice(0, MAX_KEPT));
  const written = allStops(store);
  return fresh.every((stop) => written.some((other) => isAbout(stop, other) && stop.hold === other.hold));
}
