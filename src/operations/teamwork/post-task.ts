import { type Addressing, resolveRecipients } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { LIMITS } from '../../mail/limits.ts';
import { parseName, type Reader, splitReader } from '../../mail/names.ts';
import { didYouMean } from '../../mail/near-matches.ts';
import { showSeat } from '../../mail/roster.ts';
import { isGroup } from '../../mail/tasks.ts';
import { isLocalSeat } from '../../store/local/local-seats.ts';
import type { Context } from '../call/context.ts';

export interface Pool {
  /** Who may take it: readers, `role:<role>` and `all`. */
  task: string[];
  /** The seats that match the pool now. */
  recipients: Reader[];
}

/**
 * Keeps groups unexpanded in `task`, so that workers who register later can take it. An empty group is only a warning.
 */
export function resolvePool(
  { store, warn }: Context,
  addressing: Addressing,
  addresses: string[],
  here: boolean,
): Pool {
  const isHere = (reader: Reader): boolean => !here || isLocalSeat(store, splitReader(reader).seat);
  const named = resolveRecipients(
    addressing,
    addresses.filter((address) => !isGroup(address)),
  );
  const outsider = named.find((reader) => !isHere(reader));
  if (outsider) {
    const name = showSeat(addressing.roster, splitReader(outsider).seat);
    throw new MailboxError(
      'usage',
      `${name} is not a seat of this clone, so it could never take a task sent with --here.`,
    );
  }

  const groups = addresses
    .filter(isGroup)
    .map((group) => group.replace(/(?<=:).*/s, (role) => parseName('a role', role)));
  const members = groups.flatMap((group) => {
    const { heads } = addressing;
    if (heads && group.includes(':') && !heads.includes(group.slice('role:'.length)))
      throw new MailboxError(
        'not_allowed',
        `\`heads\` in .mailbox keeps mail to ${heads.join(', ')}, so ${group} could never take it.`,
      );
    let [found, near]: [Reader[], string[]] = [[], []];
    try {
      found = resolveRecipients(addressing, [group]).filter(isHere);
    } catch (error) {
      if (!(error instanceof MailboxError) || error.code !== 'unknown_address') throw error;
      near = error.candidates;
    }
    if (found.length === 0)
      warn(
        `No other agent${here ? ' of this clone' : ''} fits ${group} yet, so the task waits for one that does.${didYouMean(near)}`,
      );
    return found;
  });
  return { task: [...named, ...groups], recipients: [...new Set([...named, ...members])].slice(0, LIMITS.recipients) };
}
