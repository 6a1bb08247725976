import { midnight } from '../days.ts';
import type { Route } from '../route.ts';

/** Whole days in the browser's time zone. */
export interface Span {
  days: number;
  first: string;
  last: string;
  since: number;
  until: number;
}

/** The local date as YYYY-MM-DD, which is the Swedish locale's format. */
export const dayOf = (date: Date): string => date.toLocaleDateString('sv');

/** The route's `day` (today by default), or the week that ends on it. */
export function spanOf({ day, span }: Route): Span {
  const last = day && midnight(day).toJSON() ? day : dayOf(new Date());
  const days = span === 'day' ? 1 : 7;
  const start = midnight(last, 1 - days);
  return { days, first: dayOf(start), last, since: start.getTime(), until: midnight(last, 1).getTime() };
}

/** How far through the span a time is, from 0 to 1. The default is now. */
export function placeIn({ since, until }: Span, time: string | number = Date.now()): number {
  return Math.min(Math.max((new Date(time).getTime() - since) / (until - since), 0), 1);
}

const WEEKDAY = new Intl.DateTimeFormat(undefined, { weekday: 'short' });

/** The axis marks: each day of a week, or every third hour of a day. */
export function marksOf(span: Span): { place: number; label: string; day?: string }[] {
  return Array.from({ length: span.days === 1 ? 8 : span.days }, (_, at) => {
    if (span.days === 1) return { place: placeIn(span, midnight(span.first).setHours(at * 3)), label: `${at * 3}:00` };
    const date = midnight(span.first, at);
    return {
      place: placeIn(span, date.getTime()),
      label: `${WEEKDAY.format(date)} ${date.getDate()}`,
      day: dayOf(date),
    };
  });
}
