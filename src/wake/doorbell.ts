import { messageOf } from '../mail/errors.ts';
import type { Reader } from '../mail/names.ts';
import type { StoredMessage } from '../store/index/read-messages.ts';
import { readRoster } from '../store/index/read-roster.ts';
import { getOccupant, isLive, MAIN_PANE, type Occupant, occupantOf } from '../store/local/occupants.ts';
import type { Ring } from '../store/local/rings.ts';
import { advance, annotate, dropOffer, getRing, messagesOf, ringsIn } from '../store/local/rings.ts';
import { noteSeen } from '../store/local/seen.ts';
import type { Store } from '../store/store.ts';
import { pollUntil } from '../system/pause.ts';
import { hasEnded } from '../system/processes.ts';
import { markAbandonedRingsUnclear } from './attention.ts';
import { chooseWorkers } from './choose-workers.ts';
import { sessionOnScreen } from './codex-sessions.ts';
import { collectNewMail } from './collect.ts';
import { observe, reasonNotToWakeNatively, reasonToHold } from './gate.ts';
import { hasTools } from './has-tools.ts';
import { serverOf } from './multiplexers/all.ts';
import { queueLine } from './native-queue.ts';
import { noticeLine } from './notice.ts';
import { presenceOf, spawnPresence } from './owners.ts';
import { attemptOn, typeLine } from './typing.ts';

export interface Ringing {
  /** A sender is waiting, so leave slow work to the courier. */
  hurried?: boolean;
  /** This is the courier or a git hook, which may be outside any pane. It may spawn in any known multiplexer. */
  inBackground?: boolean;
  /** Also ring idle workers for open tasks. */
  offersTasks?: boolean;
  warn(text: string): void;
}

/** Whether the ring may interrupt a working agent. A task offer never does. */
export function isUrgent({ task }: Ring, messages: StoredMessage[]): boolean {
  return !task && messages.some(({ salience }) => salience === 'high');
}

function showOnStatusLine(store: Store, occupant: Occupant, line: string): void {
  try {
    if (occupant.pane) serverOf(occupant.pane, store.env).showStatus(occupant.pane.id, line);
  } catch {
    // No client is attached, so there is no status line.
  }
}

async function ringOccupant(store: Store, held: Ring, occupant: Occupant, { hurried }: Ringing): Promise<void> {
  const seen = observe(occupant, store.env);
  const lineFor = (messages: StoredMessage[]): string =>
    noticeLine(readRoster(store.index), held, messages, hasTools(store, seen.harness));
  const unread = messagesOf(store, held, 'unread');
  if (unread.length === 0) {
    if (held.task) return dropOffer(store, held);
    const claimed = messagesOf(store, held, 'listed').filter(({ retracted }) => !retracted);
    if (advance(store, held, 'claim') && claimed.length > 0 && seen.view)
      showOnStatusLine(store, occupant, lineFor(claimed));
    return;
  }

  // Leave the ring to a process that can see the occupant, and keep any reason that it recorded.
  if (seen.isHidden) return annotate(store, held, { reason: held.reason ?? seen.obstacle });

  const urgent = isUrgent(held, unread);
  const isOwnersShell = seen.isShell && readRoster(store.index).seats.get(held.reader)?.type === 'owner';
  const needsFocus = occupant.id === MAIN_PANE || isOwnersShell;
  const hasWaiter = !hasEnded(occupant.waiter);
  const whyBusy = reasonNotToWakeNatively(seen, occupant, urgent);
  // If we cannot tell which session is on screen, `session` is undefined and the line is typed instead of queued. The
  // lookup is slow, so skip it unless the line can be sent now.
  const session = occupant.queueEnv && (whyBusy || hurried ? occupant.session : await sessionOnScreen(occupant));
  const native = hasWaiter || session !== undefined;
  const unfocused = needsFocus && seen.view && !seen.view.focused ? 'the pane is not focused' : undefined;
  if (isOwnersShell && !unfocused) {
    if (advance(store, held, 'show')) showOnStatusLine(store, occupant, lineFor(unread));
    return;
  }
  const reason = unfocused ?? (native ? whyBusy : reasonToHold(seen, urgent));
  if (reason || (native && hurried && !hasWaiter)) {
    annotate(store, held, { reason: reason ?? 'the courier is queueing it' });
  } else if (hasWaiter) {
    await pollUntil(() => getRing(store, held.token)?.state !== 'held', 300, 10);
  } else {
    const line = lineFor(unread);
    markAbandonedRingsUnclear(store);
    const ring = advance(store, held, 'type', {
      route: native ? 'native' : 'typed',
      attempt: attemptOn(occupant, line),
    });
    if (!ring) return annotate(store, held, { reason: 'another ring is going to the same pane' });
    await (session ? queueLine(store, ring, occupant, session, line) : typeLine(store, ring, occupant, line, urgent));
    if (getRing(store, held.token)?.state === 'rung')
      noteSeen(
        store,
        held.reader,
        unread.map(({ id }) => id),
      );
  }
}

/** Returns whether a presence was spawned. */
async function ringReader(store: Store, reader: Reader, ringing: Ringing): Promise<boolean> {
  await collectNewMail(store, reader);
  const [held] = ringsIn(store, ['held'], reader);
  if (!held) return false;
  const isOwner = readRoster(store.index).seats.get(reader)?.type === 'owner';
  const needsPresence = isOwner && !presenceOf(store, reader) && messagesOf(store, held, 'unread').length > 0;
  if (needsPresence && spawnPresence(store, held, ringing.inBackground ?? false, ringing.warn)) return true;

  const mainPane = isOwner ? [getOccupant(store, MAIN_PANE)].find((pane) => pane && isLive(pane)) : undefined;
  const occupant = (isOwner ? presenceOf(store, reader) : occupantOf(store, reader)) ?? mainPane;
  if (occupant) await ringOccupant(store, held, occupant, ringing);
  else
    advance(store, held, 'unbind', {
      reason: isOwner ? 'no pane is told of it until `mailbox attach`' : 'nobody is bound to it in this clone',
    });
  return false;
}

/** If the courier is already typing the ring, wait briefly so that the sender can report the outcome. */
function waitForOtherRingers(store: Store, readers: Reader[]): Promise<boolean> {
  const isBeingTyped = ({ reader, route, attempt }: Ring): boolean =>
    readers.includes(reader) && route === 'typed' && !hasEnded(attempt?.ringer);
  return pollUntil(() => !ringsIn(store, ['typing']).some(isBeingTyped), 2000);
}

/**
 * Rings these readers for new mail and retries held rings. Never throws. Returns the readers that got a spawned
 * presence.
 */
export async function ringReaders(store: Store, named: Reader[], ringing: Ringing): Promise<Reader[]> {
  const failed = (error: unknown): undefined => {
    ringing.warn(`The mail is safe, but its ring failed: ${messageOf(error)}`);
  };
  const workers = (ringing.offersTasks && (await chooseWorkers(store).catch(failed))) || [];
  const readers = [...new Set([...named, ...workers])];
  const spawned = await Promise.all(readers.map((reader) => ringReader(store, reader, ringing).catch(failed)));
  if (ringing.hurried) await waitForOtherRingers(store, readers);
  return readers.filter((_, at) => spawned[at]);
}
