// Each open task wakes one idle worker of this clone. If that worker does not take it, the next is woken.
import { mayUseMail } from '../mail/addresses.ts';
import { type Reader, splitReader } from '../mail/names.ts';
import { readRoster } from '../store/index/read-roster.ts';
import type { OpenTask } from '../store/index/read-tasks.ts';
import { hasUnclosedTasks } from '../store/index/read-tasks.ts';
import { allOccupants, type Occupant, occupantOf } from '../store/local/occupants.ts';
import { dropOffer, heldOffers, messagesOf } from '../store/local/rings.ts';
import { readSettings } from '../store/local/team-settings.ts';
import type { Store } from '../store/store.ts';
import { hasEnded } from '../system/processes.ts';
import { collectNewMail } from './collect.ts';
import { observe, reasonNotToWakeNatively, reasonToHold } from './gate.ts';
import {
  lastOfferedAt,
  makeOffer,
  notYetOffered,
  openingOf,
  standingOffer,
  tasksToOffer,
  type Worker,
} from './task-offers.ts';

const TIME_TO_TAKE_MS = 60_000;

interface Candidate extends Worker {
  occupant: Occupant;
  tasks: OpenTask[];
}

/** Undefined if the occupant's process is hidden. A process that can see it will decide. */
function canBeRungNow(store: Store, occupant: Occupant): boolean | undefined {
  const seen = observe(occupant, store.env);
  if (seen.isHidden) return undefined;
  const isNative = !hasEnded(occupant.waiter) || occupant.queueEnv !== undefined;
  return !(isNative ? reasonNotToWakeNatively(seen, occupant, false) : reasonToHold(seen, false));
}

const isOverdue = (since: number): boolean => Math.abs(Date.now() - since) > TIME_TO_TAKE_MS;

/** Drops offers whose worker is busy or gone, so that the task can be offered to another. */
function dropOffersThatWait(store: Store): void {
  for (const ring of heldOffers(store)) {
    const occupant = occupantOf(store, ring.reader);
    const isStale = isOverdue(ring.changed) || messagesOf(store, ring, 'unread').length === 0;
    if (isStale || !occupant || canBeRungNow(store, occupant) === false) dropOffer(store, ring);
  }
}

/** Sorted with the least recently offered first. */
async function findCandidates(store: Store): Promise<Candidate[]> {
  const { heads } = (await readSettings(store).catch(() => undefined)) ?? {};
  const candidates: Candidate[] = [];
  for (const reader of new Set(allOccupants(store).flatMap((occupant) => occupant.reader ?? []))) {
    const seat = readRoster(store.index).seats.get(splitReader(reader).seat);
    const occupant = seat && mayUseMail(seat, heads) && occupantOf(store, reader);
    if (!occupant) continue;
    await collectNewMail(store, reader);
    const tasks = tasksToOffer(store, reader);
    if (tasks.length > 0) candidates.push({ reader, occupant, tasks });
  }
  return candidates.sort((a, b) => lastOfferedAt(store, a.reader) - lastOfferedAt(store, b.reader));
}

/** The tasks that this worker was offered recently, and may be about to take. */
function mayBeTaking(store: Store, candidate: Candidate): OpenTask[] {
  const offer = standingOffer(store, candidate);
  if (!offer || !['held', 'typing', 'rung', 'unclear'].includes(offer.ring.state)) return [];
  const { phase } = candidate.occupant;
  const hasPassed = offer.ring.state === 'rung' && phase?.activity === 'idle' && phase.at > offer.at;
  if (hasPassed || isOverdue(offer.at)) return [];
  const told = new Set(offer.openings);
  const known = candidate.tasks.filter((task) => told.has(openingOf(task)));
  // If the offered task is gone, the worker's `take` gets the next one, so it may take any of them.
  return known.length > 0 || canBeRungNow(store, candidate.occupant) ? known : candidate.tasks;
}

/**
 * Creates an offer to one idle worker for each task that nobody is about to take. Returns the readers with a held
 * offer.
 */
export async function chooseWorkers(store: Store): Promise<Reader[]> {
  if (!store.writable) return [];
  dropOffersThatWait(store);
  const candidates = hasUnclosedTasks(store.index) ? await findCandidates(store) : [];
  const latestOffers = (): string => candidates.map(({ reader }) => lastOfferedAt(store, reader)).join();
  const before = latestOffers();
  const spokenFor = new Set<string>();
  const firstFree = (tasks: OpenTask[]): OpenTask | undefined => tasks.find(({ id }) => !spokenFor.has(id));

  const waiting: Candidate[] = [];
  for (const candidate of candidates) {
    const taking = mayBeTaking(store, candidate);
    const task = firstFree(taking) ?? (taking.length > 0 ? firstFree(candidate.tasks) : undefined);
    if (task) spokenFor.add(task.id);
    if (taking.length === 0) waiting.push(candidate);
  }
  const chosen: [Candidate, OpenTask][] = [];
  for (const candidate of waiting) {
    const task = firstFree(notYetOffered(store, candidate, candidate.tasks));
    if (!task || !canBeRungNow(store, candidate.occupant)) continue;
    spokenFor.add(task.id);
    chosen.push([candidate, task]);
  }
  // Reading panes is slow, so check that no other process has made offers meanwhile.
  if (chosen.length > 0)
    store.state.transaction(() => {
      if (latestOffers() !== before) return;
      for (const [candidate, task] of chosen) makeOffer(store, candidate, task, candidate.tasks);
    });
  return heldOffers(store).map(({ reader }) => reader);
}
