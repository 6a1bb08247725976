// Builds the text of notifications, which is the same for every channel.

import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { splitReader } from '../../mail/names.ts';
import type { Salience } from '../../mail/records.ts';
import { type Seat, seatsOfPerson, showSeat } from '../../mail/roster.ts';
import { oneLine } from '../../mail/text.ts';
import type { StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { fact } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { mainCheckout } from '../../system/repository.ts';
import { blockedSince } from '../../wake/agent-states.ts';
import { senderOf } from '../../wake/notice.ts';
import { type MailEvent, stuckHere } from '../waiting/events.ts';

/** The JSON that a command channel gets: the event from `watch --events`, with more fields. */
export interface NotifiedEvent extends MailEvent {
  /** `title` and `text` are single printable lines. The title starts with fixed text. */
  title: string;
  text: string;
  from?: string;
  subject?: string;
  salience?: Salience;
  /** The name of the clone's folder. */
  clone: string;
}

export interface Notification {
  /** The same on every machine for one message. Safe as a file name and as an ntfy sequence id. */
  key: string;
  event: NotifiedEvent;
  isQuiet?: boolean;
  /** Another machine of the same person may post it to the same topic. */
  isShared?: boolean;
  /** The message was addressed to that other machine, so let it post first. */
  isSecond?: boolean;
}

/** In UTF-8 this stays under the 4 KB at which ntfy makes a message an attachment. */
const MAX_TEXT = 500;
const MAX_TITLE = 150;

/** When each blocked agent or attention item was first seen. One that ends and recurs is notified again. */
const alertsSince = fact<Record<string, number>>('alertsSince');

function worded(store: Store, title: string, text: string): Pick<NotifiedEvent, 'title' | 'text' | 'clone'> {
  const clone = basename(mainCheckout(store.repository));
  return { title: oneLine(title, MAX_TITLE), text: oneLine(text, MAX_TEXT) || '(no subject)', clone };
}

export const mailKey = (id: string): string => `mail-${id}`;

/** Omits the summary, which may contain the start of the body. */
export function mailNotification(store: Store, owner: Seat, message: StoredMessage): Notification {
  const roster = readRoster(store.index);
  const { id, subject, date, salience = 'normal' } = message;
  const from = senderOf(roster, message);
  const person = seatsOfPerson(roster, owner.id);
  const addressed = message.recipients.map((reader) => splitReader(reader).seat).find((seat) => person.includes(seat));
  return {
    key: mailKey(id),
    event: {
      type: 'owner-mail',
      at: date,
      seat: showSeat(roster, owner.id),
      id,
      from,
      subject,
      salience,
      detail: `${from}: ${subject}`,
      fix: `mailbox read ${id} --owner ${owner.identity}`,
      ...worded(store, `${message.task ? 'Task' : 'Mail'} for ${owner.identity} from ${from}`, subject),
    },
    isQuiet: message.nudge === false,
    isShared: person.length > 1,
    isSecond: addressed !== undefined && addressed !== owner.id,
  };
}

/** Notifications for this clone's blocked agents and attention items. It uses saved state, and reads no pane. */
export function alertNotifications(store: Store): Notification[] {
  const events = stuckHere(store, (occupant) => blockedSince(occupant) !== undefined);
  const nameOf = ({ type, seat, id }: MailEvent): string => `${type} ${seat} ${id}`;
  const known = alertsSince.get(store) ?? {};
  const since = Object.fromEntries(events.map(nameOf).map((name) => [name, known[name] ?? Date.now()]));
  alertsSince.set(store, events.length > 0 ? since : undefined);
  return events.map((event) => {
    const digest = createHash('sha256').update(`${nameOf(event)} ${since[nameOf(event)]}`);
    const title = `${event.type === 'blocked' ? 'Blocked' : 'Needs attention'}: ${event.seat}`;
    return {
      key: `${event.type}-${digest.digest('hex').slice(0, 16)}`,
      event: { ...event, ...worded(store, title, `${event.detail} ${event.fix ?? ''}`) },
    };
  });
}
