// The text that a model sees for each result. It costs tokens, so default values are omitted.

import { someNames } from '../../mail/some-names.ts';
import { count, oneLine } from '../../mail/text.ts';
import { relativeTime } from '../../mail/times.ts';
import type { Found } from '../../operations/reading/history.ts';
import type { Listing } from '../../operations/reading/inbox.ts';
import type { MessageSummary } from '../../operations/reading/message-view.ts';
import type { RecipientState } from '../../operations/reading/recipient-state.ts';
import type { Shown } from '../../operations/reading/show.ts';
import type { Registered } from '../../operations/roster/register.ts';
import type { SeatView } from '../../operations/roster/seats.ts';
import type { Sent } from '../../operations/sending/after-send.ts';
import type { Board, BoardSeat } from '../../operations/teamwork/board.ts';
import { isLabel, toToon } from '../../output/data.ts';
import { envelope, type Layout } from '../../output/envelope.ts';
import { mayBeStale } from '../../output/teamwork.ts';

const MAX_NAMES = 3;
const MAX_RECIPIENT_ROWS = 50;
const LONGEST_SUBJECT = 200;
const SILENT_AFTER_MS = 24 * 60 * 60_000;

type Part = string | number | false | null | undefined;

const joined = (separator: string, ...parts: Part[]): string => parts.filter(Boolean).join(separator);
const lines = (...parts: Part[]): string => parts.flatMap((part) => (part ? oneLine(String(part)) : [])).join('\n');
const ago = (iso: string): string => relativeTime(iso, Date.now());
const notShown = (amount: number): Part => amount > 0 && `${amount} more not shown. Raise \`limit\` to see them.`;

export function registeredText({ seat, role, track, unread, owed, openTasks }: Registered): string {
  const seated = joined(', ', `You are ${seat}`, role && `role ${role}`, track && `track ${track}`);
  const next = openTasks ? `\`take\` gives one of ${count(openTasks, 'open task')}` : '`board` shows who is doing what';
  return `${seated}. ${unread} unread, ${count(owed, 'answer')} owed. ${next}.`;
}

/** Roles and tracks are printed as addresses, such as `role:worker`. */
function seatLine(view: SeatView, isCaller: boolean): string {
  const { seat, type, role, tracks, goneBy, lastActive, paneState, state, repository, sameAs = [] } = view;
  const isSilent = type === 'agent' && !paneState && Date.now() - Date.parse(lastActive ?? '') > SILENT_AFTER_MS;
  return joined(
    ' ',
    seat,
    isCaller && '(you)',
    type !== 'agent' && type,
    role && `role:${role}`,
    ...tracks.map((track) => `track:${track}`),
    repository && `in ${repository}`,
    sameAs.length > 0 && `also ${someNames(sameAs)}`,
    goneBy ? 'gone' : (paneState ?? (state !== 'unknown' && state)),
    isSilent && `last active ${ago(lastActive ?? '')}`,
  );
}

export function seatsText({ seats, total, you }: { seats: SeatView[]; total: number; you?: string }): string {
  return lines(...seats.map((seat) => seatLine(seat, seat.seat === you)), notShown(total - seats.length));
}

/** Mail that only waits for the courier's push, or for a busy agent, counts as sent. A failure adds a warning. */
export function sentText({ id, to, sync, problem, wake, task, repeated }: Sent): string {
  const verb = sync === 'refused' ? 'Kept' : problem ? 'Queued' : repeated ? 'Already sent' : 'Sent';
  const unrung = wake.filter(({ state }) => state === 'muted' || state === 'unclear').slice(0, MAX_NAMES);
  return lines(
    joined(
      ' ',
      `${verb} ${id} ${problem ? 'for' : 'to'} ${someNames(to, MAX_NAMES)}.`,
      sync === 'refused' && 'The remote refused it.',
      task && `The task is ${task}.`,
    ),
    ...unrung.map(({ seat, state, reason }) => `${seat} may not have been told: ${reason ?? state}`),
  );
}

/** The subject comes last, so that a sender cannot use it to fake the other fields. */
function messageLine(message: Omit<MessageSummary, 'to'>, parties: string, isUnread = false): string {
  const { id, date, thread, repository, salience, verified, task, owed, subject } = message;
  const facts = joined(
    ', ',
    `${id} ${parties}`,
    repository && `in ${repository}`,
    ago(date),
    isUnread && 'unread',
    !verified && 'unverified',
    salience === 'high' && 'high',
    task ? `${task} task` : owed && 'needs reply',
    isLabel(thread) && `thread ${JSON.stringify(oneLine(thread, LONGEST_SUBJECT))}`,
  );
  return `${facts}: ${oneLine(subject, LONGEST_SUBJECT)}`;
}

export function listingText({ messages, total, unread }: Listing): string {
  const rows = messages.map((row) =>
    messageLine(row, row.owedBy ? `owed by ${someNames(row.owedBy) || 'its pool'}` : `from ${row.from}`, !row.read),
  );
  return lines(...rows, joined(' ', `${count(total, 'message')}, ${unread} unread.`, notShown(total - rows.length)));
}

export function foundText({ messages, total, more }: Found): string {
  const rows = messages.map((row) =>
    joined(
      ' | ',
      messageLine(row, `from ${row.from} to ${someNames(row.to, MAX_NAMES)}`),
      !row.subject.includes(row.excerpt) && row.excerpt,
    ),
  );
  const tally = `${more ? 'At least ' : ''}${count(total, 'message')}.`;
  return lines(...rows, joined(' ', tally, notShown(total - rows.length)));
}

function recipientLine({ seat, track, seen, acked, by, answered, resolution, reason }: RecipientState): string {
  const read = acked ? joined(' by ', `read ${ago(acked)}`, by) : seen ? `unread, seen ${ago(seen)}` : 'unread';
  const answer = resolution && joined(' ', answered && `answered ${ago(answered)} as`, resolution);
  return `${joined('#', seat, track)}: ${joined(', ', read, answer, reason && JSON.stringify(reason))}`;
}

export function shownText(shown: Shown, layout: Layout): string {
  const { recipients, saved = [] } = shown;
  const hidden = recipients.length - MAX_RECIPIENT_ROWS;
  return joined(
    '\n',
    envelope(shown, layout),
    lines(...recipients.slice(0, MAX_RECIPIENT_ROWS).map(recipientLine), hidden > 0 && `And ${hidden} more.`),
    lines(...saved.map((path) => `Saved ${path}`)),
  );
}

function boardSeat(row: BoardSeat): object {
  const { seat, state, since, repository, branch, doing, type } = row;
  return {
    seat,
    state: type === 'agent' ? state : type,
    since: since && ago(since),
    lastNews: mayBeStale(row) ? ago(row.heardAt ?? '') : null,
    repository,
    branch,
    doing: doing && oneLine(doing, LONGEST_SUBJECT),
  };
}

export function boardText({ total, seats, tasks, reservations, owed }: Board): string {
  const sections = { seats: seats.map(boardSeat), tasks, reservations, owed };
  const shorten = ({ date, subject, ...row }: { date?: string; subject?: string }): object => ({
    ...row,
    sent: date && ago(date),
    subject: subject && oneLine(subject, LONGEST_SUBJECT),
  });
  const shown = Object.entries(sections).map(([name, rows]) => [name, rows.map((row: object) => shorten(row))]);
  const hidden = Object.values(total).reduce((sum, amount) => sum + amount) - Object.values(sections).flat().length;
  return joined('\n', toToon(Object.fromEntries(shown)), notShown(hidden));
}
