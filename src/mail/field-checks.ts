// Validators for the fields of a record.
import { LIMITS } from './limits.ts';
import { isName, NAME_PATTERN } from './names.ts';

export type Check = (value: unknown) => boolean;

export function matches(pattern: RegExp): Check {
  return (value) => typeof value === 'string' && pattern.test(value);
}

export function oneOf(values: readonly unknown[]): Check {
  return (value) => values.includes(value);
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check, most = Number.POSITIVE_INFINITY): Check {
  return (value) => Array.isArray(value) && value.length <= most && value.every(check);
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const isoDate = matches(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const sha256 = matches(/^[0-9a-f]{64}$/);

export const id: Check = matches(/^[0-9a-v]{16}$/);
export const ids: Check = optional(listOf(id));
export const text: Check = (value) => typeof value === 'string' && value.length <= LIMITS.headerCharacters;
export const name: Check = (value) => typeof value === 'string' && isName(value);
export const label: Check = matches(new RegExp(`^${NAME_PATTERN}/${NAME_PATTERN}$`));
export const reader: Check = matches(new RegExp(`^[0-9a-f]{24}/${NAME_PATTERN}(#${NAME_PATTERN})?$`));
export const seat: Check = (value) => reader(value) && !String(value).includes('#');
export const holdId: Check = matches(/^[0-9a-v]{16}\.\d{1,3}$/);
export const poolEntry: Check = (value) =>
  reader(value) || value === 'all' || (typeof value === 'string' && value.startsWith('role:') && name(value.slice(5)));
export const whole: Check = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
export const flag: Check = optional(oneOf([true, false]));
export const date: Check = (value) => isoDate(value) && !Number.isNaN(Date.parse(String(value)));
export const datesById: Check = (value) =>
  isObject(value) && Object.entries(value).every(([key, at]) => id(key) && date(at));
export const attachment: Check = (value) =>
  isObject(value) && text(value.name) && whole(value.size) && sha256(value.sha256);
