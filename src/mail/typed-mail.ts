import matter from 'gray-matter';
import { parse } from 'yaml';
import { EVERYONE, splitAddresses } from './addresses.ts';
import { id as isId } from './field-checks.ts';
import { LIMITS } from './limits.ts';
import { BadFile } from './record-kinds.ts';
import { type MessageRecord, REPLY_POLICIES, SALIENCES } from './records.ts';
import { firstLine, oneLine } from './text.ts';

export type TypedMail = { addresses: string[] } & Pick<
  MessageRecord,
  'subject' | 'summary' | 'thread' | 'replyTo' | 'reply' | 'salience' | 'measured' | 'body'
>;

const MAX_FRONT_MATTER = 64 * 1024;
/** Regular expressions here and in gray-matter take quadratic time on a long run of whitespace. */
const LONG_GAP = /\s{200}/;
const MISSING_TO = '`to` is missing. Start the file with the three lines `---`, `to: <seat>` and `---`';

/** Splits the file without parsing the front matter, because gray-matter would evaluate a `---js` block. */
function splitFrontMatter(file: string): { frontMatter: string; body: string } {
  const text = file.replace(/\r\n?/g, '\n').trimStart();
  const opening = /^-{3,}[ \t]*(?:ya?ml[ \t]*)?\n/i.exec(text)?.[0];
  if (!opening) throw new BadFile(MISSING_TO);
  const closed = text.slice(opening.length - 1).replace(/\n(?:-{3,}|\.{3})[^\S\n]*(?=\n|$)/, '\n---');
  const length = closed.search(/\n---(\n|$)/);
  if (length < 0) throw new BadFile('its front matter never ends. Put a line of `---` before the body');
  if (length > MAX_FRONT_MATTER || LONG_GAP.test(closed.slice(0, length)))
    throw new BadFile('its front matter is over 64 KB, or has 200 or more spaces in a row');
  const parts = matter(`---${closed}`, { engines: { yaml: () => ({}) } });
  return { frontMatter: parts.matter, body: parts.content };
}

/** Splits front matter into raw values, with continuation lines. Names are lower-cased, without `-`, `_` or spaces. */
function splitFields(frontMatter: string): Map<string, string> {
  const fields = new Map<string, string>();
  const indent = /^([ \t]*)[^\s#]/m.exec(frontMatter)?.[1]?.length ?? 0;
  let last: string | undefined;
  for (const line of frontMatter.split('\n')) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, space = '', spelling, value = ''] = /^(\s*)["']?([a-z][\w -]*?)["']?\s*[:：](.*)$/is.exec(line) ?? [];
    const name = spelling?.toLowerCase().replace(/[ _-]/g, '');
    const continues = space.length > indent && /^\s*([|>].?\s*)?(\n|$)/.test(fields.get(last ?? '') ?? 'none');
    if (name && !continues) {
      if (fields.has(name)) throw new BadFile(`it has two \`${spelling}\` lines. Keep one`);
      fields.set(name, value);
      last = name;
    } else if (last && /^[\s\]-]/.test(line)) {
      fields.set(last, `${fields.get(last)}\n${line}`);
    } else {
      throw new BadFile(`the front matter line ${JSON.stringify(oneLine(line, 40))} is not \`name: value\``);
    }
  }
  return fields;
}

/**
 * Quoted strings and block scalars are parsed as YAML. Other values are literal, since YAML would cut `Fix #12` short.
 */
function textOf(fields: Map<string, string>, name: string): string | undefined {
  const typed = fields.get(name)?.trim();
  if (!typed) return undefined;
  if (typed.length > LIMITS.headerCharacters) throw new BadFile(`its \`${name}\` is too long`);
  if (!/^("([^"\\]|\\.)*"$|'([^']|'')*'$|[|>][+-]?\s*\n)/s.test(typed)) return typed.replace(/\s*\n\s*/g, ' ');
  try {
    return parse(`value: ${typed}`, { schema: 'failsafe', logLevel: 'error' }).value.trim();
  } catch {
    throw new BadFile(`its \`${name}\` is not valid YAML. Remove the quotes, or double each backslash`);
  }
}

function choiceOf<T extends string>(fields: Map<string, string>, name: string, choices: readonly T[]): T | undefined {
  const typed = textOf(fields, name)
    ?.replace(/\s+#.*/, '')
    .toLowerCase();
  if (typed === undefined || choices.includes(typed as T)) return typed as T | undefined;
  throw new BadFile(`its \`${name}\` is ${JSON.stringify(oneLine(typed, 40))}. Use one of ${choices.join(', ')}`);
}

function addressesOf(fields: Map<string, string>): string[] {
  const words = `${fields.get('to') ?? ''}\n${fields.get('cc') ?? ''}`
    .replace(/\s#.*|<[^<>@]*@[^<>]*>/g, '')
    .replace(/\b(role|track):[ \t]+/gi, '$1:')
    .split(/[\s,;&[\]"'“”‘’]+/)
    .map((word) => word.replace(/^@|\.$/g, ''))
    .filter((word) => !/^(-|and)$/i.test(word));
  return splitAddresses(words.map((word) => (/^(everyone|everybody|--all)$/i.test(word) ? EVERYONE : word)));
}

/** Parses typed mail: an unsigned message written by hand in an editor or on a forge. Throws BadFile with the cause. */
export function parseTypedMail(file: string): TypedMail {
  if (file.includes('\0')) throw new BadFile('it is binary, or not saved as UTF-8');
  const { frontMatter, body } = splitFrontMatter(file);
  const fields = splitFields(frontMatter.replaceAll('\u00a0', ' '));
  const addresses = addressesOf(fields);
  if (addresses.length === 0) throw new BadFile(MISSING_TO);
  if (!body.trim()) throw new BadFile('it has no body. Write the message after the second `---`');
  if (Buffer.byteLength(body) > LIMITS.bodyBytes) throw new BadFile('its body is over the limit of 1 MB');
  const replyTo = (textOf(fields, 'replyto') ?? textOf(fields, 'inreplyto'))?.toLowerCase();
  if (replyTo && !isId(replyTo)) throw new BadFile('its `reply-to` is not a full 16-character message id');
  return {
    addresses,
    subject: textOf(fields, 'subject') ?? textOf(fields, 'title') ?? firstLine(body),
    summary: textOf(fields, 'summary'),
    thread: textOf(fields, 'thread'),
    replyTo,
    reply: choiceOf(fields, 'reply', REPLY_POLICIES),
    salience: choiceOf(fields, 'salience', SALIENCES),
    measured: textOf(fields, 'measured'),
    // Editors differ on blank lines around the text and on a final newline.
    body: `${body.replace(/^\s*\n/, '').trimEnd()}\n`,
  };
}
