import type { Cell } from './rows.ts';

/** A screen split around the composer, without escapes or trailing spaces. */
export interface Regions {
  title: string;
  /** The rows above the composer, each with its newline. */
  above: string;
  /** The rows below it, down to the last that is not blank. */
  below: string;
  /** The last of those rows, trimmed, if it starts bold or dim as key hints do. */
  hints: string;
}

/** A test of the screen. It passes when every region that it names matches. */
export type Sign = Partial<Record<keyof Regions, RegExp>>;

/**
 * How to recognise a harness's screen. A sender can get any text into the transcript and the composer. So each pattern
 * must be anchored where that text cannot appear: left of its indent, or at the end of a region.
 */
export interface Layout {
  /** `measured` on the running program, or `inferred` from other people's captures. */
  evidence: 'measured' | 'inferred';
  /** Matches the composer's first row. The last matching row on the screen is used. */
  prompt: RegExp;
  /** The column where typed text starts, on every row. */
  indent: number;
  /** Matches around the composer, but not around a past prompt or a menu item with the same glyph. */
  frame: Sign;
  /** Whether the glyph's style marks a past prompt or a menu item. */
  inactiveGlyph?(glyph: Cell): boolean;
  /** Whether the glyph's style marks a turn in progress. */
  busyGlyph?(glyph: Cell): boolean;
  /** Matches the row above a draft whose prompt glyph has scrolled out of view. */
  scrolled?: RegExp;
  /** Drawn dim at the end of the first row of a draft that has scrolled. */
  scrollArrow?: string;
  /** The height at which the composer scrolls with no indicator. */
  maxRows?: number;
  /** Matches placeholder text, with whitespace removed, for harnesses that do not always dim it. */
  placeholder?: RegExp;
  /** An empty composer may have no placeholder. If unset, a blank composer is assumed to hold whitespace. */
  blankWhenEmpty?: boolean;
  /** Shown only while nothing is typed. */
  empty?: Sign;
  /** Drawn dim at the end of the composer's first row during a turn. */
  busyHint?: string;
  working: Sign[];
  /** Dialogs that leave the composer in view. */
  blocked: Sign[];
  /** Dialogs that replace the composer. For these, `above` is the whole screen. */
  dialogs: Sign[];
}
