// The server's API. The browser code imports its request and result types from here.

import { MailboxError } from '../../mail/errors.ts';
import { required, text, toggle, wholeNumber } from '../../mail/fields.ts';
import { type Fields, type Input, parseInput, pick, type Unchecked, withoutBlanks } from '../../mail/input.ts';
import { ADMIN } from '../../mail/names.ts';
import * as OPERATIONS from '../../operations/all.ts';
import type { Context } from '../../operations/call/context.ts';
import { requireMessage } from '../../operations/call/lookup.ts';
import { CALL, MESSAGE_ID, type Operation } from '../../operations/call/operation.ts';
import { perform } from '../../operations/call/perform.ts';
import { readAttachment } from '../../operations/reading/attachments.ts';
import { FILTERS, type HistoryOptions } from '../../operations/reading/history.ts';
import { LIMIT } from '../../operations/reading/inbox.ts';
import { DEFAULT_LIMIT } from '../../operations/reading/message-view.ts';
import { needsYou } from '../../operations/review/needs-you.ts';
import { needs, overview, pastChoices, recentEvents } from '../../operations/review/overview.ts';
import { paneScreens } from '../../operations/review/panes.ts';
import { teamBoard } from '../../operations/review/team-board.ts';
import { listThreads, readThread, searchRows, wholeMessage } from '../../operations/review/threads.ts';
import { timeline } from '../../operations/review/timeline.ts';
import { original, sentDrafts } from '../../operations/review/writing.ts';
import { forThePage } from './wording.ts';

type Request<F extends Fields = Fields, Result = unknown> = Omit<Operation<F, Result>, 'describe'>;

/** Many small queries are much faster in one read transaction. It blocks writers, so use it only for quick reads. */
function inSnapshot<Result>({ store }: Context, read: () => Result): Result {
  return store.index.snapshot(read);
}

function view<F extends Fields, Result>(input: F, run: Request<F, Result>['run']): Request<F, Result> {
  return { input, run, readOnly: true, page: Object.keys(input) };
}

const { role, since, until } = FILTERS;
const FILTER = { seat: FILTERS.with, track: FILTERS.onTrack, role, since, until, ...LIMIT };

function filterOf({ seat, track, limit, ...rest }: Input<typeof FILTER>): HistoryOptions {
  return { ...rest, all: true, with: seat, onTrack: track, limit: limit || DEFAULT_LIMIT };
}

const runningWrites = new Set<Promise<unknown>>();

/** The read requests that only the page has. */
const VIEWS = {
  overview: view({}, (context) => {
    const { problems, ...rest } = overview(context);
    const instead = '`mailbox status`, in a terminal, says what to do.';
    return { ...rest, problems: problems.map((problem) => forThePage(problem, {}, instead)) };
  }),
  pastChoices: view({}, pastChoices),
  needsYou: view({}, ({ store }) => needsYou(store)),
  events: view({}, (context) =>
    recentEvents(context).map((event) =>
      event.type === 'wake' ? { ...event, detail: forThePage(event.detail) } : event,
    ),
  ),
  needs: view(LIMIT, (context, { limit }) => inSnapshot(context, () => needs(context, limit || DEFAULT_LIMIT))),
  board: view(LIMIT, (context, { limit }) => teamBoard(context, limit || DEFAULT_LIMIT)),
  timeline: view(
    { since: required(wholeNumber('In milliseconds')), until: required(wholeNumber('In milliseconds')), ...LIMIT },
    (context, { limit, ...span }) => timeline(context, span, limit || DEFAULT_LIMIT),
  ),
  threads: view(FILTER, (context, filter) => listThreads(context, filterOf(filter))),
  search: view({ ...FILTER, words: OPERATIONS.search.input.words }, (context, { words, ...filter }) =>
    searchRows(context, words.join(' '), filterOf(filter)),
  ),
  thread: view(
    {
      thread: required(text('id', 'The thread')),
      start: wholeNumber('The position of the first message to return'),
      grows: toggle('Include mail that arrived after the page was opened'),
      diagram: toggle("Include the diagram's lanes"),
      at: text('id', 'A message to show'),
    },
    (context, { thread, ...place }) => inSnapshot(context, () => readThread(context, thread, place)),
  ),
  message: view(MESSAGE_ID, (context, { id }) => wholeMessage(context, id)),
  original: view(MESSAGE_ID, (context, { id }) => original(context, id)),
  sentDrafts: view(
    { keys: text('keys', 'Separated by spaces'), wait: toggle('Let running sends finish first') },
    async (context, { keys = '', wait }) => {
      if (wait) await Promise.allSettled(runningWrites);
      return sentDrafts(context, keys.split(' '));
    },
  ),
  attachment: view(
    { ...MESSAGE_ID, position: wholeNumber("The attachment's index") },
    async (context, { id, position = 0 }) => readAttachment(context.store, await requireMessage(context, id), position),
  ),
  seats: view({}, async (context) => ({
    seats: (await OPERATIONS.seats.run(context, {}, {})).seats,
    screens: paneScreens(context),
  })),
};

const REQUESTS = { ...OPERATIONS, ...VIEWS };

type Results = { [Name in keyof typeof REQUESTS]: Awaited<ReturnType<(typeof REQUESTS)[Name]['run']>> };
export type Reads = Pick<Results, Exclude<keyof typeof VIEWS, 'attachment'>>;
export type Writes = { [Name in keyof typeof OPERATIONS]: Results[Name] & { warnings: string[] } };

/** Writes run as `admin`. Reads never fetch, because the server is already polling the remote. */
export async function answer(server: Context, name: string, params: Unchecked): Promise<unknown> {
  const request = new Map<string, Request>(Object.entries(REQUESTS)).get(name);
  if (!request?.page) throw new MailboxError('not_found', 'The server has no such request.');
  const { input, page, readOnly, run } = request;
  // Errors should not mention `allowSecret`: the page shows a button for it.
  const offered = pick(
    input,
    page.filter((field) => field !== 'allowSecret'),
  );
  const given = Object.fromEntries(Object.entries(withoutBlanks(params)).filter(([key]) => page.includes(key)));
  const warnings: string[] = [];
  const warn = (text: string): unknown => warnings.push(forThePage(text, offered));
  try {
    const caller = readOnly ? { offline: true } : { ...parseInput(CALL, given), as: ADMIN };
    const parsed = parseInput(input, given);
    const work = perform({ ...server, ...caller, atTerminal: false, warn }, (context) => run(context, parsed, {}));
    if (readOnly) return await work;
    runningWrites.add(work);
    return { ...Object(await work.finally(() => runningWrites.delete(work))), warnings };
  } catch (error) {
    if (error instanceof MailboxError) error.message = forThePage(error.message, offered);
    throw error;
  }
}
