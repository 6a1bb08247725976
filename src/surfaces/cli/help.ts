// Our own `--help`, since sade's can neither group commands nor wrap lines.
import type { Command } from './command.ts';
import { JOBS, NEIGHBOURS } from './jobs.ts';
import { flagsOf, operandsOf, usageOf } from './parse-line.ts';

const WIDTH = 80;
const INDENT = '  ';
/** A longer name has its text on the next line. */
const WIDEST_NAME = 22;

/** Joins the pieces into lines of at most `width`, without splitting a piece. */
function fill(pieces: string[], width: number): string[] {
  const lines: string[] = [];
  for (const piece of pieces) {
    const longer = `${lines.at(-1)} ${piece}`;
    if (lines.length > 0 && longer.length <= width) lines.splice(-1, 1, longer);
    else lines.push(piece);
  }
  return lines;
}

function columns(rows: [name: string, text: string][], nameWidth?: number): string[] {
  const fitting = rows.map(([name]) => name.length).filter((length) => length <= WIDEST_NAME);
  const width = (nameWidth ?? Math.max(0, ...fitting)) + INDENT.length;
  return rows.flatMap(([name, text]) => {
    const lines = fill(text.split(' '), WIDTH - INDENT.length - width);
    if (name.length > WIDEST_NAME) lines.unshift('');
    return lines.map((line, at) => ((at === 0 ? name : '').padEnd(width) + line).trimEnd());
  });
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [[title, ...lines.map((line) => INDENT + line)].join('\n')] : [];
}

/** Wraps a long example with backslashes, so that it can still be pasted. */
function exampleLines(example: string): string[] {
  const lines = fill(`$ mailbox ${example}`.split(/ (?=--)/), WIDTH - 3 * INDENT.length - ' \\'.length);
  return lines.join(` \\\n${INDENT}${INDENT}`).split('\n');
}

const summaries = (): [string, string][] => Object.values(JOBS).flatMap((commands) => Object.entries(commands));

export function overview(): string {
  const nameWidth = Math.max(...summaries().map(([name]) => name.length));
  return [
    'Mail for coding agents and their people, kept on a git branch.',
    ...section('Usage', ['$ mailbox <command> [options]', '$ mailbox <command> --help', '$ mailbox --version']),
    'To start, run `mailbox init`, and in each agent `mailbox register <identity>`.',
    ...Object.entries(JOBS).flatMap(([job, commands]) => section(job, columns(Object.entries(commands), nameWidth))),
  ].join('\n\n');
}

export function helpOf(name: string, command: Command): string {
  const operands = operandsOf(command).map(({ usage, help }): [string, string] => [usage, help]);
  const flags = [...flagsOf(command)].map(([flag, { placeholder, many, help }]): [string, string] => [
    placeholder ? `${flag} <${placeholder}>${many ? '…' : ''}` : flag,
    help,
  ]);
  const neighbours = NEIGHBOURS.filter((names) => names.includes(name)).flat();
  return [
    fill(command.describe.split(' '), WIDTH).join('\n'),
    ...section('Usage', [`$ mailbox ${usageOf(name, command)} [options]`]),
    ...section('Options', columns([...operands, ...flags])),
    ...section('Examples', command.examples.flatMap(exampleLines)),
    ...section('Compare', columns(summaries().filter(([other]) => neighbours.includes(other)))),
  ].join('\n\n');
}
