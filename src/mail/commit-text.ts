// What `git log` shows. Nothing reads it back as mail: the records are the truth.
import { identityOf } from './names.ts';
import type { MessageRecord, Signed } from './records.ts';
import { count, oneLine } from './text.ts';

export interface CommitText {
  title: string;
  /** The messages that it is about, so that `--grep <id>` finds everything that happened to one. */
  about?: { id: string; thread: string }[];
}

const MOST_LISTED = 50;

/** Forges act on words in a commit: they close issues and mention people. A message's words stay inert. */
function inert(text: string): string {
  return oneLine(text, 160)
    .replace(/\b((?:clos|fix|resolv|implement)\w*:? )(?=[\w./:-]*(?:#|issues\/)\d)/gi, '$1\u2060')
    .replace(/(^|\s)@(?=\w)/g, '$1@\u2060');
}

function handle(label: string): string {
  return /^\S+\/\S+$/.test(label) ? identityOf(label) : label;
}

export function messageCommit({ record, id }: Signed<MessageRecord>): CommitText {
  const handles = [...new Set(record.to.map(handle))];
  const shown = handles.length > 4 ? `${handles.slice(0, 3).join(', ')} +${handles.length - 3}` : handles.join(', ');
  // Every reply in a thread has the same subject, so its own first line is what tells them apart.
  const answer = record.resolution && record.summary ? ` — ${record.summary}` : '';
  const outcome = record.resolution && record.resolution !== 'done' ? ` (${record.resolution})` : '';
  return {
    title: `${identityOf(record.from)} → ${inert(shown)}: ${inert(record.subject + answer)}${outcome}`,
    about: [{ id, thread: record.thread ?? id }],
  };
}

export function receiptCommit(
  who: string,
  verb: 'acked' | 'deleted' | 'saw',
  messages: { id: string; thread: string; from: string; subject: string }[],
): CommitText {
  const [only] = messages;
  const what =
    only && messages.length === 1 ? inert(`${handle(only.from)}: ${only.subject}`) : count(messages.length, 'message');
  return { title: `${who} ${verb} ${what}`, about: messages };
}

export function formatCommit({ title, about = [] }: CommitText): string {
  const listed = about.slice(0, MOST_LISTED);
  const trailers = [
    ...listed.map(({ id }) => `Message: ${id}`),
    ...new Set(listed.map(({ thread }) => `Thread: ${inert(thread)}`)),
  ];
  return `${[title, '[skip ci]', trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

export function messagesNamedIn(commitMessage: string): string[] {
  return [...commitMessage.matchAll(/^Message: (\w+)$/gm)].map(([, id]) => id as string);
}
