import type { Thing } from './holds.ts';
import { identityOf, type Reader, type SeatId } from './names.ts';

export const REPLY_POLICIES = ['required', 'optional', 'none'] as const;
export const RESOLUTIONS = ['done', 'partial', 'refused'] as const;
export const SALIENCES = ['normal', 'high'] as const;
export const SEAT_TYPES = ['agent', 'owner', 'service'] as const;
export const SEAT_STATES = ['blocked', 'running', 'ended', 'unknown'] as const;

export type ReplyPolicy = (typeof REPLY_POLICIES)[number];
export type Resolution = (typeof RESOLUTIONS)[number];
export type Salience = (typeof SALIENCES)[number];
export type SeatType = (typeof SEAT_TYPES)[number];
export type SeatState = (typeof SEAT_STATES)[number];

interface RecordBase {
  /** `machine/identity`. The machine name is only a label: the signing key decides whose seat this is. */
  from: string;
  date: string;
}

export interface Attachment {
  name: string;
  size: number;
  sha256: string;
}

export interface MessageRecord extends RecordBase {
  kind: 'message';
  /** A label for each recipient, as it was at sending. */
  to: string[];
  recipients: Reader[];
  subject: string;
  summary?: string;
  track?: string;
  /** The identity that wrote this on behalf of an owner. */
  by?: string;
  thread?: string;
  replyTo?: string;
  reply?: ReplyPolicy;
  /** Makes this an answer to `replyTo`, and an ack of it. */
  resolution?: Resolution;
  salience?: Salience;
  measured?: string;
  nudge?: boolean;
  key?: string;
  /** With `key`: the addresses as typed. A repeated send is compared with these, since a group's members may change. */
  addressed?: string[];
  /** Makes it a task, and says who may take it: readers, `role:<role>` and `all`. */
  task?: string[];
  /** A clone id. Only seats in that clone may take the task. */
  here?: string;
  /** In an answer to a task: the id of the sender's hold on it. */
  hold?: string;
  /** Closes the request `replyTo`, if that has the same sender. */
  cancels?: boolean;
  /** An automatic notice from the clone to one of its own seats. */
  notice?: boolean;
  repository?: string;
  codeBranch?: string;
  codeCommit?: string;
  attachments?: Attachment[];
  body: string;
}

export interface ReceiptRecord extends RecordBase {
  kind: 'receipt';
  track?: string;
  by?: string;
  acked?: string[];
  deleted?: string[];
  /** When each message was first seen. */
  seen?: Record<string, string>;
}

export interface RetractionRecord extends RecordBase {
  kind: 'retraction';
  message: string;
}

/** Takes a task, or reserves paths and resources. Each entry of `things` is a separate hold. */
export interface HoldRecord extends RecordBase {
  kind: 'hold';
  track?: string;
  things: Thing[];
  /** The ids of the holds that this record replaces, and so ends. */
  follows: string[];
  until?: string;
  reason?: string;
  /** The id of a task hold. The reservation ends when that hold does. */
  during?: string;
  repository?: string;
}

export interface ReleaseRecord extends RecordBase {
  kind: 'release';
  holds: string[];
  reason?: string;
}

/** Claims the machine name in `from` for the signer. */
export interface MachineRecord extends RecordBase {
  kind: 'machine';
  counter: number;
  /** The `gone` records that this one undoes. */
  disputes?: string[];
}

export interface SeatRecord extends RecordBase {
  kind: 'seat';
  counter: number;
  type: SeatType;
  role?: string;
  ephemeral?: boolean;
  retired?: boolean;
  /** The seat expires once it has written nothing for this many milliseconds. */
  lifetime?: number;
  doing?: string;
  /** Other owners that are the same person. A link counts only if both sides list each other. */
  sameAs?: SeatId[];
  /** Where it was registered. */
  repository?: string;
  codeBranch?: string;
}

/** The state of the agent in a seat or track. It is written only when it changes. */
export interface StateRecord extends RecordBase {
  kind: 'state';
  counter: number;
  track?: string;
  state: SeatState;
  since: string;
  /** The clone that observed it. A machine may have several. */
  clone: string;
  codeBranch?: string;
}

export interface TrackRecord extends RecordBase {
  kind: 'track';
  counter: number;
  track: string;
  released?: boolean;
}

export interface GoneRecord extends RecordBase {
  kind: 'gone';
  /** The lost machine's fingerprint. */
  machine: string;
}

/** Revokes the signer's key. Dates can be forged, so it lists the hashes of the records that stay valid. */
export interface RevocationRecord extends RecordBase {
  kind: 'revocation';
  trusted: string[];
}

export type RosterRecord = MachineRecord | SeatRecord | TrackRecord | GoneRecord | RevocationRecord;
export type MailRecord =
  MessageRecord | ReceiptRecord | RetractionRecord | HoldRecord | ReleaseRecord | StateRecord | RosterRecord;

export interface Signed<R extends MailRecord = MailRecord> {
  record: R;
  /** The signer's fingerprint. */
  signer: string;
  hash: string;
  /** The hash, except for a message with a `key`. */
  id: string;
}

export function seatOf({ signer, record }: Signed): SeatId {
  return `${signer}/${identityOf(record.from)}`;
}
