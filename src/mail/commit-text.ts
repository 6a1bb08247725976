// Commit messages, for people reading `git log`. Only the `Message` and `Delivered` trailers are ever parsed.

import * as is from './field-checks.ts';
import type { Hold, Thing } from './holds.ts';
import { showThing, taskIdOf } from './holds.ts';
import { ADMIN, identityOf, machineOf, splitReader } from './names.ts';
import type { HoldRecord, MessageRecord, ReceiptRecord, ReleaseRecord, SeatRecord, Signed } from './records.ts';
import { seatOf } from './records.ts';
import { type Roster, showSeat } from './roster.ts';
import { count, firstLine, oneLine } from './text.ts';

export interface CommitText {
  title: string;
  /** Listed in trailers, so that `git log --grep <id>` finds every commit about a message. */
  about?: { id: string; thread: string }[];
  /** More trailers. */
  notes?: string[];
}

/** Lookups for writing a commit message, such as the subject of the message being acked. */
export interface Known {
  roster(): Roster;
  hold(id: string): Hold | undefined;
  message(id: string): { id: string; thread: string; from: string; subject: string };
}

export type Recipients = Pick<MessageRecord, 'recipients' | 'to'>;

const MAX_LISTED = 50;

/** Inserts a word joiner into `fixes #12` and `@name`, so that a forge does not close an issue or mention someone. */
function inert(text: string): string {
  return oneLine(text, 160)
    .replace(/\b((?:clos|fix|resolv|implement)\w*:? )(?=[\w./:-]*(?:#|issues\/)\d)/gi, '$1\u2060')
    .replace(/(^|\s)@(?=\w)/g, '$1@\u2060');
}

function handle(label: string): string {
  return /^\S+\/\S+$/.test(label) ? identityOf(label) : label;
}

/** The subject, plus the start of a reply's text, since all replies in a thread share one subject. */
function gist({ subject, summary, replyTo, resolution, body }: MessageRecord): string {
  const said = summary ?? (/^re:/i.test(subject) ? firstLine(body) : subject);
  if (!replyTo || said === subject) return subject;
  return `${oneLine(subject, 48)} — ${resolution && resolution !== 'done' ? `${resolution}: ` : ''}${said}`;
}

/** The title for a message that posts, closes or cancels a task. Undefined for ordinary mail. */
function taskTitle(record: MessageRecord, recipients: string, known: Known): string | undefined {
  const { task, hold, cancels, replyTo = '', resolution } = record;
  const who = identityOf(record.from);
  if (task) {
    const pool = task.slice(0, 4).map((entry) => (entry.includes('/') ? identityOf(entry) : entry));
    return `${who} posted a task for ${inert(task.length > 4 ? recipients : pool.join(', '))}: ${inert(record.subject)}`;
  }
  const subject = (): string => inert(known.message(replyTo).subject);
  if (cancels) return `${who} cancelled: ${subject()}`;
  return (
    hold && `${who} ${resolution === 'done' ? 'finished' : 'refused'}: ${subject()} — ${inert(record.summary ?? '')}`
  );
}

/** The body is left out, because forges forward commit messages to chat rooms and mailing lists. */
export function messageCommit({ record, id }: Signed<MessageRecord>, known: Known): CommitText {
  // Every machine has an `admin`, so another machine's is shown with its machine name.
  const isFarAdmin = (label: string): boolean => handle(label) === ADMIN && machineOf(label) !== machineOf(record.from);
  const handles = [...new Set(record.to.map((label) => (isFarAdmin(label) ? label : handle(label))))];
  const shown = handles.length > 4 ? `${handles.slice(0, 3).join(', ')} +${handles.length - 3}` : handles.join(', ');
  const notes = { Reply: record.reply, Salience: record.salience, Follows: record.replyTo };
  return {
    title: taskTitle(record, shown, known) ?? `${identityOf(record.from)} → ${inert(shown)}: ${inert(gist(record))}`,
    about: [{ id, thread: record.thread ?? id }],
    notes: Object.entries(notes).flatMap(([name, value]) => (value ? `${name}: ${value}` : [])),
  };
}

export function receiptCommit({ record }: Signed<ReceiptRecord>, known: Known): CommitText {
  const { from, by, acked, deleted, seen = {} } = record;
  const ids = acked ?? deleted ?? Object.keys(seen);
  const about = ids.slice(0, MAX_LISTED).map(known.message);
  const [only] = about;
  const what = only && ids.length === 1 ? inert(`${handle(only.from)}: ${only.subject}`) : count(ids.length, 'message');
  const verb = acked ? 'acked' : deleted ? 'deleted' : 'saw';
  return { title: `${by ? `${by} for ` : ''}${identityOf(from)} ${verb} ${what}`, about };
}

function listThings(things: Thing[], known: Known): Pick<CommitText, 'about'> & { text: string } {
  const about = things.flatMap((thing) => taskIdOf(thing) ?? []).map(known.message);
  const names = [...about.map(({ subject }) => subject), ...things.filter((thing) => !taskIdOf(thing)).map(showThing)];
  return { about, text: inert(names.slice(0, 3).join(', ')) + (names.length > 3 ? ` +${names.length - 3}` : '') };
}

export function holdCommit(signed: Signed<HoldRecord>, known: Known): CommitText {
  const { from, date, things, until, reason, follows } = signed.record;
  const { about, text } = listThings(things, known);
  const renews = follows
    .flatMap((id) => known.hold(id) ?? [])
    .some(({ holder, until: end = 0 }) => splitReader(holder).seat === seatOf(signed) && end > Date.parse(date));
  if (!until) return { title: `${identityOf(from)} took: ${text}`, about };
  const title = `${identityOf(from)} ${renews ? 'renewed' : 'reserved'} ${text}${reason ? ` — ${inert(reason)}` : ''}`;
  return { title, notes: [`Until: ${until}`] };
}

export function releaseCommit({ record }: Signed<ReleaseRecord>, known: Known): CommitText {
  const { about = [], text } = listThings(
    record.holds.flatMap((id) => known.hold(id)?.thing ?? []),
    known,
  );
  const why = record.reason ? ` — ${inert(record.reason)}` : '';
  return { title: `${identityOf(record.from)} released${about.length > 0 ? ':' : ''} ${text}${why}`, about };
}

export function formatCommit({ title, about = [], notes = [] }: CommitText): string {
  const listed = about.slice(0, MAX_LISTED);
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

/** Reads the `Delivered` trailer that a replay adds: the original recipients of the typed mail in `blob`. */
export function firstRecipientsIn(commitMessage: string, blob: string): Recipients | undefined {
  const line = new RegExp(`^Delivered: ${blob}(.*)$`, 'm').exec(commitMessage)?.[1];
  const pairs = line?.match(/\S+/g)?.map((pair) => pair.split('=')) ?? [];
  if (line === undefined || !pairs.every(([reader, label]) => is.reader(reader) && is.label(label))) return undefined;
  return { recipients: pairs.map(([reader = '']) => reader), to: pairs.map(([, label = '']) => label) };
}

export function withFirstRecipients(commitMessage: string, blob: string, { recipients, to }: Recipients): string {
  if (firstRecipientsIn(commitMessage, blob)) return commitMessage;
  const pairs = recipients.map((reader, at) => ` ${reader}=${to[at]}`);
  return `${commitMessage.trimEnd()}\n\nDelivered: ${blob}${pairs.join('')}\n`;
}

function seatTitle(signed: Signed<SeatRecord>, roster: Roster): string {
  const { type, role, retired, doing, sameAs = [], lifetime } = signed.record;
  const before = roster.seats.get(seatOf(signed));
  const named = sameAs.find((other) => !before?.sameAs.includes(other));
  if (retired) return 'retired';
  if (named) return `is also ${showSeat(roster, named)}`;
  if (!before || before.role !== role)
    return `joined as ${{ agent: role ?? 'an agent', owner: 'an owner', service: 'a service' }[type]}`;
  if (doing && doing !== before.doing) return `is at: ${inert(doing)}`;
  return lifetime && lifetime === before.lifetime ? 'is still here' : 'changed its seat';
}

export function seatCommit(signed: Signed<SeatRecord>, known: Known): CommitText {
  return { title: `${signed.record.from} ${seatTitle(signed, known.roster())}` };
}
