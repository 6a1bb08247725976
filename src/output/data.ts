import { encode } from '@toon-format/toon';
import { printable, unicodeEscape } from '../mail/text.ts';

export const MOST_NAMES = 10;
export const MOST_NAMES_IN_A_ROW = 2;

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

/** What a field is when there is nothing to say of it. */
const USUAL: Record<string, unknown> = {
  verified: true,
  salience: 'normal',
  reply: 'optional',
  status: 'active',
  ephemeral: false,
  rung: false,
  more: false,
};
/** Null is the news here: nobody has answered, or there is no remote. */
const TELLING_NULLS = ['seen', 'acked', 'answered', 'remote'];

function isNews(name: string, value: unknown): boolean {
  return value === null ? TELLING_NULLS.includes(name) : value !== undefined && value !== USUAL[name];
}

/** TOON makes a table only of rows that are flat and alike. A column that has no news in any row is left out. */
function tabulate(rows: Record<string, unknown>[]): Record<string, unknown>[] {
  const cell = (value: unknown): unknown =>
    Array.isArray(value) ? someNames(value, MOST_NAMES, ' ') || null : (value ?? null);
  const columns = [...new Set(rows.flatMap(Object.keys))].filter((column) =>
    rows.some((row) => isNews(column, cell(row[column]))),
  );
  return rows.map((row) => Object.fromEntries(columns.map((column) => [column, cell(row[column])])));
}

/** For a model, so it leaves out what is empty or as usual. JSON has everything. */
export function toToon(value: object): string {
  const isRows = (field: unknown): field is Record<string, unknown>[] =>
    Array.isArray(field) && typeof field[0] === 'object';
  const fields = Object.entries(forAModel(value))
    .filter(([name, field]) => isNews(name, field))
    .map(([name, field]) => [name, isRows(field) ? tabulate(field) : field]);
  return encode(Object.fromEntries(fields));
}

/** Whether a thread was named by someone, and is not just the id of its first message. */
export function isLabel(thread: string): boolean {
  return !/^[0-9a-v]{16}$/.test(thread);
}

/** A message may have a thousand recipients. */
export function someNames(names: string[], most = MOST_NAMES, separator = ', '): string {
  return names.slice(0, most).join(separator) + (names.length > most ? ` and ${names.length - most} more` : '');
}
