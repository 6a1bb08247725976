// What a person is told, in the words that every channel uses.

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

/** What a command gets: the event of `watch --events`, and more. */
export interface NotifiedEvent extends MailEvent {
  /** Each is one printable line. The title starts with our own words. */
  title: string;
  text: string;
  from?: string;
  subject?: string;
  salience?: Salience;
  /** The name of the clone's folder. */
  clone: string;
}

export interface Notification {
  /** The same for one message on every machine, and fit to be a file's name or an ntfy sequence id. */
  key: string;
  event: NotifiedEvent;
  isQuiet?: boolean;
  /** Another machine of the same person may post it to the same topic. */
  isShared?: boolean;
  /** That machine goes first. */
  isSecond?: boolean;
}

/** In UTF-8 this stays under the 4 KB at which ntfy makes a message an attachment. */
const MOST_TEXT = 500;
const MOST_TITLE = 150;

/** When each blocked agent and attention item was first seen. One that ends and comes back is told again. */
const alertsSince = fact<Record<string, number>>('alertsSince');

function worded(store: Store, title: string, text: string): Pick<NotifiedEvent, 'title' | 'text' | 'clone'> {
  const clone = basename(mainCheckout(store.repository));
  return { title: oneLine(title, MOST_TITLE), text: oneLine(text, MOST_TEXT) || '(no subject)', clone };
}

export const mailKey = (id: string): string => `mail-${id}`;

/** It leaves out the summary, which may be the start of the body. */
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

/** This clone's blocked agents and attention items, as hooks and the last look at the panes have left them. */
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
