import type { SeatId } from './names.ts';
import { type MessageRecord, type Signed, seatOf } from './records.ts';
import { oneLine } from './text.ts';

/** A signed or typed message, without its body. */
export interface MessageHeader extends Omit<MessageRecord, 'kind' | 'body'> {
  id: string;
  /** The hash of the signed record. Typed mail has none. */
  hash?: string;
  /** Absent for an unverified message, whose `from` is only a description. */
  sender?: SeatId;
  /** The message is in more than one file, as when two clones send with the same `key`. */
  hasCopies?: boolean;
}

export interface Message extends MessageHeader {
  body: string;
}

export function signedMessage(signed: Signed<MessageRecord>): Message {
  const { kind: _, ...fields } = signed.record;
  return { ...fields, id: signed.id, hash: signed.hash, sender: seatOf(signed) };
}

/** A `from` with no slash in it, so that it cannot be mistaken for a seat. */
export function unverifiedSender(source: string): string {
  return `${oneLine(source, 120).replaceAll('/', ' ')} (unverified)`;
}
