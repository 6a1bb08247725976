// Text normalisation for search.
import type { MessageRecord } from './records.ts';

/** Accents, the optional vowels of Hebrew and Arabic, and invisible formatting characters. */
const IGNORED =
  /[\u0300-\u036f]|[\u0591-\u05bd\u05bf\u05c1\u05c2]|[\u064b-\u065f]|\u0640|\u0670|\u00ad|\u200d|\u20e3|[\ufe00-\ufe0f]/g;

/** Letters that NFKD does not decompose, and their usual plain spellings. */
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', đ: 'd', ł: 'l', ı: 'i', ς: 'σ' };

/** Approximates a run of letters and digits. Compiling `\p{L}` would add 4 ms to each search. */
const WORD = /[a-zA-Z\d\xc0-\u1fff\u2c00-\u2dff\u3040-\ud7ff\uf900-\uffdc]+/g;

export function wordsIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(WORD)];
}

/** The text without letter case, accents or differences of width. */
export function foldText(text: string): string {
  if (!/[\x80-\uffff]/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .replace(IGNORED, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[ßæœøđłıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/** Splits a camelCase name: `parseHTTPHeaders` gives `parse`, `HTTP`, `Headers`. */
export function partsOf(name: string): string[] {
  if (name.slice(1) === name.slice(1).toLowerCase()) return [name];
  return name.split(/(?<=[\p{Ll}\p{N}]\p{M}?)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
}

/** Folded, and without `_` or `-`, so that `get_user` matches `getUser`. */
export function bareText(text: string): string {
  return foldText(text).replace(/[_-]/g, '');
}

/** The approximate offset of the first search word in `text`, or 0. */
export function placeOf(typed: string, text: string): number {
  const word = wordsIn(bareText(typed))[0]?.[0] ?? '';
  const exact = text.search(new RegExp(word, 'i'));
  if (exact >= 0) return exact;
  if (!bareText(text).includes(word)) return 0;
  for (const { 0: run, index } of text.matchAll(/\S{1,80}/g)) if (bareText(run).includes(word)) return index;
  return 0;
}

/** The text of a message that search covers. A thread id is left out, but a thread label is included. */
export function searchedText(
  {
    subject,
    summary,
    thread = '',
    attachments = [],
  }: Pick<MessageRecord, 'subject' | 'summary' | 'thread' | 'attachments'>,
  body: string,
): string {
  const label = /^[0-9a-v]{16}$/.test(thread) ? '' : thread;
  return [subject, summary, label, ...attachments.map(({ name }) => name), body].join('\n');
}
