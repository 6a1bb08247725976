/** Control characters, bidirectional overrides, and tag characters that a model reads but a person cannot see. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** The `<` of a tag that harnesses use for their own messages to a model. Mail must not be able to forge one. */
const HARNESS_TAG =
  /<(?=\s{0,9}\/?\s{0,9}(?:system|hook[-_]|function[-_]|tool[-_]|user[-_]|task-notification|environment_context|antml:))/gi;

/** Escapes unprintable characters, except newlines and tabs. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** Makes text safe to show in a terminal or to a model. It escapes, and never deletes. */
export function printable(text: string): string {
  return visible(text).replace(HARNESS_TAG, '&lt;');
}

/** Escapes one UTF-16 code unit, as in JSON and YAML. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function oneLine(text: string, maxCharacters = Number.POSITIVE_INFINITY): string {
  return clip(printable(text.replace(/\s+/g, ' ').trim()), maxCharacters);
}

export function clip(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  return `${text.slice(0, maxCharacters - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The first non-blank line, which is the default subject and summary. */
export function firstLine(body: string): string {
  return clip(/\S[^\r\n]*/.exec(body)?.[0].trimEnd() ?? '', 200);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function isoTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

/** Strips a byte order mark. Returns undefined if the bytes are not valid UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (text[at] === '\n') line++;
  return line;
}
