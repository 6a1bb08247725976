import type { Screen } from './harness.ts';
import type { Layout, Regions, Sign } from './layout.ts';
import type { Cell, Row } from './rows.ts';

export interface Composer {
  /** The screen row of `rows[0]`. */
  top: number;
  rows: Row[];
  glyph?: Cell;
  clipped: boolean;
  regions: Regions;
}

export function shows(sign: Sign, regions: Regions): boolean {
  return Object.entries(sign).every(([region, pattern]) => pattern.test(regions[region as keyof Regions]));
}

export function textOf(rows: Row[]): string {
  return rows.map((row) => `${row.text}\n`).join('');
}

export function findComposer(layout: Layout, rows: Row[], screen: Screen): Composer | undefined {
  const promptRow = rows.findLastIndex((row) => layout.prompt.test(row.text));
  const scrollMark = rows.findLastIndex((row) => layout.scrolled?.test(row.text));
  const scrolled = scrollMark > promptRow;
  const top = scrolled ? scrollMark + 1 : promptRow;
  if (top < 0) return undefined;

  const glyph = scrolled ? undefined : rows[top]?.cells.find((cell) => cell.character !== ' ');
  if (glyph && layout.inactiveGlyph?.(glyph)) return undefined;

  const end = endOfComposer(rows, top, layout.indent);
  const regions = { title: screen.title, above: textOf(rows.slice(0, top)), below: textOf(rows.slice(end)).trimEnd() };
  if (!shows(layout.frame, regions)) return undefined;
  const clipped = scrolled || end - top >= (layout.maxRows ?? Number.POSITIVE_INFINITY);
  return { top, rows: rows.slice(top, end), glyph, clipped, regions };
}

function endOfComposer(rows: Row[], top: number, indent: number): number {
  const edge = rows.findIndex((row, y) => y > top && row.text.slice(0, indent).trim() !== '');
  if (edge >= 0) return edge;
  // A footer that is indented like the draft is set off from it by a blank row alone.
  const last = rows.findLastIndex((row) => row.text !== '');
  const gap = rows.findLastIndex((row, y) => y > top && y < last && row.text === '');
  return gap >= 0 ? gap : last + 1;
}

/** What is typed. A draft of whitespace alone is given as one space. */
export function draftIn(composer: Composer, layout: Layout, screen: Screen): string {
  const text = composer.rows
    .map((row, y) => (y === 0 && layout.busyHint ? row.text.replace(layout.busyHint, '') : row.text))
    .map((row) => row.slice(layout.indent))
    .join('\n')
    .trimEnd();
  const empty = caretAtStart(composer, layout, screen) && looksEmpty(text, composer, layout);
  return empty ? '' : text || ' ';
}

function caretAtStart({ top, rows }: Composer, { indent }: Layout, { cursor }: Screen): boolean {
  const drawn = rows.flatMap((row, y) => (row.caret === undefined ? [] : [{ x: row.caret, y: top + y }]));
  const real = cursor && cursor.y >= top && cursor.y < top + rows.length ? [cursor] : [];
  return [...drawn, ...real].every(({ x, y }) => x === indent && y === top);
}

function looksEmpty(text: string, composer: Composer, layout: Layout): boolean {
  if (text === '') return layout.blankWhenEmpty === true && composer.rows.length === 1;
  if (layout.placeholder?.test(text.replace(/\s/g, ''))) return true;
  if (layout.empty && shows(layout.empty, composer.regions)) return true;
  const ink = composer.rows.flatMap((row) => row.cells.slice(layout.indent)).filter((cell) => cell.character !== ' ');
  // The caret sits on a placeholder's first letter, and takes away its dimness.
  const ghost = ink[0]?.inverse ? ink.slice(1) : ink;
  return ghost.length > 0 && ghost.every((cell) => cell.dim);
}
