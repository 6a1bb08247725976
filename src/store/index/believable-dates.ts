import { CLOCK_TOLERANCE_MS } from './meta.ts';

/**
 * Returns sort times for records, given their dates in branch order. A future date comes from a wrong clock, and would
 * sort last until then. Such a record is placed after the earlier ones and just before the next plausible one. If there
 * is no next one, it goes at `fetchedAt`.
 */
export function believableDates(dates: (string | undefined)[], latestBefore: () => number, fetchedAt = 0): number[] {
  const times = dates.map((date) => Date.parse(date ?? ''));
  const isInFuture = (time: number): boolean => time > Date.now() + CLOCK_TOLERANCE_MS;
  if (!times.some(isInFuture)) return times;

  let next = fetchedAt;
  const beforeNext = times.toReversed().map((time) => {
    if (!Number.isNaN(time)) next = isInFuture(time) ? next - 1 : time;
    return next;
  });
  let latest = latestBefore();
  return times.map((time, at) => {
    const believed = isInFuture(time) ? Math.max(beforeNext.at(-1 - at) ?? 0, latest + 1) : time;
    if (believed > latest) latest = believed;
    return believed;
  });
}
