import { LIMITS } from './limits.ts';
import { isName, NAME_PATTERN } from './names.ts';
import { type Attachment, type MailRecord, REPLY_POLICIES, RESOLUTIONS, SALIENCES, SEAT_TYPES } from './records.ts';

type Check = (value: unknown) => boolean;

const matches =
  (pattern: RegExp): Check =>
  (value) =>
    typeof value === 'string' && pattern.test(value);
const oneOf =
  (values: readonly unknown[]): Check =>
  (value) =>
    values.includes(value);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check, most = Number.POSITIVE_INFINITY): Check =>
  (value) =>
    Array.isArray(value) && value.length <= most && value.every(check);
const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export const isId = matches(/^[0-9a-v]{16}$/);
const text: Check = (value) => typeof value === 'string' && value.length <= LIMITS.headerCharacters;
const name: Check = (value) => typeof value === 'string' && isName(value);
const whole: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const flag = optional(oneOf([true, false]));
const isoDate = matches(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const date: Check = (value) => isoDate(value) && !Number.isNaN(Date.parse(value as string));
const ids = optional(listOf(isId));
const attachment: Check = (value) =>
  isObject(value) && text(value.name) && whole(value.size) && matches(/^[0-9a-f]{64}$/)(value.sha256);

const STATEMENT = { from: matches(new RegExp(`^${NAME_PATTERN}/${NAME_PATTERN}$`)), date };

const SHAPES: { [R in MailRecord as R['kind']]: Record<Exclude<keyof R, 'kind'>, Check> } = {
  message: {
    ...STATEMENT,
    to: listOf(text, LIMITS.recipients),
    recipients: listOf(matches(new RegExp(`^[0-9a-f]{24}/${NAME_PATTERN}(#${NAME_PATTERN})?$`)), LIMITS.recipients),
    subject: text,
    summary: optional(text),
    track: optional(name),
    by: optional(name),
    thread: optional(text),
    replyTo: optional(isId),
    reply: optional(oneOf(REPLY_POLICIES)),
    resolution: optional(oneOf(RESOLUTIONS)),
    salience: optional(oneOf(SALIENCES)),
    measured: optional(text),
    nudge: flag,
    key: optional(text),
    addressed: optional(listOf(text, LIMITS.recipients)),
    codeBranch: optional(text),
    codeCommit: optional(matches(/^[0-9a-f]{40,64}$/)),
    attachments: optional(listOf(attachment, LIMITS.attachments)),
    body: (value) => Buffer.byteLength(value as string) <= LIMITS.bodyBytes,
  },
  receipt: {
    ...STATEMENT,
    track: optional(name),
    by: optional(name),
    acked: ids,
    deleted: ids,
    seen: optional((value) => isObject(value) && Object.entries(value).every(([id, at]) => isId(id) && date(at))),
  },
  retraction: { ...STATEMENT, message: isId },
  machine: { ...STATEMENT, counter: whole, disputes: ids },
  seat: { ...STATEMENT, counter: whole, type: oneOf(SEAT_TYPES), role: optional(name), ephemeral: flag, retired: flag },
  track: { ...STATEMENT, counter: whole, track: name, released: flag },
  gone: { ...STATEMENT, machine: matches(/^[0-9a-f]{24}$/) },
  revocation: { ...STATEMENT, trusted: listOf(isId) },
};

/** Why a file on the branch is set aside. */
export class BadFile extends Error {}

/** The record that the fields make, without unknown fields. Undefined for a kind that this release does not know. */
export function shapeRecord(fields: Map<string, unknown>): MailRecord | undefined {
  const kind = fields.get('kind');
  if (typeof kind !== 'string') throw new BadFile('it has no `kind`');
  if (!Object.hasOwn(SHAPES, kind)) return undefined;
  const record: Record<string, unknown> = { kind };
  for (const [field, check] of Object.entries(SHAPES[kind as MailRecord['kind']])) {
    const value = fields.get(field);
    if (!check(value)) throw new BadFile(`its \`${field}\` is missing, malformed or too long`);
    if (value !== undefined) record[field] = value;
  }
  // What else an attachment holds may nest deeper than the index can read.
  record.attachments &&= (record.attachments as Attachment[]).map(({ name, size, sha256 }) => ({ name, size, sha256 }));
  return record as unknown as MailRecord;
}
