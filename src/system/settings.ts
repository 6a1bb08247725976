import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { MailboxError } from '../mail/errors.ts';
import { isName } from '../mail/names.ts';
import { didYouMean, nearMatches } from '../mail/near-matches.ts';
import { oneLine } from '../mail/text.ts';

/** The team's `.mailbox` file. Nothing in it is executed, or used as a path to write or a server to contact. */
export interface Settings {
  branch?: string;
  /** These two are only suggestions, which `init` prints. */
  remote?: string;
  signal?: string;
  heads?: string[];
  loopLimit?: number;
}

interface Field {
  name: keyof Settings;
  expects: string;
  /** Undefined if the value is invalid. */
  read(words: string[]): Settings[keyof Settings];
}

const single =
  <T>(pattern: RegExp, convert: (word: string) => T) =>
  ([word = '', ...rest]: string[]): T | undefined =>
    rest.length === 0 && pattern.test(word) ? convert(word) : undefined;

function readRoles(words: string[]): string[] | undefined {
  const roles = words.flatMap((word) => word.toLowerCase().split(/\s*[,;]\s*/)).filter(Boolean);
  return roles.length > 0 && roles.every(isName) ? roles : undefined;
}

const FIELDS: Record<string, Field> = {
  branch: { name: 'branch', expects: 'a branch name, as in `branch: mail`', read: single(/^\w[\w./-]*$/, String) },
  remote: {
    name: 'remote',
    expects: 'the URL of a repository, as in `remote: git@example.com:team/mail.git`',
    // `init` prints this in a command to copy, so shell metacharacters are not allowed.
    read: single(/^(?!.*::)[\w./~][\w .:/@~+%-]*$/, String),
  },
  signal: {
    name: 'signal',
    expects: "an ntfy topic's URL with no password, as in `signal: https://ntfy.sh/our-topic`",
    read: single(/^https?:\/\/[\w.-]+(:\d+)?(\/[\w-]{1,64})+\/?$/, String),
  },
  heads: { name: 'heads', expects: 'a list of roles, as in `heads: [master, scribe]`', read: readRoles },
  'loop-limit': {
    name: 'loopLimit',
    expects: 'a whole number, as in `loop-limit: 40`',
    read: single(/^[1-9]\d{0,3}$/, Number),
  },
};

export function parseSettings(text: string): Settings {
  const lineCounter = new LineCounter();
  // Text pasted from a web page may have no-break spaces and a Markdown fence.
  const source = text
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```.*/gm, '');
  const document = parseDocument(source, { lineCounter, schema: 'failsafe', prettyErrors: false });
  const refuse = (offset: number, cause: string): never => {
    throw new MailboxError('bad_settings', `.mailbox line ${lineCounter.linePos(offset).line}: ${cause}`);
  };
  if (/[\0\ufffd]/.test(source)) refuse(source.search(/[\0\ufffd]/), 'this is not UTF-8. Save the file as UTF-8.');
  const [error] = document.errors;
  if (error) refuse(error.pos[0], `${oneLine(error.message, 200)}. Each setting is a line such as \`branch: mail\`.`);
  const { contents } = document;
  if (!contents || (isScalar(contents) && !contents.value)) return {};
  if (!isMap(contents))
    return refuse(contents.range[0], 'expected settings such as `branch: mail`, with a space after the colon.');

  const settings: Record<string, unknown> = {};
  for (const { key, value } of contents.items) {
    const offset = (isNode(key) && key.range?.[0]) || 0;
    const typed = String(key).toLowerCase().replace(/[_ ]/g, '-');
    const field = Object.hasOwn(FIELDS, typed) ? FIELDS[typed] : undefined;
    if (!field) {
      const known = Object.keys(FIELDS);
      const hint = didYouMean(nearMatches(typed, known)) || ` The settings are ${known.join(', ')}.`;
      return refuse(offset, `there is no setting \`${oneLine(typed, 40)}\`.${hint}`);
    }
    if (field.name in settings) refuse(offset, `\`${typed}\` is set twice. Keep one.`);
    const words = (isSeq(value) ? value.items : [value]).map((node) =>
      isScalar(node) ? String(node.value).trim() : '',
    );
    settings[field.name] = field.read(words) ?? refuse(offset, `\`${typed}\` must be ${field.expects}.`);
  }
  return settings;
}
