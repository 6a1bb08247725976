// Matches patterns against paths and each other, one segment at a time, to avoid exponential backtracking.
import picomatch from 'picomatch/posix.js';
import { type Alternative, ANY_DEPTH, isWild } from './pattern-parts.ts';

/** The longest file name that common file systems allow. */
const LONGEST_NAME = 255;

/** Whether `piece` matches `text` at `start`, up to the end of either. A `?` in either matches any character. */
function agrees(text: string, piece: string, start: number): boolean {
  for (let at = 0; at < piece.length && start + at < text.length; at++) {
    if (piece[at] !== text[start + at] && piece[at] !== '?' && text[start + at] !== '?') return false;
  }
  return true;
}

/** Compares from the start (0, 1) or from the end (-1, -1), up to the first `*` in either name. */
function agreeUpToStar(a: string, b: string, first: number, step: number): boolean {
  for (let at = first; ; at += step) {
    const left = a.at(at) ?? '*';
    const right = b.at(at) ?? '*';
    if (left === '*' || right === '*') return true;
    if (left !== right && left !== '?' && right !== '?') return false;
  }
}

function endsAgree(a: string, b: string): boolean {
  return agreeUpToStar(a, b, -1, -1) && agreeUpToStar(a, b, 0, 1);
}

/** Whether some name matches both. */
function namesOverlap(a: string, b: string): boolean {
  if (!endsAgree(a, b)) return false;
  const [starred, fixed] = a.includes('*') ? [a, b] : [b, a];
  // If both have a star and their ends agree, one name can contain the middle parts of both.
  if (fixed.includes('*')) return true;
  if (!starred.includes('*')) return a.length === b.length;
  let start = 0;
  for (const piece of starred.split('*')) {
    while (!agrees(fixed, piece, start)) start++;
    start += piece.length;
  }
  return start <= fixed.length;
}

/** Whether `one` has ended in a file where `other` needs a folder, and `other` has only a wildcard there. */
function endsTooSoon(one: Alternative, at: number, other: Alternative, otherAt: number, otherName: string): boolean {
  return one.isFile && at === one.names.length && otherAt < other.names.length && isWild(otherName);
}

export function alternativesOverlap(a: Alternative, b: Alternative): boolean {
  if (a.fileName && b.fileName && !endsAgree(a.fileName, b.fileName)) return false;
  // Breadth-first search over pairs of positions in the two lists. Each pair is visited once.
  const width = b.names.length + 1;
  const reached = new Set([0]);
  for (const state of reached) {
    const i = Math.floor(state / width);
    const j = state % width;
    const left = a.names[i];
    const right = b.names[j];
    if (left === undefined || right === undefined) return true;
    const step = (nextI: number, nextJ: number): void => {
      if (!endsTooSoon(a, nextI, b, nextJ, right) && !endsTooSoon(b, nextJ, a, nextI, left))
        reached.add(nextI * width + nextJ);
    };
    if (left === ANY_DEPTH || right === ANY_DEPTH) {
      step(i + 1, j);
      step(i, j + 1);
    } else if (namesOverlap(left, right)) step(i + 1, j + 1);
  }
  return false;
}

/** Cheap literal checks come first, so that picomatch is rarely loaded. */
function nameMatcher(glob: string): (name: string) => boolean {
  if (!isWild(glob)) return (name) => name === glob;
  if (glob === '*') return () => true;
  const literals = glob.split(/[*?]/);
  let compiled: RegExp | undefined;
  return (name) => {
    let start = 0;
    for (const literal of literals) {
      start = name.indexOf(literal, start);
      if (start < 0) return false;
      start += literal.length;
    }
    if (name.length > LONGEST_NAME || !endsAgree(glob, name)) return false;
    compiled ??= picomatch.makeRe(glob.replace(/[!"$()+@[\]^{|}]/g, '\\$&'), {
      dot: true,
      fastpaths: false,
      flags: 's',
    });
    return compiled.test(name);
  };
}

/** Returns a test of whether the alternative matches a path (split into segments) or one of its parent folders. */
export function pathMatcher({ names }: Alternative): (path: string[]) => boolean {
  const runs: ((name: string) => boolean)[][] = [[]];
  for (const name of names) {
    if (name === ANY_DEPTH) runs.push([]);
    else runs.at(-1)?.push(nameMatcher(name));
  }
  // Match each run of segments between two `**` as early as possible, which leaves the most room for the next.
  return (path) => {
    let start = 0;
    return runs.every((run, position) => {
      for (; start + run.length <= path.length; start++) {
        if (run.every((matches, at) => matches(path[start + at] ?? ''))) {
          start += run.length;
          return true;
        }
        if (position === 0) break;
      }
      return false;
    });
  };
}
