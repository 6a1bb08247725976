// An offer is a ring that tells a worker to take a task. It covers every task that is open to that worker. Those tasks
// are offered to it again only after it takes one that it never held before, so it cannot be woken in a loop.

import { type Reader, splitReader } from '../mail/names.ts';
import { isActive } from '../mail/roster.ts';
import { readRoster } from '../store/index/read-roster.ts';
import type { OpenTask } from '../store/index/read-tasks.ts';
import { countTasksEverHeld, whichMayRing } from '../store/index/read-tasks.ts';
import { fact, type Note } from '../store/local/notes.ts';
import type { Occupant } from '../store/local/occupants.ts';
import { boundAsMail, getRing, openOffer, type Ring } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { heldTasks, openTasksFor } from '../store/tasks-of.ts';

export interface Worker {
  reader: Reader;
  occupant?: Occupant;
}

interface Offer {
  token: string;
  at: number;
  /** The agent that got the offer. A new agent in the same seat gets its own. */
  occupant?: string;
  openings: string[];
  /** How many different tasks the seat had held by then. */
  everHeld: number;
}

const latestOfferTo = (reader: Reader): Note<Offer> => fact(`offer ${reader}`);
const everHeldBy = (store: Store, reader: Reader): number => countTasksEverHeld(store.index, splitReader(reader).seat);

/** Changes when a task is given back, so that the task is offered again. */
export const openingOf = ({ id, timesTaken }: OpenTask): string => `${id}.${timesTaken}`;

/** The open tasks that may wake a worker: none while it holds one, and none that it has given back. */
export function tasksToOffer(store: Store, reader: Reader): OpenTask[] {
  const seat = readRoster(store.index).seats.get(splitReader(reader).seat);
  if (!isActive(seat) || seat?.type !== 'agent') return [];
  const open = openTasksFor(store, { seat, reader }).filter(({ gaveBack }) => !gaveBack);
  if (open.length === 0 || heldTasks(store, reader).length > 0) return [];
  const ids = open.map(({ id }) => id);
  const [mayRing, asMail] = [new Set(whichMayRing(store.index, ids)), new Set(boundAsMail(store, reader, ids))];
  return open.filter(({ id }) => mayRing.has(id) && !asMail.has(id));
}

export function lastOfferedAt(store: Store, reader: Reader): number {
  return latestOfferTo(reader).get(store)?.at ?? 0;
}

/** The worker's latest offer, unless its ring was dropped or the worker has since taken a new task. */
export function standingOffer(store: Store, { reader, occupant }: Worker): (Offer & { ring: Ring }) | undefined {
  const offer = latestOfferTo(reader).get(store);
  const ring = offer && offer.occupant === occupant?.id ? getRing(store, offer.token) : undefined;
  return ring && offer?.everHeld === everHeldBy(store, reader) ? { ...offer, ring } : undefined;
}

export function notYetOffered(store: Store, worker: Worker, tasks: OpenTask[]): OpenTask[] {
  const told = new Set(tasks.length > 0 ? standingOffer(store, worker)?.openings : []);
  return tasks.filter((task) => !told.has(openingOf(task)));
}

/** Creates a held ring that shows `task`, and records all of `tasks` as offered. */
export function makeOffer(store: Store, { reader, occupant }: Worker, task: OpenTask, tasks: OpenTask[]): void {
  store.state.transaction(() => {
    latestOfferTo(reader).set(store, {
      token: openOffer(store, reader, task.id).token,
      at: Date.now(),
      occupant: occupant?.id,
      openings: tasks.map(openingOf),
      everHeld: everHeldBy(store, reader),
    });
  });
}
