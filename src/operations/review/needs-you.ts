// Decides what needs a person's attention, for both `status` and the page.

import { machineOf } from '../../mail/names.ts';
import { canHold } from '../../mail/tasks.ts';
import { isoTime, oneLine } from '../../mail/text.ts';
import { relativeTime } from '../../mail/times.ts';
import { countWaiting, getMessage } from '../../store/index/read-messages.ts';
import { lastActivityOn, readRoster } from '../../store/index/read-roster.ts';
import { tasksInState } from '../../store/index/read-tasks.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import { blockedSince } from '../../wake/agent-states.ts';
import { noteDialogs } from '../../wake/dialogs.ts';
import { readStates, type States } from '../roster/seat-states.ts';
import { isStalled, showHolder } from '../teamwork/task-view.ts';
import { type MailEvent, stuckHere } from '../waiting/events.ts';

/** A blocked agent, a ring that needs attention, or a stalled task. */
export interface Stuck extends Omit<MailEvent, 'type'> {
  type: MailEvent['type'] | 'stalled';
  /** Set for a stalled task. */
  thread?: string;
  /** The blocked agent is in another clone. */
  isElsewhere?: true;
}

export interface NeedsYou {
  total: number;
  /** How many messages wait for this machine's owners to ack or answer them. */
  ownerMail: number;
  stuck: Stuck[];
}

/** A machine that has been silent this long is probably off, so its blocked agents appear only on the board. */
const FORGOTTEN_AFTER_MS = 24 * 60 * 60_000;

function blockedElsewhere(store: Store, states: States): Stuck[] {
  const roster = readRoster(store.index);
  return [...states].flatMap(([reader, { state, since, boundAt }]) => {
    if (state !== 'blocked' || boundAt !== undefined || !canHold(roster, reader)) return [];
    const heard = lastActivityOn(store.index, machineOf(reader));
    if (Date.now() - heard > FORGOTTEN_AFTER_MS) return [];
    const detail = `It is waiting at a dialog. Its machine was last heard from ${relativeTime(isoTime(heard), Date.now())}.`;
    return { type: 'blocked', at: isoTime(since), seat: showHolder(store, reader), detail, isElsewhere: true };
  });
}

function stalledTasks(store: Store, states: States): Stuck[] {
  return tasksInState(store.index, 'held').flatMap(({ id, holder, hold }) => {
    const task = isStalled(store, { holder, hold }, states) && getMessage(store.index, id);
    if (!task) return [];
    const detail = `Its task ${JSON.stringify(oneLine(task.subject, 200))} has stalled.`;
    const fix = `Another agent can take it over with \`mailbox take ${id} --over\`.`;
    return { type: 'stalled', at: task.date, seat: showHolder(store, holder), id, thread: task.thread, detail, fix };
  });
}

/** Captures every pane of this clone, to detect dialogs. */
export function needsYou(store: Store): NeedsYou {
  const ownerMail = localOwners(store).reduce((sum, { id }) => sum + countWaiting(store.index, id), 0);
  noteDialogs(store);
  const states = readStates(store);
  const here = stuckHere(store, (occupant) => blockedSince(occupant) !== undefined);
  const stuck = [
    ...here,
    ...store.index.snapshot(() => [...blockedElsewhere(store, states), ...stalledTasks(store, states)]),
  ];
  return { total: ownerMail + stuck.length, ownerMail, stuck };
}
