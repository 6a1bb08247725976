// An export has no server, so this answers the page's read requests from the mail embedded in the file.

import { bareText, searchedText } from '../../../mail/words.ts';
import type { Debt } from '../../../operations/review/debts.ts';
import { idStartIn, lanesOf, pageOf } from '../../../operations/review/thread-pages.ts';
import type { Row, Rows, ThreadMessage } from '../../../operations/review/threads.ts';
import type { Exported } from '../document.ts';
import type { Params } from '../request-body.ts';
import type { Reads } from '../requests.ts';
import { parseMail, type Source } from './source.ts';

const seatsOf = ({ from, to, verified }: ThreadMessage): string[] => (verified ? [from, ...to] : to);
const tracksOf = ({ track, toTracks }: ThreadMessage): string[] => (track ? [track, ...toTracks] : toTracks);
const distinct = (names: string[]): string[] => [...new Set(names)].sort();

function firstRows<Item>(items: Item[], { limit }: Params, toRow: (item: Item) => Row): Rows {
  return { rows: items.slice(0, Number(limit)).map(toRow), more: items.length > Number(limit) };
}

function debtsIn(messages: ThreadMessage[]): Debt[] {
  return messages
    .filter(({ owedBy, task }) => owedBy.length > 0 || task === 'open')
    .map(({ id, from, subject, owedBy, task }) => ({ id, from, subject, by: owedBy, task }));
}

function answersFrom({ project, roles, messages, partialHistory }: Exported): {
  [Name in keyof Reads]?: (params: Params) => Reads[Name];
} {
  const threads = Map.groupBy(messages, ({ thread }) => thread);
  const newestFirst = messages.toReversed();
  const select = ({ seat, role, track, since, until }: Params): ThreadMessage[] =>
    newestFirst.filter(
      (message) =>
        (!seat || seatsOf(message).includes(seat)) &&
        (!role || seatsOf(message).some((name) => roles[name] === role)) &&
        (!track || tracksOf(message).includes(track)) &&
        (!since || message.date >= since) &&
        (!until || message.date < until),
    );
  const rowOf = (message: ThreadMessage, subject = message.subject): Row => ({
    ...message,
    subject,
    owedBy: undefined,
    excerpt: message.summary === subject ? '' : message.summary,
  });

  return {
    overview: () => ({
      project,
      writer: null,
      seats: distinct(messages.flatMap(seatsOf)),
      roles: distinct(Object.values(roles)),
      tracks: distinct(messages.flatMap(tracksOf)),
      clone: '',
      agents: 0,
      problems: [],
      partialHistory,
    }),
    pastChoices: () => ({ seats: [], tracks: [] }),
    needsYou: () => ({ total: 0, ownerMail: 0, stuck: [] }),
    threads: (params) =>
      firstRows([...Map.groupBy(select(params), ({ thread }) => thread)], params, ([thread, [latest]]) => {
        const all = threads.get(thread) ?? [];
        const debts = debtsIn(all);
        return {
          ...rowOf(latest as ThreadMessage, all[0]?.subject),
          messages: all.length,
          task: debts.find(({ task }) => task)?.task ?? all[0]?.task,
          owedBy: [...new Set(debts.flatMap(({ by }) => by))],
        };
      }),
    search(params) {
      const words = (params.words ?? '').split(/\s+/).map(bareText);
      const start = idStartIn(params.words ?? '');
      const found = select(params).filter((message) => {
        const text = bareText(searchedText(message, message.body));
        return words.every((word) => text.includes(word)) || (start && message.id.startsWith(start));
      });
      return firstRows(found, params, (message) => rowOf(message));
    },
    thread({ thread = '', start: typed, grows, at }) {
      const all = threads.get(thread) ?? [];
      const position = all.findIndex(({ id }) => id === at);
      const place = { start: typed ? Number(typed) : undefined, grows: grows === 'true' };
      const { start, length } = pageOf(all.length, place, position < 0 ? undefined : position);
      const page = all.slice(start, start + length);
      return {
        thread,
        subject: all[0]?.subject ?? '',
        total: all.length,
        start,
        messages: page,
        debts: debtsIn(all),
        lanes: lanesOf(all),
      };
    },
  };
}

export function fileSource(json: string): Source {
  const mail = parseMail<Exported>(json);
  const answers = answersFrom(mail);
  const missing = (): never => {
    throw new Error('That is not in this exported page.');
  };
  return {
    exported: mail.date,
    read: async (name, params) => answers[name]?.(params) ?? missing(),
    write: async () => missing(),
    follow: (changed) => changed('live'),
    async attachment(id, position) {
      const bytes = atob(JSON.parse(document.getElementById(`file-${id}-${position}`)?.textContent ?? missing()));
      return new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at));
    },
  };
}
