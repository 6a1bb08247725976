// Derives a task's state and pool from its records.
import { EVERYONE } from './addresses.ts';
import { type Hold, winners } from './holds.ts';
import type { MessageHeader } from './message.ts';
import { type Reader, type SeatId, splitReader } from './names.ts';
import { activeSeats, isActive, type Roster, type Seat, seatsOfPerson } from './roster.ts';

/** `stalled` is a held task whose holder has gone quiet. It is computed at read time, and never stored. */
export type TaskState = 'open' | 'held' | 'stalled' | 'done' | 'refused' | 'cancelled';

export interface TaskStanding {
  state: Exclude<TaskState, 'stalled'>;
  /** The hold that won, and its holder. A closed task keeps them. */
  hold?: string;
  holder?: Reader;
  /** The answer that closed it. */
  answer?: string;
}

export function isClosed(state: TaskState): boolean {
  return state === 'done' || state === 'refused' || state === 'cancelled';
}

export function isGroup(address: string): boolean {
  return address === EVERYONE || address.startsWith('role:');
}

/** The pool entries that would match this seat or track. `groups` do not apply to the seat's own tasks. */
export function poolEntriesFor(roster: Roster, seat: Seat, reader: Reader): { named: string[]; groups: string[] } {
  const groups = seat.type === 'agent' ? [EVERYONE, ...(seat.role ? [`role:${seat.role}`] : [])] : [];
  return { named: [...new Set([reader, ...seatsOfPerson(roster, seat.id)])], groups };
}

export function fitsPool(roster: Roster, seat: Seat, reader: Reader, { task = [], sender }: MessageHeader): boolean {
  const { named, groups } = poolEntriesFor(roster, seat, reader);
  return [...named, ...(seat.id === sender ? [] : groups)].some((entry) => task.includes(entry));
}

/**
 * The readers whose inboxes show an open task. A `--here` task keeps its original recipients, because the branch does
 * not record which seats a clone has.
 */
export function poolMembers(roster: Roster, message: MessageHeader): Reader[] {
  if (message.here) return message.recipients;
  const named = message.task?.filter((entry) => !isGroup(entry)) ?? [];
  const fitting = activeSeats(roster).filter((seat) => fitsPool(roster, seat, seat.id, message));
  return [...new Set([...named, ...fitting.map(({ id }) => id)])];
}

export function canHold(roster: Roster, holder: Reader): boolean {
  const { seat: id, track } = splitReader(holder);
  const seat = roster.seats.get(id);
  return isActive(seat) && (!track || seat.tracks.includes(track));
}

export interface TaskRecords {
  task: MessageHeader;
  standing: Hold[];
  /** Its `done` and `refused` answers, oldest first. */
  answers: MessageHeader[];
  cancelledAt?: string;
}

/**
 * Release 0.1.0 does not know tasks, and answers with no `hold`. Its `done` closes an unheld task. Its `refused` does
 * so only if the pool is that seat alone, because 0.1.0 refuses everything that a retiring seat owes.
 */
function closesWithoutHold({ task = [] }: MessageHeader, { hold, resolution, sender }: MessageHeader): boolean {
  const isOnlyFor = (seat: SeatId | undefined): boolean => task.every((entry) => splitReader(entry).seat === seat);
  return hold === undefined && (resolution === 'done' || isOnlyFor(sender));
}

export function standingOfTask({ task, standing, answers, cancelledAt }: TaskRecords, roster: Roster): TaskStanding {
  const [won] = winners(standing);
  const answer = won
    ? answers.find(({ hold, sender }) => hold === won.id && sender === splitReader(won.holder).seat)
    : answers.find(
        (other) =>
          closesWithoutHold(task, other) && task.recipients.some((reader) => splitReader(reader).seat === other.sender),
      );
  const held = { hold: won?.id, holder: won?.holder };
  if (cancelledAt && !(answer && answer.date <= cancelledAt)) return { state: 'cancelled', ...held };
  if (answer) {
    const state = answer.resolution === 'done' ? 'done' : 'refused';
    return { state, hold: won?.id, holder: won?.holder ?? answer.sender, answer: answer.id };
  }
  return won && canHold(roster, won.holder) ? { state: 'held', ...held } : { state: 'open' };
}
