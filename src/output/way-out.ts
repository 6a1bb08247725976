// Errors and warnings are written for the command line, and reworded here for the other surfaces. That relies on four
// conventions: the cause is the first sentence, a field is a bare `--flag`, a command is in backticks, and alternatives
// are "A, B, or C."
import { type Fields, flagOf } from '../mail/input.ts';
import * as OPERATIONS from '../operations/all.ts';
import { sentencesOf } from './said.ts';

/** Quoted text is matched first, so that flags inside it are skipped. MAILBOX_SEAT counts as `--as`. */
const MENTION = /`[^`]*`|"(?:[^"\\]|\\.)*"|(?<![^\s(])(--[a-z][a-z-]*)(?: <[^>]*>(?!\/))?|(MAILBOX_SEAT)/g;

const byFlag = (fields: Fields): [string, string][] =>
  Object.entries(fields).map(([name, field]) => [flagOf(name, field), name]);

/** A flag that is not in this map is left alone, since it may be part of git's output. */
const OUR_FLAGS = new Map(Object.values(OPERATIONS).flatMap(({ input }) => byFlag(input)));

function keepAlternatives(sentence: string, isPossible: (clause: string) => boolean): string[] {
  if (isPossible(sentence)) return [sentence];
  const kept = sentence.includes(', or ')
    ? sentence
        .replace(/\.$/, '')
        .split(/, (?:or )?/)
        .filter(isPossible)
    : [];
  const joined = kept.map((clause, at) => (at > 0 && at === kept.length - 1 ? `or ${clause}` : clause)).join(', ');
  return joined ? [`${joined.charAt(0).toUpperCase()}${joined.slice(1).replace(' either ', ' ')}.`] : [];
}

/** Converts `reply k3v9 --body <why>` to `reply({id: "k3v9", body: <why>})`. Undefined if no tool has those fields. */
function asToolCall(line: string, tools: Record<string, Fields>): string | undefined {
  const [start = '', ...flags] = line.split(/ (?=--)/);
  const [name = '', ...operands] = start.split(' ');
  const fields = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!fields) return undefined;
  const names = new Map(byFlag(fields));
  const given = flags.map((words) => [names.get(words.replace(/ .*/, '')), words.replace(/^\S+ ?/, '')]);
  if (operands.length > 0) given.unshift([Object.keys(fields).find((key) => fields[key]?.operand), operands.join(' ')]);
  if (given.some(([key]) => !key)) return undefined;
  const pairs = given.map(([key, value]) => `${key}: ${value ? value.replace(/^[^<"].*/, '"$&"') : true}`);
  return `${name}(${pairs.length > 0 ? `{${pairs.join(', ')}}` : ''})`;
}

/**
 * Rewords an error for a caller that has only the `offered` fields, and drops suggestions that need any other. A
 * command with no equivalent in `tools` stays a shell command.
 */
export function reword(text: string, offered: Fields, tools: Record<string, Fields> = {}): string {
  const names = new Map(byFlag(offered));
  const isPossible = (clause: string): boolean =>
    [...clause.matchAll(MENTION)].every(([, flag = '', variable]) =>
      variable ? names.has('--as') : names.has(flag) || !OUR_FLAGS.has(flag),
    );
  const [cause = '', ...waysOut] = sentencesOf(text);
  return [cause, ...waysOut.flatMap((sentence) => keepAlternatives(sentence, isPossible))]
    .join(' ')
    .replace(MENTION, (mention, flag = '') => {
      const spelled = mention.startsWith('`mailbox ')
        ? asToolCall(mention.slice('`mailbox '.length, -1), tools)
        : (names.get(flag) ?? OUR_FLAGS.get(flag));
      return spelled ? `\`${spelled}\`` : mention;
    });
}
