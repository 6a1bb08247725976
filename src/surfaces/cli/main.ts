import { type ErrorCode, MailboxError, messageOf } from '../../mail/errors.ts';
import { parseInput, type Unchecked } from '../../mail/input.ts';
import { didYouMean, nearMatches } from '../../mail/near-matches.ts';
import { oneLine } from '../../mail/text.ts';
import { READER } from '../../operations/call/operation.ts';
import { explain } from '../../operations/call/system-errors.ts';
import { toJson } from '../../output/data.ts';
import { Said } from '../../output/said.ts';
import { withoutCredentials } from '../../sync/urls.ts';
import { packageVersion } from '../../system/package.ts';
import type { Command } from './command.ts';
import { findCommand, loadCommands } from './command-table.ts';
import { helpOf, overview } from './help.ts';
import { Invocation } from './invocation.ts';
import { dispatch, flagsOf } from './parse-line.ts';
import { STDERR, STDOUT, write } from './streams.ts';

/** No failure exits 2, since harnesses treat a hook's exit code 2 as "block". */
const EXIT_CODES: Partial<Record<ErrorCode, number>> = { remote: 3, occupant_changed: 4 };
const EXIT_MISSED_REMOTE = 3;
const EXIT_INTERRUPTED = 130;

/** The command's name is the first word that is neither a flag nor a flag's value. */
function splitCommand(words: string[]): { name?: string; rest: string[] } {
  const takesValue = (word?: string): unknown => word && flagsOf({ input: READER }).get(word)?.placeholder;
  const at = words.findIndex((word, position) => !word.startsWith('-') && !takesValue(words[position - 1]));
  return at < 0 ? { rest: words } : { name: words[at], rest: words.toSpliced(at, 1) };
}

async function requireCommand(name: string): Promise<Command> {
  const command = await findCommand(name);
  if (command) return command;
  const near = nearMatches(
    name.toLowerCase(),
    (await loadCommands()).map(([known]) => known),
  );
  throw new MailboxError(
    'usage',
    `There is no command ${oneLine(name, 60)}.${didYouMean(near)} \`mailbox --help\` lists them.`,
    near,
  );
}

function interruption(): AbortSignal {
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interrupt.abort());
  return interrupt.signal;
}

async function run(words: string[], said: Said): Promise<number> {
  const { name: typed, rest } = splitCommand(words);
  if (typed === 'help' && rest[0]) return run([rest[0], '--help'], said);
  if (typed === 'help' || (!typed && rest.some((word) => word === '--help' || word === '-h'))) {
    write(STDOUT, `${overview()}\n`);
    return 0;
  }
  if (!typed && rest.some((word) => word === '--version' || word === '-v'))
    return write(STDOUT, `${packageVersion()}\n`) ? 0 : 1;

  const name = typed ?? 'status';
  const command = await requireCommand(name);
  let status = Promise.resolve(0);
  const hasRun = dispatch(name, command, rest, (given) => {
    status = invoke(command, given, said);
  });
  if (!hasRun) write(STDOUT, `${helpOf(name, command)}\n`);
  return status;
}

async function invoke(command: Command, typed: Unchecked, said: Said): Promise<number> {
  const signal = command.waits ? interruption() : undefined;
  const cli = new Invocation(typed, signal, loadCommands, said);
  try {
    await command.run(cli, parseInput(command.input, (await command.prepare?.(cli, typed)) ?? typed));
  } catch (error) {
    if (signal?.aborted) return EXIT_INTERRUPTED;
    throw error;
  }
  return cli.exitCode || (cli.missedRemote ? EXIT_MISSED_REMOTE : 0);
}

function report(failure: unknown, words: string[], said: Said): number {
  const error = explain(failure);
  const known = error instanceof MailboxError ? error : undefined;
  const message = withoutCredentials(
    known ? known.message : `Something unexpected went wrong: ${messageOf(error)}. \`mailbox doctor\` may say why.`,
  );
  const wantsJson = /(^|\0)(--json|--format[\0=]json)(\0|$)/i.test(words.join('\0'));
  const candidates = known?.candidates.length ? known.candidates : undefined;
  write(
    STDERR,
    wantsJson
      ? `${toJson({ error: { code: known?.code ?? 'internal', message, candidates } })}\n`
      : `mailbox: ${said.add(oneLine(message)) || 'It failed, for the reason above.'}\n`,
  );
  if (process.env.MAILBOX_DEBUG) write(STDERR, `${(failure as Error).stack}\n`);
  return (known && EXIT_CODES[known.code]) ?? 1;
}

export function main(words: string[]): Promise<number> {
  const said = new Said();
  return run(words, said).catch((error) => report(error, words, said));
}
