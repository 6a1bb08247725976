import { distance } from 'fastest-levenshtein';

/** Up to three known words that `typed` may be a typo of, nearest first. */
export function nearMatches(typed: string, known: Iterable<string>): string[] {
  const tolerance = Math.max(2, Math.floor(typed.length / 3));
  return [...new Set(known)]
    .map((word) => ({ word, edits: typed.length > 2 && word.startsWith(typed) ? 1 : distance(typed, word) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3)
    .map(({ word }) => word);
}

export function didYouMean(matches: string[]): string {
  return matches.length > 0 ? ` Did you mean ${matches.join(' or ')}?` : '';
}
