import type { Screen, ScreenReading } from './harness.ts';
import type { Row } from './rows.ts';

/** A shell's `$`, `#` and `%` are left out: what is typed there would run. */
const PROMPT = /^(?:>>>|[>❯›]|[A-Za-z][\w.-]*>)(?= |$)/;
const YES_OR_NO = /[[(]y(?:es)?\/no?(?:\/\w+)*[\])][ ?:>]*$|\(y\)es\/\(n\)o.*:$/i;
const PERMISSION = /^(?:allow|approve|confirm|proceed|do you want to|are you sure)\b.*\?$/i;
const NARROWEST_PANE = 20;

/** Reads a program that prints a prompt and lets the terminal wrap the line. It shows no sign of working. */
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

/** The row where the line that ends on `bottom` starts, if a prompt starts it. */
function promptRow(lines: string[], bottom: number, width: number | undefined): number | undefined {
  if (lines[bottom]?.replace(PROMPT, '') === '' && lines[bottom] !== '') return bottom;
  const columns = width ?? Math.max(NARROWEST_PANE, ...lines.map((line) => line.length));
  const prompts: number[] = [];
  // A wrapped row is a column short when it ended in a space, or when a wide character did not fit.
  for (let y = bottom; y === bottom || mostColumns(lines[y] ?? '') >= columns - 1; y--) {
    if (PROMPT.test(lines[y] ?? '')) prompts.push(y);
  }
  // A guessed width may be that of an earlier line that never wrapped, so it cannot overrule a nearer prompt.
  return width === undefined ? prompts[0] : prompts.at(-1);
}

/** Characters before U+1100 are never wide. */
function mostColumns(line: string): number {
  return [...line].reduce((columns, character) => columns + (character < '\u1100' ? 1 : 2), 0);
}
