// Shared by `send` and `reply`: validating a message, building its record and writing it.

import { MailboxError } from '../../mail/errors.ts';
import { choice, hint, list, required, text, toggle } from '../../mail/fields.ts';
import type { Field, Input } from '../../mail/input.ts';
import { attachmentTooLarge, bodyTooLarge, LIMITS, tooLarge } from '../../mail/limits.ts';
import { type MessageRecord, REPLY_POLICIES, SALIENCES } from '../../mail/records.ts';
import { labelOf } from '../../mail/roster.ts';
import { refuseSecrets } from '../../mail/secrets.ts';
import { sha256 } from '../../mail/signatures.ts';
import { oneLine } from '../../mail/text.ts';
import { nextDate, type Write } from '../../store/branch/append.ts';
import { findByKey, getMessage, readBody, type StoredMessage } from '../../store/index/read-messages.ts';
import type { Store } from '../../store/store.ts';
import { repositoryName } from '../../sync/code-repository.ts';
import { codePosition } from '../../system/repository.ts';
import type { Caller } from '../call/caller.ts';
import { READER, REQUIRE_SYNC } from '../call/operation.ts';

export interface AttachedFile {
  name: string;
  content: Uint8Array;
}

const attachedFile: Field<AttachedFile> = {
  help: 'Attach a file',
  placeholder: 'file',
  flag: 'attach',
  schema: { type: 'object' },
  parse(given, refuse) {
    const { name, content } = Object(given);
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    return typeof name === 'string' && ArrayBuffer.isView(bytes)
      ? { name, content: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) }
      : refuse('files, each with a name and content');
  },
};

export const CONTENT = {
  body: required(text('text', 'The message, in Markdown, or - to read it from stdin')),
  subject: hint('text', "The default is the body's first line, or for a reply the original's subject"),
  summary: hint('text', 'One line for the notice that wakes the recipient'),
  reply: choice(REPLY_POLICIES, 'Whether an answer is wanted. The default is optional'),
  salience: choice(SALIENCES, 'High is marked in listings, and rings a busy agent'),
  measured: hint('text', 'Which of its statements you checked yourself'),
  attachments: list(attachedFile),
  key: text('text', 'Repeating a send with the same key makes one message'),
  nudge: { ...toggle('Do not wake or start any agent'), flag: 'no-nudge' },
  allowSecret: toggle('Send it although something in it looks like a secret'),
  ...REQUIRE_SYNC,
  ...READER,
};

/** The fields of CONTENT that the page offers. */
export const PAGE_CONTENT = ['body', 'reply', 'salience', 'attachments', 'key', 'allowSecret'];

export type Content = Input<typeof CONTENT>;

/** Wraps the bytes without copying them, as `Buffer.from(bytes)` would. */
const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

function checkText(name: string, text: string): void {
  if (!text.trim())
    throw new MailboxError(
      'usage',
      `The ${name} is empty. Say something in it${name === 'body' ? '' : ', or leave it out'}.`,
    );
  if (!text.isWellFormed())
    throw new MailboxError(
      'usage',
      `The ${name} has half of a surrogate pair, so it is not valid Unicode. Send it as an attachment.`,
    );
}

function checkHeaderText(name: string, text: string): void {
  checkText(name, text);
  if (text.length > LIMITS.headerCharacters)
    throw tooLarge(`The length of the ${name}`, LIMITS.headerCharacters, 'Shorten it.');
}

/**
 * Checks the length of a short text that is committed outside a message, such as a reason, and scans it for secrets.
 */
export async function checkHeader(name: string, text: string | undefined): Promise<void> {
  if (text === undefined) return;
  checkHeaderText(name, text);
  await refuseSecrets(`the ${name}`, text);
}

export async function checkContent(content: Content & { thread?: string }): Promise<void> {
  const { body, subject, summary, measured, key, thread, attachments = [] } = content;
  checkText('body', body);
  if (Buffer.byteLength(body) > LIMITS.bodyBytes) throw bodyTooLarge();
  const headers = Object.entries({ subject, summary, 'measured note': measured, key, thread }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  for (const [name, text] of [...headers, ...attachments.map(({ name }) => ['name of an attachment', name] as const)])
    checkHeaderText(name, text);
  if (attachments.length > LIMITS.attachments)
    throw tooLarge('The number of attachments', LIMITS.attachments, 'Send an archive of them.');
  for (const [at, { name, content: bytes }] of attachments.entries()) {
    if (bytes.length > LIMITS.attachmentBytes) throw attachmentTooLarge(name);
    if (attachments.findIndex((other) => other.name === name) < at)
      throw new MailboxError('usage', `Two attachments are called ${oneLine(name)}. Rename one.`);
  }
  if (content.allowSecret) return;
  for (const [name, text] of [['body', body], ...headers] as const) await refuseSecrets(`the ${name}`, text);
  for (const { name, content: bytes } of attachments)
    await refuseSecrets(`the attachment ${oneLine(name)}`, asBuffer(bytes).toString('latin1'));
}

type Routing = Pick<
  MessageRecord,
  | 'to'
  | 'recipients'
  | 'subject'
  | 'thread'
  | 'replyTo'
  | 'resolution'
  | 'addressed'
  | 'repository'
  | 'codeBranch'
  | 'codeCommit'
  | 'task'
  | 'here'
  | 'hold'
  | 'cancels'
>;

export function whereWritten(store: Store): Pick<MessageRecord, 'repository' | 'codeBranch' | 'codeCommit'> {
  return { repository: repositoryName(store), ...codePosition(store.repository, store.env) };
}

const unless = <T>(value: T, usual: T): T | undefined => (value === usual ? undefined : value);

/** GitHub and other forges show the fields in this order, so the ones that people read come first. */
export function draftMessage(
  { seat, track, by }: Caller,
  content: Content,
  { to, subject, recipients, ...routing }: Routing,
): MessageRecord {
  return {
    kind: 'message',
    from: labelOf(seat),
    to,
    subject,
    date: nextDate(),
    summary: unless(content.summary, subject),
    reply: unless(content.reply, 'optional'),
    salience: unless(content.salience, 'normal'),
    measured: content.measured,
    nudge: unless(content.nudge, true),
    track,
    by,
    key: content.key,
    ...routing,
    attachments: content.attachments?.length
      ? content.attachments.map(({ name, content: bytes }) => ({ name, size: bytes.length, sha256: sha256(bytes) }))
      : undefined,
    recipients,
    body: content.body,
  };
}

const COMPARED_FIELDS = [
  'subject',
  'summary',
  'reply',
  'salience',
  'measured',
  'replyTo',
  'resolution',
  'attachments',
  'here',
] as const;

function saysTheSame(store: Store, earlier: StoredMessage, record: MessageRecord): boolean {
  const same = (field: keyof MessageRecord & keyof StoredMessage): boolean =>
    JSON.stringify(earlier[field]) === JSON.stringify(record[field]);
  const sameThread = earlier.thread === (record.thread ?? earlier.id);
  return (
    COMPARED_FIELDS.every(same) &&
    sameThread &&
    Boolean(earlier.task) === Boolean(record.task) &&
    (same('addressed') || same('recipients')) &&
    readBody(store.index, earlier) === record.body
  );
}

/** Finds the message that an earlier send with this key created. Throws if its content differs, or it was retracted. */
export function findRepeat(store: Store, caller: Caller, record: MessageRecord): StoredMessage | undefined {
  const earlier = record.key === undefined ? [] : findByKey(store.index, caller.seat.id, record.key);
  const repeat = earlier.find((message) => saysTheSame(store, message, record));
  if (repeat?.retracted === false || !earlier[0]) return repeat;
  const cause = repeat ? 'which was retracted' : 'which says something else';
  throw new MailboxError(
    'key_reused',
    `That key belongs to message ${(repeat ?? earlier[0]).id}, ${cause}. Use a new key for a new message.`,
  );
}

export function writeMessage(store: Store, write: Write, record: MessageRecord, content?: Content): StoredMessage {
  const attachments = content?.attachments?.map(({ name, content: bytes }) => ({ name, content: asBuffer(bytes) }));
  return getMessage(store.index, write(record, attachments).id) as StoredMessage;
}
