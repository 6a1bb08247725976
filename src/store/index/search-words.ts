// Tokenising and queries for full-text search. Words match by prefix, and so does each part of an identifier:
// `getUser`, `UserById` and `user_by` all find `getUserById`.
import type { SeatId } from '../../mail/names.ts';
import { bareText, foldText, partsOf, wordsIn } from '../../mail/words.ts';
import type { Database } from '../database.ts';

/** A shorter word matches only exactly or with a plural `s`, since it is a prefix of too many others. */
const SHORTEST_START = 3;

export const WORDS_TABLE = `
  CREATE VIRTUAL TABLE words USING fts5 (
    text, parties, content = '', columnsize = 0,
    tokenize = "unicode61 remove_diacritics 0 categories 'L* N* M* Co'");
  INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, instance)`;

/** Above this many words with one prefix, SQLite's prefix search is faster than listing them. */
const MAX_COMPLETIONS = 48;

/** A longer run of letters is assumed to be encoded data, and is not split into parts. */
const LONGEST_NAME = 64;

/** Han, kana, Hangul, Thai, Lao, Myanmar and Khmer need no spaces, so each character is indexed as a word. */
const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u{20000}-\u{3ffff}]/gu;

function tokenText(text: string): string {
  return foldText(text).replace(UNSPACED, ' $& ').replaceAll('\0', ' ');
}

/** Finds camelCase words. The slow Unicode classes are used only for text with non-ASCII letters. */
function namesIn(text: string): string[] | null {
  if (/[\xc0-\u1fff]/.test(text))
    return text.match(/(?<![\p{LC}\d\p{M}])[\p{LC}\d][\p{Ll}\d\p{M}]{0,64}\p{Lu}[\p{LC}\d\p{M}]{0,64}/gu);
  return /\w[A-Z]/.test(text) ? text.match(/(?<![a-zA-Z\d])[a-zA-Z\d][a-z\d]{0,64}[A-Z][a-zA-Z\d]{0,64}/g) : null;
}

/** The text, plus the suffixes of each camelCase name: `getUserById` adds `UserById ById Id`. */
export function searchableText(text: string): string {
  const endings = new Set<string>();
  for (const name of new Set(namesIn(text))) {
    const parts = name.length > LONGEST_NAME ? [] : partsOf(name);
    for (const [at, part] of parts.entries()) {
      if (at > 0) endings.add(parts.slice(at).join(''));
      if (part.length < SHORTEST_START) endings.add(part);
    }
  }
  return tokenText([text, ...endings].join(' '));
}

/** A track's key in `parties`. The `#` keeps it distinct from seat ids. */
export function trackParty(track: string): string {
  return `#${track}`;
}

/** Encodes a seat as one FTS5 token, so that the search itself can filter by seat. */
export function partyWord(seat: SeatId): string {
  return seat.replace(/[^a-y0-9]/g, (character) => `z${character.charCodeAt(0)}z`);
}

/** The indexed words that extend `start`. It returns at most MAX_COMPLETIONS + 1. */
function completionsOf(index: Database, start: string): string[] {
  const query = `WITH RECURSIVE found (word) AS (
      SELECT ?1 UNION ALL
      SELECT (SELECT term FROM vocabulary WHERE term >= word || ' ' AND term <= ?1 || char(0x10ffff) LIMIT 1)
      FROM found WHERE word IS NOT NULL LIMIT ${MAX_COMPLETIONS + 2})
    SELECT word FROM found WHERE word > ?1`;
  return index.column<string>(query, start);
}

const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;

/**
 * The phrases that match `text` as a prefix. SQLite's prefix search reads every match before it returns one, but whole
 * words are read lazily. So we list the completions when there are few.
 */
function phrasesFor(index: Database, text: string): string[] {
  const { 0: last = '', index: at = 0 } = wordsIn(text).at(-1) ?? {};
  const phrase = text.slice(0, at) + last;
  if (last.length < SHORTEST_START) return (last.length > 1 ? [text, `${phrase}s`] : [text]).map(quoted);
  if (phrase.length > LONGEST_NAME) return [`${quoted(phrase)}*`];
  const completions = completionsOf(index, last);
  if (completions.length > MAX_COMPLETIONS) return [`${quoted(phrase)}*`];
  return [text, ...completions.map((word) => phrase + word.slice(last.length))].map(quoted);
}

/** Builds the FTS5 query. Words are quoted, so input is never syntax. A match needs one party from each of `groups`. */
export function searchQuery(index: Database, typed: string, groups: SeatId[][]): string {
  const all = [...new Set(typed.split(/\s+/))];
  // Punctuation is not indexed, so a term with no letters would make the whole query match nothing.
  const lettered = all.filter((word) => wordsIn(word).length > 0);
  const words = (lettered.length > 0 ? lettered : all).map((word) => {
    const spellings = new Set([word, partsOf(word).join(' '), bareText(word)].map(tokenText));
    return `(${[...spellings].flatMap((text) => phrasesFor(index, text)).join(' OR ')})`;
  });
  const parties = groups.map((seats) => `parties: (${seats.map(partyWord).join(' OR ') || '""'})`);
  return [`text: (${words.join(' AND ')})`, ...parties].join(' AND ');
}
