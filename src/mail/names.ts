import { MailboxError } from './errors.ts';

/** The owner that every machine has. */
export const ADMIN = 'admin';
/** The service that a machine gets when it joins through `MAILBOX_KEY`. */
export const CI_SERVICE = 'ci';

export const NAME_PATTERN = '[a-z0-9][a-z0-9._-]{0,63}';
const NAME = new RegExp(`^${NAME_PATTERN}$`);

/** `<key fingerprint>/<identity>`. Records and the index use this, since machine names can change or collide. */
export type SeatId = string;

/** A seat, or one track of it as `<seat id>#<track>`. Read state belongs to a reader. */
export type Reader = string;

export function isName(text: string): boolean {
  return NAME.test(text);
}

/** Normalises a machine name, identity, role or track. Throws if it is invalid. */
export function parseName(what: string, typed: string): string {
  const name = typed.trim().toLowerCase();
  if (isName(name)) return name;
  throw new MailboxError(
    'usage',
    `${JSON.stringify(typed)} cannot be ${what}. Use up to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit.`,
  );
}

export function readerOf(seat: SeatId, track?: string): Reader {
  return track ? `${seat}#${track}` : seat;
}

export function splitReader(reader: Reader): { seat: SeatId; track: string } {
  const [seat = '', track = ''] = reader.split('#');
  return { seat, track };
}

/** The part before the slash: a seat id's fingerprint, or a label's machine name. */
export function machineOf(seat: string): string {
  return seat.slice(0, seat.indexOf('/'));
}

export function identityOf(seat: string): string {
  return splitReader(seat.slice(seat.indexOf('/') + 1)).seat;
}
