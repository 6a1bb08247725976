// The data for the page's overview and Needs you. No query's cost grows with the mailbox.

import { basename } from 'node:path';
import { ADMIN, splitReader } from '../../mail/names.ts';
import { activeSeats, seatsOfPerson, showSeat } from '../../mail/roster.ts';
import { partiesByLastMail } from '../../store/index/list-for-review.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { owedAnswers, queuedMessages, readersThatOwe } from '../../store/index/list-pending.ts';
import { getMeta } from '../../store/index/meta.ts';
import { getMessage, inboxEntry } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { trackParty } from '../../store/index/search-words.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import { ringsChangedSince } from '../../store/local/rings.ts';
import { countSeen } from '../../store/local/seen.ts';
import type { Store } from '../../store/store.ts';
import { currentSyncProblem } from '../../sync/sync-notes.ts';
import { mainCheckout } from '../../system/repository.ts';
import type { Context } from '../call/context.ts';
import { lossNotice } from '../call/fetch-before-read.ts';
import { type MayBePartial, partialMark } from '../call/partial-history.ts';
import { canStillAnswer } from '../reading/recipient-state.ts';
import { eventCursor, eventsSince, type MailEvent } from '../waiting/events.ts';
import { readerName } from './debts.ts';
import { newestFirst, type Row, rowOf } from './threads.ts';

const RECENT_EVENTS = 100;
const MAX_PAST_CHOICES = 200;

export interface Overview extends MayBePartial {
  project: string;
  /** Keys the browser's saved drafts, since another clone may later be served on the same port. */
  clone: string;
  /** The seat that the page writes as. Null if the mailbox is read-only. */
  writer: string | null;
  /** How many of the seats are agents. */
  agents: number;
  seats: string[];
  roles: string[];
  tracks: string[];
  /** Sync failures, and any mail that the remote has lost. */
  problems: string[];
}

export interface Needs {
  ownerMail: (Row & { owner: string; owed: boolean; unread: boolean })[];
  /** Requests, other than tasks, that other seats have yet to answer, oldest first. */
  owed: (Row & { by: string })[];
  unpushed: Row[];
  /** A higher limit would show more. */
  more: boolean;
}

export type RecentEvent = MailEvent & { about?: Pick<Row, 'thread' | 'subject'> };

/** A string that changes whenever the page's data may have changed. */
export function revisionOf(store: Store): string {
  return JSON.stringify([
    getMeta(store.index, 'epoch'),
    getMeta(store.index, 'stamp'),
    countSeen(store),
    ringsChangedSince(store, 0, 1)[0]?.changed,
    currentSyncProblem(store),
  ]);
}

export function projectName(store: Store): string {
  return basename(mainCheckout(store.repository)).replace(/\.git$/, '');
}

export function overview({ store }: Context): Overview {
  const roster = readRoster(store.index);
  const seats = activeSeats(roster);
  const admin = localOwners(store).find(({ identity }) => identity === ADMIN);
  const distinct = (names: string[]): string[] => [...new Set(names)].sort();
  return {
    project: projectName(store),
    clone: store.directory,
    writer: admin && store.writable ? showSeat(roster, admin.id) : null,
    agents: seats.filter(({ type }) => type === 'agent').length,
    seats: distinct(seats.map(({ id }) => showSeat(roster, id))),
    roles: distinct(seats.flatMap(({ role }) => role ?? [])),
    tracks: distinct(seats.flatMap(({ tracks }) => tracks)),
    problems: [currentSyncProblem(store)?.message ?? [], lossNotice(store) ?? []].flat(),
    ...partialMark(store),
  };
}

/** Seats and tracks that have mail but have left the roster, for the page's filters. */
export function pastChoices({ store }: Context): { seats: string[]; tracks: string[] } {
  const roster = readRoster(store.index);
  const present = new Set(activeSeats(roster).flatMap(({ id, tracks }) => [id, ...tracks.map(trackParty)]));
  const past = partiesByLastMail(store.index)
    .filter((party) => !present.has(party))
    .slice(0, MAX_PAST_CHOICES)
    .map(splitReader);
  return {
    seats: past.flatMap(({ seat }) => (seat ? showSeat(roster, seat) : [])).sort(),
    tracks: past.flatMap(({ track }) => track || []).sort(),
  };
}

export function needs({ store }: Context, limit: number): Needs {
  const { index } = store;
  const owners = localOwners(store);
  const ownerMail = owners.flatMap(({ id: reader, identity }) => {
    const [unread, owed] = (['unread', 'owed'] as const).map(
      (view) => listInbox(index, reader, view, {}, limit + 1).messages,
    );
    const messages = new Map([...(unread ?? []), ...(owed ?? [])].map((message) => [message.id, message]));
    return [...messages.values()].map((message) => {
      const entry = inboxEntry(index, reader, message);
      return { ...rowOf(store, message), owner: identity, owed: Boolean(entry?.owed), unread: Boolean(entry?.unread) };
    });
  });
  const ours = owners.flatMap(({ id }) => seatsOfPerson(readRoster(index), id));
  const debtors = readersThatOwe(index).filter((reader) => canStillAnswer(store, reader) && !ours.includes(reader));
  const owed = owedAnswers(index, debtors, limit + 1).rows.flatMap(({ id, reader }) => {
    const message = getMessage(index, id);
    return message ? { ...rowOf(store, message), by: readerName(store, message, reader) } : [];
  });
  const unpushed = (store.config.remote ? queuedMessages(index, limit + 1) : []).map((message) =>
    rowOf(store, message),
  );
  return {
    ownerMail: ownerMail.sort(newestFirst).slice(0, limit),
    owed: owed.slice(0, limit),
    unpushed: unpushed.sort(newestFirst).slice(0, limit),
    more: [ownerMail, owed, unpushed].some(({ length }) => length > limit),
  };
}

/** The latest messages, receipts and wake changes, newest first. */
export function recentEvents({ store }: Context): RecentEvent[] {
  return eventsSince(store, eventCursor(store, RECENT_EVENTS))
    .flatMap((event): RecentEvent | [] => {
      if (event.type === 'wake') return event;
      const message = getMessage(store.index, event.id ?? '');
      if (!message || message.retracted) return [];
      return { ...event, about: { thread: message.thread, subject: message.subject } };
    })
    .reverse()
    .slice(0, RECENT_EVENTS);
}
