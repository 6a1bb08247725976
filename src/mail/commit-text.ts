// What `git log` shows. Nothing reads it back as mail: the records are the truth.
import { ADMIN, identityOf, machineOf } from './names.ts';
import type { MessageRecord, Signed } from './records.ts';
import { count, firstLine, oneLine } from './text.ts';

export interface CommitText {
  title: string;
  /** The messages that it is about, so that `--grep <id>` finds everything that happened to one. */
  about?: { id: string; thread: string }[];
  /** More trailers. */
  notes?: string[];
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

/** Every reply in a thread has the same subject, so what tells them apart must fit on the line beside it. */
function gist({ subject, summary, replyTo, resolution, body }: MessageRecord): string {
  const said = summary ?? (/^re:/i.test(subject) ? firstLine(body) : subject);
  if (!replyTo || said === subject) return subject;
  return `${oneLine(subject, 48)} — ${resolution && resolution !== 'done' ? `${resolution}: ` : ''}${said}`;
}

/** The body stays out: forges pass commit messages on to chat rooms and mailing lists. */
export function messageCommit({ record, id }: Signed<MessageRecord>): CommitText {
  // Every machine has an `admin`, so the handle alone means the sender's own.
  const isFarAdmin = (label: string): boolean => handle(label) === ADMIN && machineOf(label) !== machineOf(record.from);
  const handles = [...new Set(record.to.map((label) => (isFarAdmin(label) ? label : handle(label))))];
  const shown = handles.length > 4 ? `${handles.slice(0, 3).join(', ')} +${handles.length - 3}` : handles.join(', ');
  const notes = { Reply: record.reply, Salience: record.salience, Follows: record.replyTo };
  return {
    title: `${identityOf(record.from)} → ${inert(shown)}: ${inert(gist(record))}`,
    about: [{ id, thread: record.thread ?? id }],
    notes: Object.entries(notes).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])),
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

export function formatCommit({ title, about = [], notes = [] }: CommitText): string {
  const listed = about.slice(0, MOST_LISTED);
  const trailers = [
    ...listed.map(({ id }) => `Message: ${id}`),
    ...new Set(listed.map(({ thread }) => `Thread: ${inert(thread)}`)),
    ...notes,
  ];
  return `${[title, '[skip ci]', trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

export function messagesNamedIn(commitMessage: string): string[] {
  return [...commitMessage.matchAll(/^Message: (\w+)$/gm)].map(([, id]) => id as string);
}
