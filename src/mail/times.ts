import { MailboxError } from './errors.ts';
import { oneLine } from './text.ts';

const UNIT_SECONDS = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };
const AGE = /^(\d+(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?(?: ago)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:\d\d)?))?$/;

/** An age, or an ISO date in local time unless it names a zone. `01/02/2027` is two different days, so it is refused. */
export function parseTime(typed: string, now: number): number {
  const text = typed.trim().toLowerCase();
  const [, amount, unit] = AGE.exec(text) ?? [];
  if (unit) return now - Number(amount) * UNIT_SECONDS[unit[0] as keyof typeof UNIT_SECONDS] * 1000;
  if (text === 'today' || text === 'yesterday')
    return new Date(now - (text === 'today' ? 0 : UNIT_SECONDS.d * 1000)).setHours(0, 0, 0, 0);
  const [, day, clock = '00:00'] = DATE.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock.toUpperCase()}`) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new MailboxError(
    'usage',
    `${JSON.stringify(oneLine(typed, 40))} is not a time. Use a date such as 2027-01-31 or 2027-01-31T14:00, or an age such as 2h or 3d.`,
  );
}

/** `3h ago`, for people. */
export function relativeTime(iso: string, now: number): string {
  const seconds = (now - Date.parse(iso)) / 1000;
  if (seconds < -60 || seconds > 8 * UNIT_SECONDS.w) return iso.slice(0, 10);
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, length]) => seconds >= length) ?? [];
  return size && unit !== 's' ? `${Math.floor(seconds / size)}${unit} ago` : 'just now';
}
