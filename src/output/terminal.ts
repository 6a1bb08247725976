import stringWidth from 'string-width';
import { oneLine } from '../mail/text.ts';
import { relativeTime } from '../mail/times.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Colour = keyof typeof CODES;

export type Cell = string | number | null | undefined | false | [text: string, colour: Colour | undefined | false];

/** Formats text for a terminal. Control characters in the input are escaped. */
export interface Terminal {
  paint(text: string, colour: Colour): string;
  ago(iso: string | null): string;
  /** Shrinks the widest columns until the table fits. Empty columns are omitted. */
  table(headings: string[], rows: Cell[][]): string;
  /** Aligned `name  value` lines, without those that have no value. */
  fields(fields: Record<string, Cell>): string;
}

const GAP = '  ';
const NARROWEST_COLUMN = 8;
/** `stringWidth` takes quadratic time, so long cells are truncated first. */
const LONGEST_CELL = 2000;

function parts(cell: Cell, maxCharacters?: number): [string, Colour | undefined | false] {
  return Array.isArray(cell)
    ? [oneLine(cell[0], maxCharacters), cell[1]]
    : [cell || cell === 0 ? oneLine(String(cell), maxCharacters) : '', undefined];
}

function cut(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const characters = [...text].slice(0, width);
  while (stringWidth(characters.join('')) > width - 1) characters.pop();
  return `${characters.join('')}…`;
}

function fitWidths(natural: number[], room: number, keepsWhole: boolean[]): number[] {
  const widths = [...natural];
  for (
    let over = widths.reduce((sum, width) => sum + (width && width + GAP.length), -GAP.length) - room;
    over > 0;
    over--
  ) {
    const yielding = widths.map((width, at) => (keepsWhole[at] ? 0 : width));
    const widest = Math.max(...yielding);
    if (widest <= NARROWEST_COLUMN) break;
    widths[yielding.indexOf(widest)] = widest - 1;
  }
  return widths;
}

export function terminal(columns: number, inColour: boolean): Terminal {
  const paint = (text: string, colour: Colour | undefined | false): string =>
    inColour && colour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
  return {
    paint: (text, colour) => paint(oneLine(text), colour),
    ago: (iso) => (iso ? relativeTime(iso, Date.now()) : ''),
    table(headings, rows) {
      if (rows.length === 0) return '';
      const body = rows.map((row) => row.map((cell) => parts(cell, LONGEST_CELL)));
      const natural = headings.map((heading, at) => {
        const widest = body.reduce((most, row) => Math.max(most, stringWidth(row[at]?.[0] ?? '')), 0);
        return widest && Math.max(widest, heading.length);
      });
      // Never truncate a token. An id can be truncated, since any unique prefix is accepted.
      const widths = fitWidths(
        natural,
        columns,
        headings.map((heading) => heading === 'TOKEN'),
      );
      const line = (row: ReturnType<typeof parts>[]): string =>
        row
          .flatMap(([text, colour], at) => {
            const width = widths[at] ?? 0;
            const shown = headings[at] === 'ID' ? text.slice(0, width) : cut(text, width || 1);
            return width > 0 ? paint(shown, colour) + ' '.repeat(width - stringWidth(shown)) : [];
          })
          .join(GAP)
          .trimEnd();
      return [line(headings.map((heading) => [heading, 'dim'])), ...body.map(line)].join('\n');
    },
    fields(fields) {
      const given = Object.entries(fields)
        .map(([name, cell]) => [name, ...parts(cell)] as const)
        .filter(([, text]) => text);
      const width = Math.max(...given.map(([name]) => name.length));
      return given
        .map(([name, text, colour]) => `${paint(name.padEnd(width), 'dim')}${GAP}${paint(text, colour)}`)
        .join('\n');
    },
  };
}
