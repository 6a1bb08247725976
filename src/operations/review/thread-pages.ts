// An exported page turns its own pages, draws its own lanes and finds its own ids, so this file imports no code.
import type { ThreadMessage } from './threads.ts';

export const MESSAGES_ON_A_PAGE = 25;
/** How far a page grows when mail comes while it is being read. */
const MOST_ON_A_PAGE = 4 * MESSAGES_ON_A_PAGE;
const LEAD_IN = 3;

export interface PagePlace {
  start?: number;
  /** It was the last page when it was opened. It keeps its start, and takes in what has come since. */
  grows?: boolean;
}

/** A page of a thread starts as asked, or a little before a wanted position, or so that it is the last. */
export function pageOf(
  total: number,
  { start, grows }: PagePlace,
  position?: number,
): { start: number; length: number } {
  const wanted = start ?? (position === undefined ? total : position - LEAD_IN);
  return {
    start: Math.max(0, Math.min(wanted, total - MESSAGES_ON_A_PAGE)),
    length: grows ? MOST_ON_A_PAGE : MESSAGES_ON_A_PAGE,
  };
}

/** The seats of a thread, as they first appear in it. Of a task's pool, only those who took part. */
export function lanesOf(messages: Pick<ThreadMessage, 'from' | 'to' | 'steps'>[]): string[] {
  const seats = messages.flatMap(({ from, to, steps }) => [from, ...(steps?.map(({ seat }) => seat) ?? to)]);
  return [...new Set(seats.map(withoutTrack))];
}

export function withoutTrack(reader: string): string {
  return reader.replace(/#[\w.-]+$/, '');
}

/** What was typed into the search, if it could be the start of a message's id. */
export function idStartIn(words: string): string | undefined {
  return /^[0-9a-v]{4,16}$/.exec(words.trim().toLowerCase())?.[0];
}
