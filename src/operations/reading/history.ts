import { MailboxError } from '../../mail/errors.ts';
import { hint, list, operand, required, text, toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { LIMITS, tooLarge } from '../../mail/limits.ts';
import { parseName } from '../../mail/names.ts';
import { activeSeats, seatsOfPerson } from '../../mail/roster.ts';
import { parseSpan } from '../../mail/times.ts';
import { placeOf } from '../../mail/words.ts';
import {
  listHistory,
  MAX_MATCHES_COUNTED,
  type MessageFilter,
  searchMessages,
} from '../../store/index/list-messages.ts';
import { latestOfThreads, threadLength, threadSlice } from '../../store/index/list-threads.ts';
import { getMessage, lastArrival, readBody, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { trackParty } from '../../store/index/search-words.ts';
import type { Store } from '../../store/store.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { resolveNarrowing, resolveSeatFilter } from '../call/lookup.ts';
import { operation } from '../call/operation.ts';
import { type MayBePartial, partialMark } from '../call/partial-history.ts';
import { debtsOfThread } from '../review/debts.ts';
import { LISTING, NARROWING } from './inbox.ts';
import { DEFAULT_LIMIT, type MessageSummary, summarise } from './message-view.ts';

export const FILTERS = {
  ...NARROWING,
  with: hint('seat', 'Only mail from or to this seat'),
  role: hint('role', 'Only mail from or to seats with this role'),
  onTrack: { ...hint('slug', 'Only mail from or to this track'), flag: false as const },
  since: hint('time', 'From a date such as 2027-01-31, or an age such as 2h or 3d'),
  until: hint('time', 'Up to such a time. A date includes that whole day'),
  codeBranch: hint('name', 'Only mail sent from this branch of the code'),
};
const INPUT = { all: toggle("Everyone's mail"), ...FILTERS, ...LISTING };

export type HistoryOptions = Input<typeof INPUT>;

/**
 * With `threads`, a row is a thread's latest message with the first one's subject, and `owed` covers the whole thread.
 */
export interface HistoryRow extends MessageSummary {
  /** With `threads`: how many messages the thread has. */
  messages?: number;
}

export interface History<Row = HistoryRow> extends MayBePartial {
  messages: Row[];
  total: number;
  /** Counting stopped at `total`, and there may be more. */
  more?: boolean;
  stale: boolean;
}

/** Finds the caller, fetches, and converts the options to an index filter. */
export async function prepareFilter(
  context: Context,
  options: HistoryOptions,
): Promise<{ filter: MessageFilter; stale: boolean }> {
  const { store } = context;
  const caller = options.all ? undefined : await requireCaller(context);
  const { since, until } = parseSpan(options, Date.now());
  const stale = await fetchBeforeRead(context);
  const other = options.with === undefined ? undefined : resolveSeatFilter(store, options.with);
  const role = options.role === undefined ? undefined : parseName('a role', options.role);
  const track = options.onTrack ?? (options.all ? context.track : undefined);
  const roster = readRoster(store.index);
  const groups = [
    track === undefined ? undefined : [trackParty(parseName('a track', track))],
    caller && seatsOfPerson(roster, caller.seat.id),
    other,
  ].filter((seats) => seats !== undefined);
  const inRole = role ? [activeSeats(roster).flatMap((seat) => (seat.role === role ? seat.id : []))] : [];
  const filter = {
    ...resolveNarrowing(store, options),
    parties: groups.filter((seats) => seats.length === 1).flat(),
    anyOf: [...groups.filter((seats) => seats.length > 1), ...inRole],
    codeBranch: options.codeBranch,
    since,
    until,
  };
  return { filter, stale };
}

function threadRow(store: Store, latest: StoredMessage): HistoryRow {
  const { thread } = latest;
  return {
    ...summarise(store, latest),
    subject: threadSlice(store.index, thread, 0, 1)[0]?.subject ?? latest.subject,
    owed: debtsOfThread(store, thread, 1).length > 0,
    messages: threadLength(store.index, thread),
  };
}

function listThreads(store: Store, filter: MessageFilter, limit: number): Omit<History, 'stale'> {
  const { ids, more } = latestOfThreads(store.index, filter, limit || lastArrival(store.index) + 1);
  const messages = ids.reverse().flatMap((id) => getMessage(store.index, id) ?? []);
  return { messages: messages.map((latest) => threadRow(store, latest)), total: messages.length, more };
}

async function history(context: Context, options: HistoryOptions & { threads?: boolean }): Promise<History> {
  const { store } = context;
  const { filter, stale } = await prepareFilter(context, options);
  if (options.threads)
    return { ...listThreads(store, filter, options.limit ?? DEFAULT_LIMIT), stale, ...partialMark(store) };
  const { messages, total } = listHistory(store.index, filter, options.limit ?? DEFAULT_LIMIT);
  return {
    messages: messages.reverse().map((message) => summarise(store, message)),
    total,
    stale,
    ...partialMark(store),
  };
}

export interface Found extends History<MessageSummary & { excerpt: string }> {
  more: boolean;
}

function excerptOf(body: string, words: string): string {
  const start = Math.max(placeOf(words, body) - 30, 0);
  const text = body
    .slice(start, start + 110)
    .toWellFormed()
    .replace(/\s+/g, ' ')
    .trim();
  return `${start > 0 ? '…' : ''}${text}${start + 110 < body.length ? '…' : ''}`;
}

/** The latest messages that contain every word, newest first. */
export async function search(context: Context, words: string, options: HistoryOptions = {}): Promise<Found> {
  const { store } = context;
  if (!words.trim()) throw new MailboxError('usage', 'Say what to look for, as in `mailbox search schema`.');
  if (words.length > LIMITS.headerCharacters)
    throw tooLarge('The length of the search', LIMITS.headerCharacters, 'Use fewer words.');
  const { filter, stale } = await prepareFilter(context, options);
  const limit = options.limit ?? DEFAULT_LIMIT;
  const { messages, total } = searchMessages(store.index, words.trim(), filter, limit);
  const rows = messages.map((message) => ({
    ...summarise(store, message),
    excerpt: excerptOf(readBody(store.index, message), words),
  }));
  return {
    messages: rows,
    total,
    more: limit > 0 && total >= Math.max(MAX_MATCHES_COUNTED, limit),
    stale,
    ...partialMark(store),
  };
}

export const HISTORY = operation({
  describe: 'List what this seat sent and received, oldest first.',
  input: { threads: toggle('One row for each thread'), ...INPUT },
  readOnly: true,
  run: history,
});

export const SEARCH = operation({
  describe: 'Find mail that contains all of the words, newest first. A prefix of three letters or more matches too.',
  input: { words: required(operand(list(text('words', 'What to look for')))), ...INPUT },
  readOnly: true,
  run: (context, input) => search(context, input.words.join(' '), input),
});
