import { encode } from '@toon-format/toon';
import { printable, unicodeEscape } from '../mail/text.ts';

/** Exact when parsed. The controls that JSON leaves raw are escaped too, since it may be printed on a terminal. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, unicodeEscape);
}

/** A copy that a model can be shown: plain data, with every string printable. */
export function forAModel<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, field) => (typeof field === 'string' ? printable(field.toWellFormed()) : field)),
  );
}

/** TOON makes a table only of rows that are flat and alike. */
function tabulate(rows: Record<string, unknown>[]): Record<string, unknown>[] {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value: unknown): unknown => (Array.isArray(value) ? value.join(' ') : (value ?? null));
  return rows.map((row) => Object.fromEntries(columns.map((column) => [column, cell(row[column])])));
}

export function toToon(value: object): string {
  const isRows = (field: unknown): field is Record<string, unknown>[] =>
    Array.isArray(field) && typeof field[0] === 'object';
  const fields = Object.entries(forAModel(value)).map(([name, field]) => [
    name,
    isRows(field) ? tabulate(field) : field,
  ]);
  return encode(Object.fromEntries(fields));
}
