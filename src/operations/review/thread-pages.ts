// The exported page runs these functions in the browser, so this file may import only types.
import type { ThreadMessage } from './threads.ts';

export const MESSAGES_ON_A_PAGE = 25;
/** The most that a page grows to as new mail arrives. */
const MAX_ON_A_PAGE = 4 * MESSAGES_ON_A_PAGE;
const LEAD_IN = 3;

export interface PagePlace {
  start?: number;
  /** The page was the last one when it was opened, so it keeps its start and grows with new mail. */
  grows?: boolean;
}

/** A page starts at `start`, or else just before `position`. With neither, it is the last page. */
export function pageOf(
  total: number,
  { start, grows }: PagePlace,
  position?: number,
): { start: number; length: number } {
  const wanted = start ?? (position === undefined ? total : position - LEAD_IN);
  return {
    start: Math.max(0, Math.min(wanted, total - MESSAGES_ON_A_PAGE)),
    length: grows ? MAX_ON_A_PAGE : MESSAGES_ON_A_PAGE,
  };
}

/** The seats in a thread, in order of first appearance. For a task, only the seats that acted on it. */
export function lanesOf(messages: Pick<ThreadMessage, 'from' | 'to' | 'steps'>[]): string[] {
  const seats = messages.flatMap(({ from, to, steps }) => [from, ...(steps?.map(({ seat }) => seat) ?? to)]);
  return [...new Set(seats.map(withoutTrack))];
}

export function withoutTrack(reader: string): string {
  return reader.replace(/#[\w.-]+$/, '');
}

/** Returns the search text if it could be a prefix of a message id. */
export function idStartIn(words: string): string | undefined {
  return /^[0-9a-v]{4,16}$/.exec(words.trim().toLowerCase())?.[0];
}
