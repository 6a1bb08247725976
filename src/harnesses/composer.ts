import type { Screen } from './harness.ts';
import type { Layout, Regions, Sign } from './layout.ts';
import type { Cell, Row } from './rows.ts';

export interface Composer {
  /** The screen row of `rows[0]`. */
  top: number;
  rows: Row[];
  glyph?: Cell;
  clipped: boolean;
  hintsBusy: boolean;
  regions: Regions;
}

const EDGE = /^ ?[─▀]/;

export function shows(sign: Sign, regions: Regions): boolean {
  return Object.entries(sign).every(([region, pattern]) => pattern.test(regions[region as keyof Regions]));
}

export function regionsOf({ title }: Screen, above: Row[], below: Row[]): Regions {
  const last = below.findLast((row) => row.text !== '');
  const start = firstVisibleCell(last);
  const hints = last && (start?.bold || start?.dim) ? last.text.trimStart() : '';
  return { title, above: textOf(above), below: textOf(below).trimEnd(), hints };
}

function textOf(rows: Row[]): string {
  return rows.map((row) => `${row.text}\n`).join('');
}

function firstVisibleCell(row: Row | undefined): Cell | undefined {
  return row?.cells.find((cell) => cell.character !== ' ');
}

export function findComposer(layout: Layout, rows: Row[], screen: Screen): Composer | undefined {
  const promptRow = rows.findLastIndex((row) => layout.prompt.test(row.text));
  const scrollMark = rows.findLastIndex((row) => layout.scrolled?.test(row.text));
  const scrolled = scrollMark > promptRow;
  const top = scrolled ? scrollMark + 1 : promptRow;
  if (top < 0 || top === rows.length) return undefined;

  const glyph = scrolled ? undefined : firstVisibleCell(rows[top]);
  if (glyph && layout.inactiveGlyph?.(glyph)) return undefined;

  const end = endOfComposer(rows, top, layout.indent);
  const regions = regionsOf(screen, rows.slice(0, top), rows.slice(end));
  if (!shows(layout.frame, regions)) return undefined;

  const [first, ...rest] = rows.slice(top, end) as [Row, ...Row[]];
  const mark = [layout.scrollArrow, layout.busyHint].find((text) => text && endsInDim(first, text));
  const typed = mark ? { ...first, text: first.text.slice(0, -mark.length).trimEnd() } : first;
  const clipped = scrolled || end - top === layout.maxRows || (!!mark && mark === layout.scrollArrow);
  return { top, rows: [typed, ...rest], glyph, clipped, hintsBusy: !!mark && mark === layout.busyHint, regions };
}

function endOfComposer(rows: Row[], top: number, indent: number): number {
  const outdented = rows.findIndex((row, y) => y > top && row.text.slice(0, indent).trim() !== '');
  if (EDGE.test(rows[outdented]?.text ?? '')) return outdented;
  // With no border, a blank row separates the draft from the footer, which may have the same indent.
  const limit = outdented >= 0 ? outdented : rows.findLastIndex((row) => row.text !== '') + 1;
  const gap = rows.findLastIndex((row, y) => y > top && y < limit && row.text === '');
  return gap >= 0 ? gap : limit;
}

function endsInDim(row: Row, text: string): boolean {
  return row.text.endsWith(text) && row.cells[row.text.length - 1]?.dim === true;
}

/** The text in the composer. A draft that is only whitespace is returned as one space. */
export function draftIn(composer: Composer, layout: Layout, screen: Screen): string {
  const text = composer.rows
    .map((row) => row.text.slice(layout.indent))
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
  const visible = composer.rows
    .flatMap((row) => row.cells.slice(layout.indent))
    .filter((cell) => cell.character !== ' ');
  // The caret covers a placeholder's first letter, which is then inverse and not dim.
  const placeholder = visible[0]?.inverse ? visible.slice(1) : visible;
  return placeholder.length > 0 && placeholder.every((cell) => cell.dim);
}
