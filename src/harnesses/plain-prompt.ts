import type { Screen, ScreenReading } from './harness.ts';
import type { Row } from './rows.ts';

/** Shell prompts (`$`, `#`, `%`) must not match, because a line typed there would be executed. */
const PROMPT = /^(?:>>>|[>❯›]|[A-Za-z][\w.-]*>)(?= |$)/;
const YES_OR_NO = /[[(]y(?:es)?\/no?(?:\/\w+)*[\])][ ?:>]*$|\(y\)es\/\(n\)o.*:$/i;
const PERMISSION = /^(?:allow|approve|confirm|proceed|do you want to|are you sure)\b.*\?$/i;
const NARROWEST_PANE = 20;

/** Reads the screen of a program with a plain prompt, such as a REPL. It never reports `working`. */
export function readPlainPrompt(rows: Row[], screen: Screen): ScreenReading {
  const lines = rows.map((row) => row.text);
  const last = lines.findLastIndex((line) => line !== '');
  const bottom = screen.cursor?.y ?? last;
  if (last > bottom) return { activity: 'unknown' };

  const top = promptRow(lines, bottom, screen.width);
  if (top === undefined) return { activity: asks(lines[last]) ? 'blocked' : 'unknown' };
  if (asks(lines[top - 1])) return { activity: 'blocked' };

  const indent = (PROMPT.exec(lines[top] ?? '')?.[0].length ?? 0) + 1;
  const text = lines.slice(top, bottom + 1).join('\n');
  const draft = text.slice(indent).trimEnd();
  const x = screen.cursor?.x ?? indent;
  if (draft === '' && x < indent) return { activity: 'unknown' };
  return { activity: 'idle', composer: draft || (x > indent ? ' ' : '') };
}

function asks(line = ''): boolean {
  return !PROMPT.test(line) && (YES_OR_NO.test(line) || PERMISSION.test(line));
}

/** Finds the prompt row of the (possibly wrapped) line that ends on row `bottom`. */
function promptRow(lines: string[], bottom: number, width: number | undefined): number | undefined {
  if (lines[bottom]?.replace(PROMPT, '') === '' && lines[bottom] !== '') return bottom;
  const columns = width ?? Math.max(NARROWEST_PANE, ...lines.map((line) => line.length));
  const prompts: number[] = [];
  // A wrapped row is a column short when it ended in a space, or when a wide character did not fit.
  for (let y = bottom; y === bottom || maxColumns(lines[y] ?? '') >= columns - 1; y--) {
    if (PROMPT.test(lines[y] ?? '')) prompts.push(y);
  }
  // A guessed width can make an unwrapped line look wrapped, so without the real width use the nearest prompt.
  return width === undefined ? prompts[0] : prompts.at(-1);
}

/** An upper bound on the line's width. Characters below U+1100 are never double width. */
function maxColumns(line: string): number {
  return [...line].reduce((columns, character) => columns + (character < '\u1100' ? 1 : 2), 0);
}
