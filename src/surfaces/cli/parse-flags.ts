// sade's own parser turns `007` into 7 and `- item` into five flags, and passes unknown flags in silence. So flags are
// taken out first, as the text that was typed.
import { MailboxError } from '../../mail/errors.ts';
import { didYouMean, nearMatches } from '../../mail/near-matches.ts';
import { oneLine } from '../../mail/text.ts';
import { type Command, OUTPUT_FLAGS } from './command.ts';

export interface ParsedLine {
  flags: Map<string, string[]>;
  operands: string[];
}

export type Described = Pick<Command, 'operands' | 'describe' | 'flags'>;

export function flagSpellings(command: Described): string[] {
  return Object.keys({ ...command.flags, ...OUTPUT_FLAGS, '--help': '' });
}

export function parseFlags(name: string, command: Command, words: string[]): ParsedLine {
  const placeholders = new Map(
    flagSpellings(command).map((spelling) => spelling.split(' ') as [string, string | undefined]),
  );
  const refuse = (cause: string): never => {
    throw new MailboxError('usage', `${cause} See \`mailbox ${name} --help\`.`);
  };
  const flags = new Map<string, string[]>();
  const operands: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, flag = word === '-h' ? '--help' : undefined, attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === '--') {
      operands.push(...(command.passesFlagsOn ? [word] : []), ...rest.splice(0));
    } else if (!flag || (command.passesFlagsOn && (!placeholders.has(flag) || (flag === '--format' && attached)))) {
      operands.push(word);
    } else if (!placeholders.has(flag)) {
      refuse(`${name} has no flag ${oneLine(flag, 60)}.${didYouMean(nearMatches(flag, placeholders.keys()))}`);
    } else {
      const placeholder = placeholders.get(flag);
      if (!placeholder && attached !== undefined) refuse(`${flag} takes no value.`);
      const value = placeholder
        ? (attached ?? rest.shift() ?? refuse(`${flag} needs a value: ${flag} ${placeholder}.`))
        : '';
      // Only free text can be the name of a flag.
      if (attached === undefined && placeholder !== '<text>' && placeholders.has(value))
        refuse(`${flag} needs a value: ${flag} ${placeholder}.`);
      const earlier = flags.get(flag.slice(2)) ?? [];
      if (earlier.length > 0 && placeholder && !placeholder.endsWith('…')) refuse(`${flag} is given twice.`);
      flags.set(flag.slice(2), [...earlier, value]);
    }
  }
  if (flags.has('help')) return { flags, operands };

  const expected = command.operands?.split(' ') ?? [];
  const missing = expected.filter((operand) => operand.startsWith('<'))[operands.length];
  const extra = command.operands?.includes('…') ? undefined : operands[expected.length];
  if (missing) refuse(`${name} needs ${missing}, as in \`mailbox ${command.examples[0]}\`.`);
  if (extra !== undefined) {
    const near = /^-\w\w/.test(extra) ? didYouMean(nearMatches(`-${extra}`, placeholders.keys())) : '';
    const hint =
      near || ` Text goes after its flag, in quotes if it has spaces, as in \`mailbox ${command.examples[0]}\`.`;
    refuse(`${name} did not expect ${JSON.stringify(oneLine(extra, 60))}.${hint}`);
  }
  return { flags, operands };
}
