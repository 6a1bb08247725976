// An operation declares its input once, as fields. Validation, help, completion and the MCP schemas all come from them.
// We do not use zod, because it takes longer to load than `inbox` takes to run.
import { MailboxError } from './errors.ts';
import { didYouMean, nearMatches } from './near-matches.ts';
import { oneLine } from './text.ts';

/** `Value` is the parsed type. `Loose` is the type that a library caller may pass. */
export interface Field<Value = unknown, Loose = Value> {
  help: string;
  /** The value's name in help, as in `--to <address>`. A boolean flag has none. */
  placeholder?: string;
  choices?: readonly string[];
  many?: boolean;
  required?: boolean;
  /** Positional: the first argument of the library method, and no flag on the command line. */
  operand?: boolean;
  /** Overrides the flag, which defaults to the name in kebab case. False hides the field from the command line. */
  flag?: string | false;
  schema: object;
  /** Returns undefined to omit the field. `refuse` takes what was expected, such as "a whole number". */
  parse(given: unknown, refuse: (expected: string) => never): Value | undefined;
  /** Never set: it only carries the type. */
  loose?: Loose;
}

export type Fields = Record<string, Field>;
export type Unchecked = Record<string, unknown>;

type Shape<F extends Fields, Types extends Record<keyof F, unknown>> = {
  [Name in keyof F as F[Name] extends { required: true } ? Name : never]: Types[Name];
} & { [Name in keyof F as F[Name] extends { required: true } ? never : Name]?: Types[Name] };

/** The parsed input that an operation receives. */
export type Input<F extends Fields> = Shape<F, { [Name in keyof F]: NonNullable<ReturnType<F[Name]['parse']>> }>;
/** The input that a library caller passes. */
export type Given<F extends Fields> = Shape<F, { [Name in keyof F]: NonNullable<F[Name]['loose']> }>;

/** Errors and warnings name a field by this flag too. Other surfaces translate it. */
export function flagOf(name: string, { flag }: Field): string {
  return `--${flag || name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export function isBlank(given: unknown): boolean {
  return given === undefined || given === null || (typeof given === 'string' && !given.trim());
}

/**
 * Drops blank values, since models and forms fill in every field. Not for scripts, where a blank may be an unset
 * variable.
 */
export function withoutBlanks(given: Unchecked): Unchecked {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => ![value].flat().every(isBlank)));
}

export function pick(fields: Fields, names: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

const normalise = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/** Maps alternative spellings such as `max_wait` to field names such as `maxWait`. Throws on an unknown name. */
export function matchNames(fields: Fields, given: Unchecked): Unchecked {
  const names = Object.keys(fields);
  const matched: Unchecked = {};
  for (const [typed, value] of Object.entries(given)) {
    const name = Object.hasOwn(fields, typed) ? typed : names.find((known) => normalise(known) === normalise(typed));
    if (name && matched[name] !== undefined) throw new MailboxError('usage', `${name} is given twice.`);
    if (name) matched[name] = value;
    else if (value !== undefined) {
      const hint = didYouMean(nearMatches(typed, names)) || ` This takes ${names.join(', ') || 'none'}.`;
      throw new MailboxError('usage', `There is no input ${JSON.stringify(oneLine(typed, 40))}.${hint}`);
    }
  }
  return matched;
}

function quote(given: unknown): string {
  if (typeof given === 'string') return JSON.stringify(oneLine(given, 40));
  return Array.isArray(given) ? 'that list' : typeof given === 'object' ? 'an object' : oneLine(String(given), 40);
}

/** Parses the declared fields, and ignores any other key. */
export function parseInput<F extends Fields>(fields: F, given: Unchecked): Input<F> {
  const input: Unchecked = {};
  for (const [name, field] of Object.entries(fields)) {
    const refuse = (cause: string): never => {
      throw new MailboxError('usage', `${field.operand ? `The ${name}` : flagOf(name, field)} ${cause}.`);
    };
    const raw = given[name] ?? undefined;
    const value =
      raw === undefined ? raw : field.parse(raw, (expected) => refuse(`must be ${expected}, not ${quote(raw)}`));
    if (value !== undefined) input[name] = value;
    else if (field.required) refuse(`is missing${field.choices ? `. Use one of ${field.choices.join(', ')}` : ''}`);
  }
  return input as Input<F>;
}
