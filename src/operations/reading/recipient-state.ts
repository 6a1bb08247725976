import { type Reader, splitReader } from '../../mail/names.ts';
import type { Resolution } from '../../mail/records.ts';
import { hasEnded, isActive, showSeat } from '../../mail/roster.ts';
import { readersOwing } from '../../store/index/list-pending.ts';
import { cancellationOf } from '../../store/index/read-holds.ts';
import { answersBy, firstMark, type StoredMessage } from '../../store/index/read-messages.ts';
import { hasExpired, latestRosterRecord, readRoster } from '../../store/index/read-roster.ts';
import { seenAt } from '../../store/local/seen.ts';
import type { Store } from '../../store/store.ts';
import { isLateAnswer } from '../teamwork/task-view.ts';

export interface RecipientState {
  seat: string;
  track: string | null;
  seen: string | null;
  acked: string | null;
  /** The seat that acked on an owner's behalf. */
  by: string | null;
  answered: string | null;
  resolution: Resolution | 'cancelled' | null;
  /** Why no answer will come, or why it was refused. */
  reason: string | null;
}

/** The recipient's name, as it was when the message was sent. */
export function recipientName(store: Store, message: StoredMessage, recipient: Reader): string {
  return showSeat(
    readRoster(store.index),
    splitReader(recipient).seat,
    message.to[message.recipients.indexOf(recipient)],
  );
}

/** A seat with no roster record has not left: the remote may have lost that record. */
function whySeatLeft(store: Store, recipient: Reader): string | undefined {
  const { seat: id, track } = splitReader(recipient);
  const seat = readRoster(store.index).seats.get(id);
  if (seat) {
    const { revoked } = seat.machine;
    if (!isActive(seat)) return revoked ? "its machine's key is revoked" : 'its machine is marked as gone';
    if (!track || seat.tracks.includes(track)) return undefined;
  }
  if (!seat && hasExpired(store.index, id)) return 'the seat expired';
  const last = latestRosterRecord(store.index, seat ? recipient : id);
  return last && hasEnded(last.record) ? (seat ? 'the track was released' : 'the seat retired') : undefined;
}

/** Why the recipient can no longer answer, or undefined if it can. A person has left only when all their seats have. */
export function whyItLeft(store: Store, recipient: Reader): string | undefined {
  const reason = whySeatLeft(store, recipient);
  const person = reason ? readRoster(store.index).people.get(recipient) : undefined;
  return person?.some((seat) => !whySeatLeft(store, seat)) ? undefined : reason;
}

export function canStillAnswer(store: Store, recipient: Reader): boolean {
  return whyItLeft(store, recipient) === undefined;
}

/** Whether an answer to a message is still owed, by anyone who can give it. */
export function isOwed(store: Store, message: StoredMessage): boolean {
  return readersOwing(store.index, message).some((reader) => canStillAnswer(store, reader));
}

/** The recipient's last `done` or `refused` answer, or else its last partial one. */
function decisiveAnswer(store: Store, message: StoredMessage, recipient: Reader): StoredMessage | undefined {
  const answers = answersBy(store.index, message.id, recipient).filter((answer) => !isLateAnswer(store, answer));
  return answers.findLast(({ resolution }) => resolution !== 'partial') ?? answers.at(-1);
}

export function recipientState(store: Store, message: StoredMessage, recipient: Reader): RecipientState {
  const ack = firstMark(store.index, message.id, recipient, 'acked');
  const answer = decisiveAnswer(store, message, recipient);
  const isOpen = message.reply === 'required' && (answer?.resolution ?? 'partial') === 'partial';
  const isCancelled = isOpen && cancellationOf(store.index, message) !== undefined;
  const reason = isCancelled ? 'its sender cancelled it' : isOpen ? whyItLeft(store, recipient) : undefined;
  return {
    seat: recipientName(store, message, recipient),
    track: splitReader(recipient).track || null,
    seen: seenAt(store, message.id, recipient) ?? null,
    acked: ack?.at ?? null,
    by: ack?.by || null,
    answered: answer?.date ?? null,
    resolution: isCancelled ? 'cancelled' : reason ? 'refused' : (answer?.resolution ?? null),
    reason: reason ?? (answer?.resolution === 'refused' ? (answer.summary ?? answer.subject) : null),
  };
}

/** Whether the recipient has yet to give a final answer. */
export function isStillOpen({ resolution }: RecipientState): boolean {
  return (resolution ?? 'partial') === 'partial';
}
