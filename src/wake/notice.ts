import type { MessageHeader } from '../mail/message.ts';
import { identityOf } from '../mail/names.ts';
import { type Roster, showSeat } from '../mail/roster.ts';
import { clip, oneLine } from '../mail/text.ts';
import type { Ring } from '../store/local/rings.ts';

/** Keeps the whole line within 500 characters. Gemini CLI folds a longer paste into a chip, which cannot be verified. */
const MAX_DESCRIPTION = 330;

export function senderOf(roster: Roster, { sender, from }: MessageHeader): string {
  return sender ? showSeat(roster, sender, from) : from;
}

/** Escapes `@`, which makes a harness attach a file, and `|`, which marks the start of our instruction. */
export function describeMessage(roster: Roster, message: MessageHeader, maxCharacters = MAX_DESCRIPTION): string {
  const urgency = message.salience === 'high' ? 'urgent, ' : '';
  const text = `${urgency}from ${oneLine(senderOf(roster, message), 150)}: ${oneLine(message.summary ?? message.subject)}`;
  return clip(text.replace(/[@|]/g, '\\$&'), maxCharacters);
}

type RingName = Pick<Ring, 'token' | 'reader' | 'task' | 'older'>;

function leadOf(messages: MessageHeader[]): MessageHeader {
  return messages.findLast(({ salience }) => salience === 'high') ?? (messages.at(-1) as MessageHeader);
}

function ownerOf(roster: Roster, { reader }: RingName): string | undefined {
  return roster.seats.get(reader)?.type === 'owner' ? identityOf(reader) : undefined;
}

export const areTasks = (messages: MessageHeader[]): boolean => messages.every(({ task }) => task);

/**
 * The command that the ring tells the agent to run. An offer has no task id, since another worker may take it first.
 */
export function instructionFor(roster: Roster, ring: RingName, messages: MessageHeader[], byTool: boolean): string {
  const [action, id, owner] = areTasks(messages)
    ? ['take', ring.task ? undefined : leadOf(messages).id, ownerOf(roster, ring)]
    : ['claim', ring.token];
  const words = byTool
    ? ['call the mailbox MCP tool', action, id && `with id ${id}`, owner && `and owner ${owner}`]
    : ['run: mailbox', action, id, owner && `--owner ${owner}`];
  return words.filter(Boolean).join(' ');
}

/** The instruction at the end of a ring's line. */
export function instructionIn(line: string): string {
  return line.slice(line.lastIndexOf('|'));
}

/**
 * The line that a ring types. It starts and ends with fixed text, so that a sender's summary cannot turn it into a
 * slash command or a shell escape, or open a completion menu that swallows the Enter.
 */
export function noticeLine(roster: Roster, ring: RingName, messages: MessageHeader[], byTool: boolean): string {
  const owner = ownerOf(roster, ring);
  const tag = `[${areTasks(messages) ? 'task' : 'mail'}${owner ? ` for ${owner}` : ''}]`;
  const others = messages.length - 1 + (ring.older ?? 0);
  const more = others > 0 ? ` (and ${others} more)` : '';
  return `${tag} ${describeMessage(roster, leadOf(messages))}${more} | ${instructionFor(roster, ring, messages, byTool)}`;
}
