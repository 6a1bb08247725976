import { encode } from '@toon-format/toon';
import { MAX_NAMES, someNames } from '../mail/some-names.ts';
import { printable, unicodeEscape } from '../mail/text.ts';

const WIDEST_GROUP = 36;

/** A group of seats as a table's cell: two names if they are short, or else one. */
export function groupCell(names: string[]): string {
  const two = someNames(names, 2);
  return two.length <= WIDEST_GROUP ? two : someNames(names, 1);
}

/** JSON.stringify, but also escapes C1 and bidirectional controls, since the output may go to a terminal. */
export function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, unicodeEscape);
}

/** A deep copy with every string made printable, for showing to a model. */
export function printableCopy<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, field) => (typeof field === 'string' ? printable(field.toWellFormed()) : field)),
  );
}

/** Default values, which TOON output omits. */
const DEFAULTS: Record<string, unknown> = {
  verified: true,
  salience: 'normal',
  reply: 'optional',
  status: 'active',
  ephemeral: false,
  rung: false,
  more: false,
};
/** Fields whose null is worth printing: it means unread, unanswered, or no remote. */
const PRINTED_NULLS = ['seen', 'acked', 'answered', 'remote'];

function isWorthPrinting(name: string, value: unknown): boolean {
  return value === null ? PRINTED_NULLS.includes(name) : value !== undefined && value !== DEFAULTS[name];
}

/**
 * Flattens the rows and gives them the same columns, which TOON needs for a table. Omits columns with only defaults.
 */
function tabulate(rows: Record<string, unknown>[]): Record<string, unknown>[] {
  const cell = (value: unknown): unknown =>
    Array.isArray(value) ? someNames(value, MAX_NAMES, ' ') || null : (value ?? null);
  const columns = [...new Set(rows.flatMap(Object.keys))].filter((column) =>
    rows.some((row) => isWorthPrinting(column, cell(row[column]))),
  );
  return rows.map((row) => Object.fromEntries(columns.map((column) => [column, cell(row[column])])));
}

/** The output for a model. Unlike JSON, it omits empty and default fields. */
export function toToon(value: object): string {
  const isRows = (field: unknown): field is Record<string, unknown>[] =>
    Array.isArray(field) && typeof field[0] === 'object';
  const fields = Object.entries(printableCopy(value))
    .filter(([name, field]) => isWorthPrinting(name, field))
    .map(([name, field]) => [name, isRows(field) ? tabulate(field) : field]);
  return encode(Object.fromEntries(fields));
}

/** Whether a thread has a label that someone chose, rather than its first message's id. */
export function isLabel(thread: string): boolean {
  return !/^[0-9a-v]{16}$/.test(thread);
}
