import { MailboxError } from './errors.ts';
import { isoTime, oneLine } from './text.ts';

const UNIT_SECONDS = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };
const SPAN =
  /(\d*\.?\d+) ?(?:(ms|msecs?|milliseconds?)|(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?)(?![a-z]) ?/gy;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?))?$/;

/** `500ms`, `2 hours` or `1h30m`, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const spans = [...text.matchAll(SPAN)];
  if (spans.length === 0 || spans.map(([span]) => span).join('') !== text) return undefined;
  const secondsIn = (unit = ''): number =>
    Object.entries(UNIT_SECONDS).find(([letter]) => letter === unit[0])?.[1] ?? 0;
  return spans.reduce((sum, [, amount, small, unit]) => sum + Number(amount) * (small ? 1 : secondsIn(unit) * 1000), 0);
}

/**
 * Parses an age, or an ISO date (in local time unless it has a zone). A date with no time means that day's `edge`.
 * `01/02/2027` is rejected as ambiguous.
 */
function parseTime(typed: string, now: number, edge: 'start' | 'end'): number {
  const text = typed.trim().toLowerCase();
  const age = parseDuration(text.replace(/ ago$/, ''));
  if (age !== undefined) return now - age;
  const hours = edge === 'start' ? 0 : 24;
  if (text === 'today' || text === 'yesterday')
    return new Date(now).setHours(hours - (text === 'today' ? 0 : 24), 0, 0, 0);
  const [, day = '', clock = `${hours || '00'}:00`] = DATE.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock.toUpperCase()}`);
  // Date.parse rolls February 31 over into March.
  if (day && !Number.isNaN(time) && isoTime(Date.parse(day)).startsWith(day)) return time;
  throw new MailboxError(
    'usage',
    `${JSON.stringify(oneLine(typed, 40))} is not a time. Use a date such as 2027-01-31 or 2027-01-31T14:00, or an age such as 2h or 3d.`,
  );
}

/** Parses `--since` and `--until`. An `until` with no time includes that whole day. */
export function parseSpan(typed: { since?: string; until?: string }, now: number): { since?: number; until?: number } {
  const since = typed.since === undefined ? undefined : parseTime(typed.since, now, 'start');
  const until = typed.until === undefined ? undefined : parseTime(typed.until, now, 'end');
  if (since !== undefined && until !== undefined && since > until)
    throw new MailboxError('usage', '--since is later than --until, so no mail could match. Swap them.');
  return { since, until };
}

/** `3h ago`, for people. */
export function relativeTime(iso: string, now: number): string {
  const seconds = (now - Date.parse(iso)) / 1000;
  if (seconds < -60 || seconds > 8 * UNIT_SECONDS.w) return iso.slice(0, 10);
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, length]) => seconds >= length) ?? [];
  return size && unit !== 's' ? `${Math.floor(seconds / size)}${unit} ago` : 'just now';
}
