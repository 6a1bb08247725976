// Everyone's mail as threads, for the page. Nothing here writes, so viewing marks no mail as seen.

import { type Reader, splitReader } from '../../mail/names.ts';
import { firstExchanges, messagesWithIdStarting } from '../../store/index/list-for-review.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { readersOwing } from '../../store/index/list-pending.ts';
import { latestOfThreads, positionInThread, threadLength, threadSlice } from '../../store/index/list-threads.ts';
import { syncStateOf } from '../../store/index/read-files.ts';
import { currentRecipients, getMessage, inboxEntry, type StoredMessage } from '../../store/index/read-messages.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import type { Context } from '../call/context.ts';
import { requireMessage, resolveThread } from '../call/lookup.ts';
import { type HistoryOptions, prepareFilter, search } from '../reading/history.ts';
import { DEFAULT_LIMIT, type MessageSummary, type MessageView, summarise, viewOf } from '../reading/message-view.ts';
import { canStillAnswer, type RecipientState, recipientState } from '../reading/recipient-state.ts';
import { taskStateOf } from '../teamwork/task-view.ts';
import { type Debt, debtsOfThread, readerName } from './debts.ts';
import { ownerWhoSent } from './owners.ts';
import { type TaskStep, taskSteps } from './task-steps.ts';
import { idStartIn, lanesOf, type PagePlace, pageOf } from './thread-pages.ts';

const MAX_BODY_CHARACTERS = 20_000;
const MAX_RECIPIENTS = 12;
const MAX_DEBTS = 50;
const MAX_EXCHANGES = 200;

/** One row of a listing, for a message or for a whole thread. */
export interface Row extends MessageSummary {
  excerpt: string;
  /** Only for a thread: its length, who owes an answer in it, and whether a local owner has to read or answer. */
  messages?: number;
  owedBy?: string[];
  forYou?: boolean;
}

export interface Rows {
  rows: Row[];
  more: boolean;
}

export interface Recipient extends RecipientState {
  owes: boolean;
}

export interface ThreadMessage extends MessageView {
  recipients: Recipient[];
  /** Everyone who owes an answer, even when `recipients` is clipped. */
  owedBy: string[];
  /** For a task: its history. */
  steps?: TaskStep[];
  /** The owners of this machine that received it, and so may answer or ack it. */
  owners: { identity: string; unread: boolean }[];
  /** The owner of this machine that sent it, if one did. */
  sentBy?: string;
  unpushed: boolean;
  /** `body` or `recipients` is truncated. */
  clipped: boolean;
}

export interface ThreadPage {
  thread: string;
  subject: string;
  total: number;
  /** How many messages come before these. */
  start: number;
  messages: ThreadMessage[];
  /** `debts` and `lanes` cover the whole thread. `lanes` is empty unless `diagram` was set. */
  debts: Debt[];
  lanes: string[];
}

export function rowOf(store: Store, message: StoredMessage): Row {
  return { ...summarise(store, message), excerpt: message.summary ?? '' };
}

function firstOf(store: Store, thread: string): StoredMessage | undefined {
  return threadSlice(store.index, thread, 0, 1)[0];
}

/** The thread's latest message, with the subject of its first. */
function threadRow(store: Store, latest: StoredMessage): Row {
  const { thread } = latest;
  const first = firstOf(store, thread) ?? latest;
  const debts = debtsOfThread(store, thread, MAX_DEBTS);
  const isWaiting = (owner: Reader): boolean =>
    (['unread', 'owed'] as const).some((view) => listInbox(store.index, owner, view, { thread }, 1).total > 0);
  return {
    ...summarise(store, latest),
    subject: first.subject,
    excerpt: latest.summary ?? (latest.subject === first.subject ? '' : latest.subject),
    messages: threadLength(store.index, thread),
    task: debts.find(({ task }) => task)?.task ?? taskStateOf(store, first)?.state,
    owedBy: [...new Set(debts.flatMap(({ by }) => by))],
    forYou: localOwners(store).some(({ id }) => isWaiting(id)),
  };
}

/** The threads with a message that matches the filter, each shown as its latest match. */
export async function listThreads(context: Context, options: HistoryOptions): Promise<Rows> {
  const { store } = context;
  const { filter } = await prepareFilter(context, { ...options, all: true });
  const { ids, more } = latestOfThreads(store.index, filter, options.limit || DEFAULT_LIMIT);
  const rows = store.index.snapshot(() =>
    ids.flatMap((id) => getMessage(store.index, id) ?? []).map((latest) => threadRow(store, latest)),
  );
  return { rows, more };
}

/** The results of `search`, plus any message whose id starts with the search text. */
export async function searchRows(context: Context, words: string, options: HistoryOptions): Promise<Rows> {
  const { store } = context;
  const { messages, total, more } = await search(context, words, options);
  const start = idStartIn(words);
  const byId = start ? messagesWithIdStarting(store.index, start, DEFAULT_LIMIT) : [];
  const rows = new Map([...byId.map((message) => rowOf(store, message)), ...messages].map((row) => [row.id, row]));
  return { rows: [...rows.values()].sort(newestFirst), more: more || total > messages.length };
}

export function newestFirst(a: Row, b: Row): number {
  return b.date.localeCompare(a.date);
}

export function threadMessage(store: Store, message: StoredMessage, { whole = true } = {}): ThreadMessage {
  const view = viewOf(store, message);
  const body = whole ? view.body : view.body.slice(0, MAX_BODY_CHARACTERS).toWellFormed();
  const all = currentRecipients(store.index, message);
  const owing = view.task === 'open' ? [] : readersOwing(store.index, message);
  const debtors = new Set(owing.filter((reader) => canStillAnswer(store, reader)));
  const debtorsFirst = all.toSorted((a, b) => Number(debtors.has(b)) - Number(debtors.has(a)));
  const shown = whole || all.length <= MAX_RECIPIENTS ? all : debtorsFirst.slice(0, MAX_RECIPIENTS);
  return {
    ...view,
    body,
    recipients: shown.map((reader) => ({ ...recipientState(store, message, reader), owes: debtors.has(reader) })),
    owedBy: [...debtors].map((reader) => readerName(store, message, reader)),
    steps: taskSteps(store, message),
    owners: localOwners(store).flatMap(({ id, identity }) => {
      const entry = inboxEntry(store.index, all.find((reader) => splitReader(reader).seat === id) ?? id, message);
      return entry ? { identity, unread: Boolean(entry.unread) } : [];
    }),
    sentBy: ownerWhoSent(store, message),
    unpushed: store.config.remote !== undefined && syncStateOf(store.index, message.id) !== 'pushed',
    clipped: body.length < view.body.length || shown.length < all.length,
  };
}

export async function wholeMessage(context: Context, id: string): Promise<ThreadMessage> {
  return threadMessage(context.store, await requireMessage(context, id));
}

/** One page of a thread: from `start`, or around the message `at`, or else the last. */
export function readThread(
  { store }: Context,
  typed: string,
  { at, diagram, ...place }: PagePlace & { at?: string; diagram?: boolean },
): ThreadPage {
  const thread = resolveThread(store, typed);
  const total = threadLength(store.index, thread);
  const wanted = at === undefined ? undefined : getMessage(store.index, at);
  const position = wanted?.thread === thread ? positionInThread(store.index, wanted) : undefined;
  const { start, length } = pageOf(total, place, position);
  const exchanges = diagram ? firstExchanges(store.index, thread, MAX_EXCHANGES) : [];
  return {
    thread,
    subject: firstOf(store, thread)?.subject ?? '',
    total,
    start,
    messages: threadSlice(store.index, thread, start, length).map((message) =>
      threadMessage(store, message, { whole: false }),
    ),
    debts: debtsOfThread(store, thread, MAX_DEBTS),
    lanes: lanesOf(exchanges.map((message) => ({ ...summarise(store, message), steps: taskSteps(store, message) }))),
  };
}
