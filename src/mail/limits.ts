import { MailboxError } from './errors.ts';

const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  bodyBytes: MEGABYTE,
  attachmentBytes: 10 * MEGABYTE,
  attachments: 20,
  machinesOfAPerson: 20,
  recipients: 1000,
  /** A subject, summary, thread, key or `measured` note. */
  headerCharacters: 2000,
  /** The largest valid record is a revocation, which lists up to a million hashes. */
  recordBytes: 24 * MEGABYTE,
  idsPerReceipt: 10_000,
  /** The patterns and names of one `reserve`. */
  thingsHeld: 100,
  /** The holds that one record follows or releases. */
  holdsEnded: 1000,
} as const;

export function tooLarge(what: string, limit: number, wayOut: string): MailboxError {
  const amount = limit % MEGABYTE === 0 ? `${limit / MEGABYTE} MB` : limit.toLocaleString('en');
  return new MailboxError('too_large', `${what} is over the limit of ${amount}. ${wayOut}`);
}

export function bodyTooLarge(): MailboxError {
  return tooLarge('The body', LIMITS.bodyBytes, 'Shorten it, or send it with --attach.');
}

export function attachmentTooLarge(name: string): MailboxError {
  return tooLarge(`The attachment ${name}`, LIMITS.attachmentBytes, 'Put it somewhere else and send a link.');
}
