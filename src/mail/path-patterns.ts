// The paths, folders and globs that a seat can reserve.
// - A pattern covers what it matches and everything below that.
// - The wildcards are `*`, `?`, `**` and `{a,b}`. They match dot files. Brackets are literal.
// - Matching ignores case, as macOS does, so that every clone reaches the same result.
// - When two patterns are compared, a last segment with an extension counts as a file, so `**.md` does not overlap
//   `src/app.ts`. It counts as a folder only if the other pattern uses it as one, as `next.js/a.ts` does.
// - The stored form marks the exceptions: `./Makefile` is a file, and `next.js/**` a folder.
import { MailboxError } from './errors.ts';
import { alternativesOverlap, pathMatcher } from './pattern-matching.ts';
import {
  type Alternative,
  ANY_DEPTH,
  expandBraces,
  FILE_MARK,
  foldCase,
  hasExtension,
  readPattern,
  refuseUnreadable,
} from './pattern-parts.ts';
import { oneLine } from './text.ts';

/** The stored form: relative to the repository root, with `/` separators. */
export type Pattern = string;

/** Turns a real path into a pattern. Patterns have no escapes, so braces that would expand become `?`. */
function literally(path: string): string {
  return /\{.*,.*\}/.test(path) ? path.replace(/[{}]/g, '?') : path;
}

/** `folder` is the caller's directory, relative to the root. `existing` says whether `typed` exists on disk. */
export function parsePattern(typed: string, folder: string, existing?: 'file' | 'folder'): Pattern {
  // Accept the backslash escapes that other glob syntaxes need.
  const text = typed.replace(/\\(?=[[\]()!+@ ])/g, '');
  refuseUnreadable(text);
  const refusal = (cause: string): MailboxError =>
    new MailboxError('usage', `The pattern ${oneLine(typed, 80)} ${cause}`);
  if (!text.trim()) throw new MailboxError('usage', 'The pattern is empty. Name a file, a folder or a glob.');
  const outside = 'leaves the repository. Name a path inside it.';
  if (/^(\/|~\/|~$)/.test(text)) throw refusal(outside);

  const names = literally(folder).split('/').filter(Boolean);
  let settled = 0;
  for (const name of (existing ? literally(text) : text).split('/')) {
    if (name === '' || name === '.') continue;
    if (name !== '..') {
      names.push(name);
      if (/[*?{}]/.test(name)) settled = names.length;
    } else if (names.length > settled) names.pop();
    else throw refusal(settled > 0 ? 'has `..` after a wildcard. Write it without `..`.' : outside);
  }
  if (expandBraces(names.join('/')).some((choice) => choice.startsWith('/'))) throw refusal(outside);

  let pattern = names.join('/').normalize('NFC') || ANY_DEPTH;
  const isFolder = existing === 'folder' || /(^|\/)\.{0,2}$/.test(text);
  if (isFolder && hasExtension(pattern)) pattern += `/${ANY_DEPTH}`;
  else if (existing === 'file' && !hasExtension(pattern)) pattern = FILE_MARK + pattern;
  readPattern(pattern);
  return pattern;
}

/** Normalises a pattern for comparison, dropping case and the file or folder marker. */
export function patternKey(pattern: Pattern): string {
  return foldCase(pattern).replace(/^\.\/|(\/\*\*)+$/g, '');
}

/** Whether a pattern from a record is valid and within the limits. Check this before comparing it. */
export function checkPattern(stored: unknown): boolean {
  if (typeof stored !== 'string' || stored === '' || stored.startsWith('/')) return false;
  try {
    readPattern(stored);
    return true;
  } catch {
    return false;
  }
}

/** Memoises `compute`. The cache is bounded, for long-running servers. */
function memoised<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= 10_000) known.clear();
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

/** The text before the first wildcard. Comparing it rules out most pairs without parsing them. */
function literalStart(pattern: Pattern): string {
  return foldCase(/^(?:\.\/)?((?:\/?[^*?{/])*)/.exec(pattern)?.[1] ?? '');
}

const foldedPath = memoised((path) => foldCase(path.normalize('NFC')));
const matchersOf = memoised((pattern) => readPattern(pattern).map(pathMatcher));
const outlineOf = memoised((pattern): { start: string; alternatives?: Alternative[] } => ({
  start: literalStart(pattern),
}));

/** `path` is a literal path, relative to the repository root. */
export function covers(pattern: Pattern, path: string): boolean {
  const folded = foldedPath(path);
  // Fast path: if the path lacks any literal part of the pattern, skip parsing it.
  const plainTexts = foldCase(pattern).split(/^\.\/|\{.*\}|[*?/]/);
  if (!plainTexts.every((text) => folded.includes(text))) return false;
  const names = folded.split('/');
  return matchersOf(pattern).some((matches) => matches(names));
}

/** Whether some path could be covered by both. */
export function overlap(a: Pattern, b: Pattern): boolean {
  const left = outlineOf(a);
  const right = outlineOf(b);
  if (!left.start.startsWith(right.start) && !right.start.startsWith(left.start)) return false;
  left.alternatives ??= readPattern(a);
  right.alternatives ??= readPattern(b);
  const others = right.alternatives;
  return left.alternatives.some((one) => others.some((other) => alternativesOverlap(one, other)));
}
