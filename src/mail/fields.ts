// Field types for an operation's input. Each accepts any unambiguous spelling, and rejects the rest.
import { type Field, isBlank } from './input.ts';
import { parseDuration } from './times.ts';

const STRING = { type: 'string' };

/** Unwraps a list of one item. */
const single = (given: unknown): unknown => (Array.isArray(given) && given.length === 1 ? given[0] : given);
const wordOf = (given: unknown): string =>
  typeof single(given) === 'object' ? '' : String(single(given)).trim().toLowerCase();

/** Text, passed through unchanged. The operation decides whether a blank is allowed. */
export function text(placeholder: string, help: string): Field<string> {
  return {
    help,
    placeholder,
    schema: STRING,
    parse(given, refuse) {
      const only = single(given);
      return typeof only === 'string' || Number.isSafeInteger(only) ? String(only) : refuse('text');
    },
  };
}

/** Optional text, such as a filter or a subject. A blank value counts as not given. */
export function hint(placeholder: string, help: string): Field<string> {
  const field = text(placeholder, help);
  return { ...field, parse: (given, refuse) => (isBlank(given) ? undefined : field.parse(given, refuse)) };
}

/** A file or folder to write to. `-` is rejected, because it would create a file named `-` and not write to stdout. */
export function path(placeholder: string, help: string): Field<string> {
  const field = text(placeholder, help);
  return {
    ...field,
    parse: (given, refuse) => (isBlank(given) || given === '-' ? refuse('a path') : field.parse(given, refuse)),
  };
}

export function toggle(help: string): Field<boolean> {
  return {
    help,
    schema: { type: 'boolean' },
    parse: (given, refuse) =>
      /^(true|yes|1)$/.test(wordOf(given)) || (/^(false|no|0)$/.test(wordOf(given)) ? false : refuse('true or false')),
  };
}

export function wholeNumber(help: string, most?: number): Field<number> {
  return {
    help,
    placeholder: 'n',
    schema: { type: 'integer', minimum: 0 },
    parse(given, refuse) {
      const number = /^\d{1,15}(\.0+)?$/.test(wordOf(given)) ? Number(wordOf(given)) : refuse('a whole number');
      return number > (most ?? number) ? refuse(`${most} or less`) : number;
    },
  };
}

export function choice<const Choice extends string>(choices: readonly Choice[], help: string): Field<Choice> {
  return {
    help,
    choices,
    placeholder: choices.join('|'),
    schema: { ...STRING, enum: choices },
    parse: (given, refuse) =>
      choices.find((known) => known === wordOf(given).replace(/[_ ]/g, '-')) ?? refuse(`one of ${choices.join(', ')}`),
  };
}

/** Parses to milliseconds. A number with no unit is read as `bareUnit`, or rejected if there is none. */
export function duration(help: string, bareUnit?: 'ms' | 's'): Field<number, number | string> {
  return {
    help: bareUnit ? `${help}. A bare number is ${bareUnit === 's' ? 'seconds' : 'milliseconds'}` : help,
    placeholder: 'duration',
    schema: bareUnit ? { anyOf: [{ type: 'number' }, STRING] } : STRING,
    parse(given, refuse) {
      if (bareUnit && typeof given === 'number' && given >= 0) return bareUnit === 's' ? given * 1000 : given;
      const typed = wordOf(given);
      return (
        parseDuration(/^[\d.]+$/.test(typed) ? typed + (bareUnit ?? '') : typed) ??
        refuse('a duration such as 500ms, 30s, 5m, 2h or 3d')
      );
    },
  };
}

/** Models sometimes pass a list as a JSON string. */
function itemsOf(given: unknown): unknown[] {
  try {
    return [typeof given === 'string' && /^\s*\[\s*"/.test(given) ? JSON.parse(given) : given].flat();
  } catch {
    return [given];
  }
}

/** One item or several. A list of choices may also be comma-separated. */
export function list<Item>(item: Field<Item>): Field<Item[], Item | Item[]> {
  const split = (one: unknown): unknown =>
    item.choices && typeof one === 'string' ? one.split(',').filter((word) => word.trim()) : one;
  return {
    ...item,
    many: true,
    schema: { anyOf: [item.schema, { type: 'array', items: item.schema }] },
    parse: (given, refuse) =>
      itemsOf(given)
        .flatMap(split)
        .flatMap((one) => item.parse(one, refuse) ?? []),
  };
}

export const required = <F extends Field>(field: F): F & { required: true } => ({ ...field, required: true });
export const operand = <F extends Field>(field: F): F & { operand: true } => ({ ...field, operand: true });
