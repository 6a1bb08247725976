export const MAX_NAMES = 10;

/** Joins the first `most` names, and counts the rest. */
export function someNames(names: string[], most = MAX_NAMES, separator = ', '): string {
  return names.slice(0, most).join(separator) + (names.length > most ? ` and ${names.length - most} more` : '');
}
