// Parses a path pattern into lists of segments, and rejects one that would be slow to compare.
import { MailboxError } from './errors.ts';

const PATTERN_LIMITS = {
  characters: 1024,
  alternatives: 64,
  /** Picomatch backtracks: its cost is the name's length to the power of the number of stars. */
  starsInName: 3,
  /** These two are summed over the alternatives. */
  names: 256,
  wildNames: 96,
} as const;

/** Bounds brace expansion when alternatives repeat, since duplicates do not count towards the limit. */
const MAX_STEPS = 2 * PATTERN_LIMITS.alternatives;

/** Matches any number of folders. */
export const ANY_DEPTH = '**';

/** The prefix that marks a stored pattern as a file, when its name has no extension. */
export const FILE_MARK = './';

/** One result of brace expansion, split into segments. */
export interface Alternative {
  names: string[];
  /** The last segment counts as a file, unless another pattern or a real path uses it as a folder. */
  isFile: boolean;
  /** The last segment, if it has an extension and no other has a dot. Two of these must match for an overlap. */
  fileName?: string;
}

export function isWild(name: string): boolean {
  return name.includes('*') || name.includes('?');
}

/** True of `a.ts` and `a.*`, but not of `.github`, `v1.2` or `[...slug]`. */
export function hasExtension(name: string): boolean {
  return /[^./]\.(?!\d+$)[\w*?+-]+$/.test(name);
}

export function foldCase(text: string): string {
  return text.toLowerCase().replaceAll('ς', 'σ');
}

/** Finds the first innermost `{a,b}`, and returns the offsets of its `{`, its commas and its `}`. */
function findChoice(pattern: string): number[] | undefined {
  const open: number[][] = [];
  for (const { 0: mark, index } of pattern.matchAll(/[{,}]/g)) {
    if (mark === '{') open.push([]);
    open.at(-1)?.push(index);
    const bounds = mark === '}' ? open.pop() : undefined;
    if (bounds && bounds.length > 2) return bounds;
  }
  return undefined;
}

/** Unpaired braces, and braces with no comma such as `{{name}}`, are literal. */
export function expandBraces(pattern: string): string[] {
  if (!pattern.includes('{')) return [pattern];
  if (pattern.split(/[{,}]/).length > MAX_STEPS) throw tooComplex('alternatives in braces', 'alternatives');
  const found = new Set([pattern]);
  let steps = 0;
  for (const text of found) {
    const bounds = findChoice(text);
    if (!bounds) continue;
    found.delete(text);
    const [before, after] = [text.slice(0, bounds[0]), text.slice((bounds.at(-1) ?? 0) + 1)];
    for (const [at, end] of bounds.slice(1).entries())
      found.add(before + text.slice((bounds[at] ?? 0) + 1, end) + after);
    if (found.size > PATTERN_LIMITS.alternatives || ++steps > MAX_STEPS)
      throw tooComplex('alternatives in braces', 'alternatives');
  }
  return [...found];
}

function tooComplex(what: string, limit: keyof typeof PATTERN_LIMITS): MailboxError {
  const cause = `The pattern has too many ${what}: the limit is ${PATTERN_LIMITS[limit]}`;
  return new MailboxError('too_large', `${cause}. Use a simpler pattern, or name the folder.`);
}

function readName(name: string): string {
  if (name === '..') throw new MailboxError('usage', 'A pattern cannot have `..` in braces. Give each path by itself.');
  if (name === ANY_DEPTH || !name.includes('*')) return name;
  const pieces = name.split(/\*+/);
  if (pieces.length - 1 > PATTERN_LIMITS.starsInName) throw tooComplex('`*` wildcards in one name', 'starsInName');
  return pieces.join('*');
}

function readAlternative(text: string, isMarkedFile: boolean): Alternative {
  const names = text
    .split('/')
    .filter((name) => name !== '' && name !== '.')
    .map(readName);
  const last = names.at(-1) ?? '';
  if (hasExtension(last)) {
    const hasDottedFolder = names.slice(0, -1).some((name) => name.includes('.'));
    return { names, isFile: true, fileName: hasDottedFolder ? undefined : last };
  }
  if (last !== ANY_DEPTH) return { names, isFile: isMarkedFile };
  // Drop a trailing `**`, since a pattern covers everything below it. After a wildcard segment keep one `*`, so that
  // only folders match that segment.
  while (names.at(-1) === ANY_DEPTH) names.pop();
  return { names: isWild(names.at(-1) ?? '') ? [...names, '*'] : names, isFile: false };
}

export function refuseUnreadable(pattern: string): void {
  if (pattern.length > PATTERN_LIMITS.characters) throw tooComplex('characters', 'characters');
  if (/[\p{Cc}\u2028-\u202e\u2066-\u2069]/u.test(pattern))
    throw new MailboxError('usage', 'A pattern cannot hold control characters. Give each path by itself.');
  if (pattern.includes('\\'))
    throw new MailboxError('usage', 'A pattern cannot hold a backslash. Put `/` between folders, as in `src/api`.');
}

/** The alternatives of a stored pattern, in lower case. */
export function readPattern(pattern: string): Alternative[] {
  refuseUnreadable(pattern);
  const texts = expandBraces(foldCase(pattern));
  const alternatives = texts.map((text) => readAlternative(text, pattern.startsWith(FILE_MARK)));
  const names = alternatives.flatMap((alternative) => alternative.names);
  if (names.length > PATTERN_LIMITS.names) throw tooComplex('folder and file names', 'names');
  if (names.filter(isWild).length > PATTERN_LIMITS.wildNames) throw tooComplex('wildcards', 'wildNames');
  return alternatives;
}
