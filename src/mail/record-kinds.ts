// Everything that differs from one kind of record to the next. A new kind is a type in records.ts and a row here.

import {
  type CommitText,
  holdCommit,
  type Known,
  messageCommit,
  receiptCommit,
  releaseCommit,
  seatCommit,
} from './commit-text.ts';
import * as is from './field-checks.ts';
import type { Ending, Hold } from './holds.ts';
import { isThing, taskIdOf } from './holds.ts';
import type { Folder } from './layout.ts';
import { LIMITS } from './limits.ts';
import { type Message, signedMessage } from './message.ts';
import { identityOf, machineOf, readerOf } from './names.ts';
import {
  type Attachment,
  type MailRecord,
  REPLY_POLICIES,
  RESOLUTIONS,
  type RosterRecord,
  SALIENCES,
  SEAT_STATES,
  SEAT_TYPES,
  type Signed,
  type StateRecord,
  seatOf,
} from './records.ts';
import { showMachine } from './roster.ts';

/** A change that a seat made to a message's read state, or its retraction. */
export interface Mark {
  id: string;
  kind: 'seen' | 'acked' | 'deleted' | 'retracted';
  at: string;
  track?: string;
  by?: string;
}

/** What a record adds to the index. */
export interface Meaning {
  message?: Message;
  marks?: Mark[];
  roster?: Signed<RosterRecord>;
  state?: Signed<StateRecord>;
  holds?: Hold[];
  endings?: Ending[];
  /** Written by the clone and not by the agent, so it does not count as activity of the seat. */
  automatic?: boolean;
}

interface Kind<R extends MailRecord> {
  folder: Exclude<Folder, 'attachments'>;
  /** A validator for each field except the common ones. */
  shape: Record<Exclude<keyof R, 'kind' | 'from' | 'date'>, is.Check>;
  /** The commit message. `known` is the mailbox before this record. */
  commit(signed: Signed<R>, known: Known): CommitText;
  means(signed: Signed<R>): Meaning;
}

const onTheRoster = { folder: 'roster', means: (roster: Signed<RosterRecord>): Meaning => ({ roster }) } as const;

const KINDS: { [R in MailRecord as R['kind']]: Kind<R> } = {
  message: {
    folder: 'messages',
    shape: {
      to: is.listOf(is.text, LIMITS.recipients),
      recipients: is.listOf(is.reader, LIMITS.recipients),
      subject: is.text,
      summary: is.optional(is.text),
      track: is.optional(is.name),
      by: is.optional(is.name),
      thread: is.optional(is.text),
      replyTo: is.optional(is.id),
      reply: is.optional(is.oneOf(REPLY_POLICIES)),
      resolution: is.optional(is.oneOf(RESOLUTIONS)),
      salience: is.optional(is.oneOf(SALIENCES)),
      measured: is.optional(is.text),
      nudge: is.flag,
      key: is.optional(is.text),
      addressed: is.optional(is.listOf(is.text, LIMITS.recipients)),
      task: is.optional(is.listOf(is.poolEntry, 2 * LIMITS.recipients)),
      here: is.optional(is.name),
      hold: is.optional(is.holdId),
      cancels: is.flag,
      notice: is.flag,
      repository: is.optional(is.text),
      codeBranch: is.optional(is.text),
      codeCommit: is.optional(is.matches(/^[0-9a-f]{40,64}$/)),
      attachments: is.optional(is.listOf(is.attachment, LIMITS.attachments)),
      body: (value) => Buffer.byteLength(String(value)) <= LIMITS.bodyBytes,
    },
    commit: messageCommit,
    means(signed) {
      const { cancels, replyTo, notice } = signed.record;
      return {
        message: signedMessage(signed),
        endings: cancels && replyTo ? [{ target: replyTo, how: 'cancelled' }] : [],
        automatic: notice,
      };
    },
  },
  receipt: {
    folder: 'receipts',
    shape: {
      track: is.optional(is.name),
      by: is.optional(is.name),
      acked: is.ids,
      deleted: is.ids,
      seen: is.optional(is.datesById),
    },
    commit: receiptCommit,
    means: ({ record: { track, by, date, acked = [], deleted = [], seen = {} } }) => ({
      marks: [
        ...acked.map((id): Mark => ({ id, kind: 'acked', at: date, track, by })),
        ...deleted.map((id): Mark => ({ id, kind: 'deleted', at: date, track, by })),
        ...Object.entries(seen).map(([id, at]): Mark => ({ id, kind: 'seen', at, track, by })),
      ],
    }),
  },
  retraction: {
    folder: 'receipts',
    shape: { message: is.id },
    commit: ({ record: { from, message } }, known) => ({
      title: `${identityOf(from)} retracted ${message}`,
      about: [known.message(message)],
    }),
    means: ({ record }) => ({ marks: [{ id: record.message, kind: 'retracted', at: record.date }] }),
  },
  hold: {
    folder: 'receipts',
    shape: {
      track: is.optional(is.name),
      things: is.listOf(isThing, LIMITS.thingsHeld),
      follows: is.listOf(is.holdId, LIMITS.holdsEnded),
      until: is.optional(is.date),
      reason: is.optional(is.text),
      during: is.optional(is.holdId),
      repository: is.optional(is.text),
    },
    commit: holdCommit,
    means(signed) {
      const { things, track, date, until, follows, reason, during, repository = '' } = signed.record;
      const holder = readerOf(seatOf(signed), track);
      return {
        holds: things.map((thing, at) => ({
          ...{ id: `${signed.hash}.${at}`, thing, holder, date, repository, reason, during },
          until: taskIdOf(thing) ? undefined : Date.parse(until ?? date),
        })),
        endings: follows.map((target) => ({ target, how: 'succeeded' })),
        // Taking a task also acks it.
        marks: things.flatMap((thing) => taskIdOf(thing) ?? []).map((id) => ({ id, kind: 'acked', at: date, track })),
      };
    },
  },
  release: {
    folder: 'receipts',
    shape: { holds: is.listOf(is.holdId, LIMITS.holdsEnded), reason: is.optional(is.text) },
    commit: releaseCommit,
    means: ({ record: { holds, reason } }) => ({
      endings: holds.map((target) => ({ target, how: 'released', reason })),
    }),
  },
  machine: {
    ...onTheRoster,
    shape: { counter: is.whole, disputes: is.ids },
    commit({ record, signer }, known) {
      const [name, earlier] = [machineOf(record.from), known.roster().machines.get(signer)?.name];
      if (!earlier) return { title: `${name} joined the mailbox` };
      return { title: earlier === name ? `${name} is back` : `${earlier} is now ${name}` };
    },
  },
  seat: {
    ...onTheRoster,
    shape: {
      counter: is.whole,
      type: is.oneOf(SEAT_TYPES),
      role: is.optional(is.name),
      ephemeral: is.flag,
      retired: is.flag,
      lifetime: is.optional(is.whole),
      doing: is.optional(is.text),
      sameAs: is.optional(is.listOf(is.seat, LIMITS.machinesOfAPerson)),
      repository: is.optional(is.text),
      codeBranch: is.optional(is.text),
    },
    commit: seatCommit,
  },
  state: {
    folder: 'roster',
    shape: {
      counter: is.whole,
      track: is.optional(is.name),
      state: is.oneOf(SEAT_STATES),
      since: is.date,
      clone: is.name,
      codeBranch: is.optional(is.text),
    },
    commit: ({ record: { from, track, state } }) => ({
      title: `${identityOf(from)}${track ? ` on ${track}` : ''} ${state === 'ended' ? 'has' : 'is'} ${state}`,
    }),
    means: (state) => ({ state, automatic: true }),
  },
  track: {
    ...onTheRoster,
    shape: { counter: is.whole, track: is.name, released: is.flag },
    commit: ({ record: { from, track, released } }) => ({
      title: `${identityOf(from)} ${released ? 'released' : 'took up'} the track ${track}`,
    }),
  },
  gone: {
    ...onTheRoster,
    shape: { machine: is.matches(/^[0-9a-f]{24}$/) },
    commit({ record: { from, machine } }, known) {
      const name = showMachine(known.roster(), machine, known.roster().machines.get(machine)?.name ?? 'unknown');
      return { title: `${from} marked ${name} as gone` };
    },
  },
  revocation: {
    ...onTheRoster,
    shape: { trusted: is.listOf(is.id) },
    commit: ({ record }) => ({ title: `${machineOf(record.from)} revoked its key` }),
  },
};

export function kindOf({ kind }: MailRecord): Omit<Kind<MailRecord>, 'shape'> {
  return KINDS[kind];
}

/** Thrown for a file on the branch that is not a valid record. The message gives the cause. */
export class BadFile extends Error {}

/** Validates fields into a record, dropping unknown ones. Returns undefined for an unknown kind. */
export function shapeRecord(fields: Map<string, unknown>): MailRecord | undefined {
  const kind = fields.get('kind');
  if (typeof kind !== 'string') throw new BadFile('it has no `kind`');
  if (!Object.hasOwn(KINDS, kind)) return undefined;
  const record: Record<string, unknown> = { kind };
  const shape = { from: is.label, date: is.date, ...KINDS[kind as MailRecord['kind']].shape };
  for (const [field, check] of Object.entries(shape)) {
    const value = fields.get(field);
    if (!check(value)) throw new BadFile(`its \`${field}\` is missing, malformed or too long`);
    if (value !== undefined) record[field] = value;
  }
  // Drop an attachment's unknown fields, which could nest deeper than SQLite's JSON parser allows.
  record.attachments &&= (record.attachments as Attachment[]).map(({ name, size, sha256 }) => ({ name, size, sha256 }));
  return record as unknown as MailRecord;
}
