import { encode } from '@toon-format/toon';
import { printable, unicodeEscape } from '../mail/text.ts';

export const MOST_NAMES = 10;
export const MOST_NAMES_IN_A_ROW = 2;

/** JSON.stringify, but also escapes C1 and bidirectional controls, since the output may go to a terminal. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, unicodeEscape);
}

/** A deep copy with every string made printable, for showing to a model. */
export function forAModel<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, field) => (typeof field === 'string' ? printable(field.toWellFormed()) : field)),
  );
}

/** Default values, which TOON output omits. */
const USUAL: Record<string, unknown> = {
  verified: true,
  salience: 'normal',
  reply: 'optional',
  status: 'active',
  ephemeral: false,
  rung: false,
  more: false,
};
/** Fields whose null is worth printing: it means unread, unanswered, or no remote. */
const TELLING_NULLS = ['seen', 'acked', 'answered', 'remote'];

function isNews(name: string, value: unknown): boolean {
  return value === null ? TELLING_NULLS.includes(name) : value !== undefined && value !== USUAL[name];
}

/**
 * Flattens the rows and gives them the same columns, which TOON needs for a table. Omits columns with only defaults.
 */
function tabulate(rows: Record<string, unknown>[]): Record<string, unknown>[] {
  const cell = (value: unknown): unknown =>
    Array.isArray(value) ? someNames(value, MOST_NAMES, ' ') || null : (value ?? null);
  const columns = [...new Set(rows.flatMap(Object.keys))].filter((column) =>
    rows.some((row) => isNews(column, cell(row[column]))),
  );
  return rows.map((row) => Object.fromEntries(columns.map((column) => [column, cell(row[column])])));
}

/** The output for a model. Unlike JSON, it omits empty and default fields. */
export function toToon(value: object): string {
  const isRows = (field: unknown): field is Record<string, unknown>[] =>
    Array.isArray(field) && typeof field[0] === 'object';
  const fields = Object.entries(forAModel(value))
    .filter(([name, field]) => isNews(name, field))
    .map(([name, field]) => [name, isRows(field) ? tabulate(field) : field]);
  return encode(Object.fromEntries(fields));
}

/** Whether a thread has a label that someone chose, rather than its first message's id. */
export function isLabel(thread: string): boolean {
  return !/^[0-9a-v]{16}$/.test(thread);
}

/** Joins the first `most` names, and counts the rest. */
export function someNames(names: string[], most = MOST_NAMES, separator = ', '): string {
  return names.slice(0, most).join(separator) + (names.length > most ? ` and ${names.length - most} more` : '');
}
