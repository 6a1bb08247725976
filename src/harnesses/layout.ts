import type { Cell } from './rows.ts';

/** A screen cut around its composer. Text has no escapes, and no spaces at the end of a row. */
export interface Regions {
  title: string;
  /** The rows above the composer, each with its newline. */
  above: string;
  /** The rows below it, down to the last that is not blank. */
  below: string;
  /** The last of those rows, unindented, if it starts bold or dim as a row of key hints does. */
  hints: string;
}

/** Holds when each region that it names matches. */
export type Sign = Partial<Record<keyof Regions, RegExp>>;

/**
 * What a harness's screen looks like. Anyone who sends mail can put words in the transcript and the composer, so a
 * pattern must rest on a place that such words cannot reach: a column left of their indent, or an end of a region.
 */
export interface Layout {
  /** Measured on the running program, or inferred from what others recorded. */
  evidence: 'measured' | 'inferred';
  /** Starts the composer's first row. The last row that matches is taken. */
  prompt: RegExp;
  /** The column where typed text starts, on every row. */
  indent: number;
  /** What surrounds the composer, and never a past prompt or a menu's choice that has the same glyph. */
  frame: Sign;
  /** Whether the glyph's style marks a past prompt or a menu's choice. */
  inactiveGlyph?(glyph: Cell): boolean;
  /** Whether the glyph's style marks a turn in progress. */
  busyGlyph?(glyph: Cell): boolean;
  /** The row above a draft that has scrolled its glyph out of view. */
  scrolled?: RegExp;
  /** Drawn dim at the end of the first row of a draft that has scrolled. */
  scrollArrow?: string;
  /** The height at which the composer starts to scroll without saying so. */
  maxRows?: number;
  /** A placeholder that may not be dim, with its whitespace removed. */
  placeholder?: RegExp;
  /** An empty composer may show nothing at all. Elsewhere, a blank one holds whitespace. */
  blankWhenEmpty?: boolean;
  /** Shown only while nothing is typed. */
  empty?: Sign;
  /** Drawn dim at the end of the composer's first row during a turn. */
  busyHint?: string;
  working: Sign[];
  /** Dialogs that leave the composer in view. */
  blocked: Sign[];
  /** Dialogs that take the composer's place. `above` is then the whole screen. */
  dialogs: Sign[];
}
