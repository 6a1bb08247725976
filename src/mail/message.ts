import type { SeatId } from './names.ts';
import { type MessageRecord, type Signed, seatOf } from './records.ts';
import { oneLine } from './text.ts';

/** A message without its body, whether a seat signed it or a person typed it. */
export interface MessageHeader extends Omit<MessageRecord, 'kind' | 'body'> {
  id: string;
  /** Of its signed record. Typed mail has none. */
  hash?: string;
  /** Absent when the message is unverified: then `from` only describes where it came from. */
  sender?: SeatId;
  /** More than one file holds it, as when two clones repeat a send with one key. */
  hasCopies?: boolean;
}

export interface Message extends MessageHeader {
  body: string;
}

export function signedMessage(signed: Signed<MessageRecord>): Message {
  const { kind: _, ...fields } = signed.record;
  return { ...fields, id: signed.id, hash: signed.hash, sender: seatOf(signed) };
}

/** A `from` that cannot be mistaken for a seat, whatever `source` holds. */
export function unverifiedSender(source: string): string {
  return `${oneLine(source, 120).replaceAll('/', ' ')} (unverified)`;
}
