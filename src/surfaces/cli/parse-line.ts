// sade parses the command line, but it turns `007` into 7 and `- item` into five flags, lets a boolean flag consume the
// next word, accepts unknown flags, and exits on a missing operand. `shield` prevents those.
import sade from 'sade';
import { MailboxError } from '../../mail/errors.ts';
import { type Field, flagOf, type Unchecked } from '../../mail/input.ts';
import { didYouMean, nearMatches } from '../../mail/near-matches.ts';
import { oneLine } from '../../mail/text.ts';
import { type Command, OUTPUT } from './command.ts';

/** A prefix for each value, so that sade keeps it as a string, even an empty one. */
const SHIELD = ':';

type Declared = Pick<Command, 'input'>;

export function flagsOf({ input }: Declared): Map<string, Field & { name: string }> {
  const fields = Object.entries<Field>({ ...input, ...OUTPUT }).filter(
    ([, { operand, flag }]) => !operand && flag !== false,
  );
  return new Map(fields.map(([name, field]) => [flagOf(name, field), { ...field, name }]));
}

export function operandsOf({ input }: Declared): (Field & { name: string; usage: string })[] {
  return Object.entries(input).flatMap(([name, field]) => {
    const word = field.placeholder + (field.many ? '…' : '');
    return field.operand ? { ...field, name, usage: field.required ? `<${word}>` : `[${word}]` } : [];
  });
}

export const usageOf = (name: string, command: Command): string =>
  [name, ...operandsOf(command).map(({ usage }) => usage)].join(' ');

function checkOperands(name: string, command: Command, operands: string[], refuse: (cause: string) => never): void {
  const expected = operandsOf(command);
  const example = `as in \`mailbox ${command.examples[0]}\``;
  const missing = expected[operands.length];
  if (missing?.required) refuse(`${name} needs ${missing.usage}, ${example}.`);
  const extra = expected.at(-1)?.many ? undefined : operands[expected.length];
  if (extra === undefined) return;
  const near = /^-\w\w/.test(extra) ? didYouMean(nearMatches(`-${extra}`, flagsOf(command).keys())) : '';
  refuse(
    `${name} did not expect ${JSON.stringify(oneLine(extra, 60))}.${near || ` Text goes after its flag, in quotes if it has spaces, ${example}.`}`,
  );
}

/** Validates the arguments, and rewrites them as `--flag=:value -- :operand`. Returns undefined for `--help`. */
function shield(name: string, command: Command, known: Map<string, Field>, words: string[]): string[] | undefined {
  const refuse = (cause: string): never => {
    throw new MailboxError('usage', `${cause} See \`mailbox ${name} --help\`.`);
  };
  const flags = new Map<string, string[]>();
  const operands: string[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--help' || word === '-h') return undefined;
    const [, flag = '', attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const field = known.get(flag);
    if (word === '--') {
      operands.push(...(command.passesFlagsOn ? [word] : []), ...rest.splice(0));
    } else if (!flag || (command.passesFlagsOn && (!field || (flag === '--format' && attached)))) {
      operands.push(word);
    } else if (!field) {
      refuse(`${name} has no flag ${oneLine(flag, 60)}.${didYouMean(nearMatches(flag, [...known.keys(), '--help']))}`);
    } else if (!field.placeholder) {
      if (attached !== undefined) refuse(`${flag} takes no value.`);
      flags.set(flag, [flag]);
    } else {
      const value = attached ?? rest.shift();
      // A value that looks like a flag is a mistake, unless the field takes free text.
      const isFlag =
        attached === undefined && field.placeholder !== 'text' && (known.has(value ?? '') || value === '--help');
      if (value === undefined || isFlag) refuse(`${flag} needs a value: ${flag} <${field.placeholder}>.`);
      if (flags.has(flag) && !field.many) refuse(`${flag} is given twice.`);
      flags.set(flag, [...(flags.get(flag) ?? []), `${flag}=${SHIELD}${value}`]);
    }
  }
  checkOperands(name, command, operands, refuse);
  return [...[...flags.values()].flat(), '--', ...operands.map((word) => SHIELD + word)];
}

function unshield(value: unknown): unknown {
  return Array.isArray(value) ? value.map(unshield) : typeof value === 'string' ? value.slice(SHIELD.length) : value;
}

/** Parses the arguments, and calls `run` with them by field name. Returns false, without calling it, for `--help`. */
export function dispatch(name: string, command: Command, words: string[], run: (typed: Unchecked) => void): boolean {
  const flags = flagsOf(command);
  const shielded = shield(name, command, flags, words);
  if (!shielded) return false;
  sade('mailbox')
    .command(usageOf(name, command))
    .action((...values) => {
      const options = values.pop();
      const typed: Unchecked = {};
      for (const [at, field] of operandsOf(command).entries())
        typed[field.name] = unshield(field.many && values[at] ? [values[at], ...options._] : values[at]);
      // sade reads `--no-nudge` as `nudge: false`.
      for (const [flag, field] of flags) {
        const value = unshield(options[flag.slice(flag.startsWith('--no-') ? 5 : 2)]);
        typed[field.name] = field.many && value !== undefined ? [value].flat() : value;
      }
      run(typed);
    })
    .parse(['', '', name, ...shielded]);
  return true;
}
