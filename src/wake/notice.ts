import type { Harness } from '../harnesses/harness.ts';
import type { MessageHeader } from '../mail/message.ts';
import { identityOf } from '../mail/names.ts';
import { type Roster, showSeat } from '../mail/roster.ts';
import { clip, oneLine } from '../mail/text.ts';

/** Keeps the whole line within 500 characters. Gemini CLI folds a longer paste into a chip, which cannot be verified. */
const MOST_DESCRIPTION = 330;

export function senderOf(roster: Roster, { sender, from }: MessageHeader): string {
  return sender ? showSeat(roster, sender, from) : from;
}

/** A harness attaches the file that `@name` names, unless a backslash comes first. A bare `|` is ours alone. */
export function describeMessage(roster: Roster, message: MessageHeader, mostCharacters = MOST_DESCRIPTION): string {
  const urgency = message.salience === 'high' ? 'urgent, ' : '';
  const text = `${urgency}from ${oneLine(senderOf(roster, message), 150)}: ${oneLine(message.summary ?? message.subject)}`;
  return clip(text.replace(/[@|]/g, '\\$&'), mostCharacters);
}

export function claimInstruction(harness: Harness, token: string): string {
  return harness.writesThroughMcp ? `call the mailbox MCP tool claim with id ${token}` : `run: mailbox claim ${token}`;
}

/**
 * The one line of a ring. It starts and ends with our own words, so no summary can make it a slash command, a shell
 * escape, or something that a completion menu would spend the Enter on.
 */
export function noticeLine(
  roster: Roster,
  ring: { token: string; reader: string },
  messages: MessageHeader[],
  harness: Harness,
): string {
  const lead = messages.findLast(({ salience }) => salience === 'high') ?? (messages.at(-1) as MessageHeader);
  const isForOwner = roster.seats.get(ring.reader)?.type === 'owner';
  const tag = isForOwner ? `[mail for ${identityOf(ring.reader)}]` : '[mail]';
  const more = messages.length > 1 ? ` (and ${messages.length - 1} more)` : '';
  return `${tag} ${describeMessage(roster, lead)}${more} | ${claimInstruction(harness, ring.token)}`;
}
