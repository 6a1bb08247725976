import { splitReader } from '../mail/names.ts';
import { showSeat } from '../mail/roster.ts';
import { isoTime } from '../mail/text.ts';
import { readRoster } from '../store/index/read-roster.ts';
import type { Ring } from '../store/local/rings.ts';
import { advance, messagesOf, ringsIn } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { lookFor } from '../system/processes.ts';

/** A ring that needs a person's attention. It goes away when its mail is read. */
export interface AttentionItem {
  kind: 'unclear' | 'held' | 'muted';
  token: string;
  seat: string;
  since: string;
  detail: string;
  fix: string;
}

const LONG_HOLD_MS = 10 * 60_000;
/** No ring takes this long, so after it we assume that a hidden ringer process has died. */
const LONGEST_ATTEMPT_MS = 60_000;

/** Marks a ring unclear if its ringer died while typing, since we cannot know how much of the line was typed. */
export function markAbandonedRingsUnclear(store: Store): void {
  for (const ring of store.writable ? ringsIn(store, ['typing']) : []) {
    const ringer = lookFor(ring.attempt?.ringer);
    if (ringer === 'ended' || (ringer === 'hidden' && Date.now() - ring.changed > LONGEST_ATTEMPT_MS))
      advance(store, ring, 'doubt', { reason: 'the process that was typing it was killed' });
  }
}

function describe({ state, token, reason }: Ring): Pick<AttentionItem, 'detail' | 'fix'> {
  if (state === 'unclear') {
    return {
      detail: `A ring has an unclear outcome: ${reason}.`,
      fix: `Look at the pane, then run \`mailbox wake complete|discard|requeue ${token}\`.`,
    };
  }
  if (state === 'held') {
    return {
      detail: `A ring has been held for a long time: ${reason ?? 'nothing has tried it'}.`,
      fix: `Clear the pane, or run \`mailbox wake withdraw ${token}\`.`,
    };
  }
  return {
    detail: 'Two agents keep answering each other, so this one is no longer rung for it.',
    fix: `Read the thread. To let them go on, run \`mailbox wake requeue ${token}\`.`,
  };
}

export function attentionItems(store: Store): AttentionItem[] {
  markAbandonedRingsUnclear(store);
  const roster = readRoster(store.index);
  return ringsIn(store, ['unclear', 'held', 'muted'])
    .filter((ring) => ring.state !== 'held' || Date.now() - ring.changed > LONG_HOLD_MS)
    .filter((ring) => messagesOf(store, ring, 'unread').length > 0)
    .map((ring) => ({
      kind: ring.state as AttentionItem['kind'],
      token: ring.token,
      seat: showSeat(roster, splitReader(ring.reader).seat),
      since: isoTime(ring.changed),
      ...describe(ring),
    }));
}
