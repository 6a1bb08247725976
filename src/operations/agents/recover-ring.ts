import { MailboxError } from '../../mail/errors.ts';
import { splitReader } from '../../mail/names.ts';
import { showSeat } from '../../mail/roster.ts';
import { isoTime, oneLine } from '../../mail/text.ts';
import { findMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { getOccupant, type Occupant } from '../../store/local/occupants.ts';
import type { RingEvent, RingState } from '../../store/local/ring-states.ts';
import { nextState } from '../../store/local/ring-states.ts';
import type { Ring } from '../../store/local/rings.ts';
import {
  advance,
  countRings,
  getRing,
  isToken,
  messagesOf,
  ringOf,
  ringsChangedSince,
  ringsIn,
} from '../../store/local/rings.ts';
import { requireWritable, type Store } from '../../store/store.ts';
import { attentionItems, markAbandonedRingsUnclear } from '../../wake/attention.ts';
import { lastUnmuted } from '../../wake/collect.ts';
import { ringReaders } from '../../wake/doorbell.ts';
import { observe } from '../../wake/gate.ts';
import { serverOf } from '../../wake/multiplexers/all.ts';
import { attemptOn, holdsOnly, submitLine, waitUntilGone } from '../../wake/typing.ts';
import type { Context } from '../call/context.ts';
import { DEFAULT_LIMIT } from '../reading/message-view.ts';

export const RECOVERIES = ['complete', 'discard', 'withdraw', 'requeue'] as const;
export type Recovery = (typeof RECOVERIES)[number];

export interface RingView {
  token: string;
  seat: string;
  state: RingState;
  since: string;
  reason: string | null;
  route: string | null;
  attention: boolean;
  messages: string[];
  /** What was pasted, while it may still be in the composer. */
  line: string | null;
}

function viewOfRing(store: Store, ring: Ring, attention = attentionItems(store)): RingView {
  const { token, state, reason = null, route = null } = ring;
  return {
    token,
    seat: showSeat(readRoster(store.index), splitReader(ring.reader).seat),
    state,
    since: isoTime(ring.changed),
    reason,
    route,
    attention: attention.some((item) => item.token === token),
    messages: messagesOf(store, ring, 'listed').map(({ id }) => id),
    line: ring.attempt?.line ?? null,
  };
}

/** Lists the unfinished rings, then the most recent finished ones. */
export function listRings({ store }: Context, { limit = DEFAULT_LIMIT } = {}): { rings: RingView[]; total: number } {
  const attention = attentionItems(store);
  const all = [...ringsIn(store, ['unclear', 'held', 'typing', 'muted']), ...ringsChangedSince(store, 0, limit || -1)];
  const rings = [...new Map(all.map((ring) => [ring.token, ring])).values()].slice(0, limit || undefined);
  return { rings: rings.map((ring) => viewOfRing(store, ring, attention)), total: countRings(store) };
}

/** Finds a ring by its token, or by the id of a message that has only one ring. */
function findRing(store: Store, typed: string): Ring {
  markAbandonedRingsUnclear(store);
  const name = typed.trim().toLowerCase();
  const message = isToken(name) ? undefined : findMessage(store.index, name);
  const [ring, ...others] = (
    message?.recipients.map((reader) => ringOf(store, message.id, reader)) ?? [getRing(store, name)]
  ).filter((found) => found !== undefined);
  if (ring && others.length === 0) return ring;
  throw new MailboxError(
    ring ? 'ambiguous' : 'not_found',
    `${oneLine(typed, 40)} names ${ring ? 'several rings' : 'no ring'}. \`mailbox wake list\` shows their tokens.`,
  );
}

export function showRing({ store }: Context, token: string): RingView {
  return viewOfRing(store, findRing(store, token));
}

function refuse(ring: Ring, event: RingEvent): never {
  const allowed = RECOVERIES.filter((recovery) => nextState(ring.state, recovery));
  const wayOut = allowed.length > 0 ? `Use one of: ${allowed.join(', ')}.` : 'There is nothing to recover.';
  throw new MailboxError('not_allowed', `Cannot ${event} ${ring.token}, which is ${ring.state}. ${wayOut}`);
}

function paneHoldingLine(store: Store, ring: Ring): { occupant: Occupant; line: string } {
  const { occupant: id = '', line = '' } = ring.attempt ?? {};
  const occupant = getOccupant(store, id);
  const seen = occupant && observe(occupant, store.env);
  // A clipped composer shows only its end, so someone's text may be hidden before our line.
  if (occupant && seen && holdsOnly(seen, line) && !seen.clipped) return { occupant, line };
  throw new MailboxError(
    'pane',
    `No key was sent: ${seen?.obstacle ?? 'the composer does not contain exactly the notice'}. Clear it by hand, then run \`mailbox wake requeue ${ring.token}\` or claim the mail.`,
  );
}

export async function recoverRing(context: Context, recovery: Recovery, token: string): Promise<RingView> {
  const { store, warn } = context;
  requireWritable(store);
  const ring = findRing(store, token);
  if (!nextState(ring.state, recovery)) refuse(ring, recovery);
  if (recovery === 'complete') {
    const { occupant, line } = paneHoldingLine(store, ring);
    await submitLine(
      store,
      advance(store, ring, 'complete', { attempt: attemptOn(occupant, line) }) ?? refuse(ring, recovery),
      occupant,
      line,
    );
  } else if (recovery === 'discard') {
    const { occupant, line } = paneHoldingLine(store, ring);
    if (occupant.pane) serverOf(occupant.pane, store.env).erase(occupant.pane.id, [...line].length);
    if (!(await waitUntilGone(store, occupant, line)))
      throw new MailboxError('pane', 'The notice is still in the composer. Clear it by hand.');
    advance(store, ring, 'discard');
  } else {
    if (!advance(store, ring, recovery, { spawned: undefined })) refuse(getRing(store, ring.token) ?? ring, recovery);
    if (recovery === 'requeue' && ring.state === 'muted') lastUnmuted.set(store, Date.now());
    if (recovery === 'requeue') await ringReaders(store, [ring.reader], { warn });
  }
  return viewOfRing(store, getRing(store, ring.token) ?? ring);
}
