import { MailboxError } from '../../mail/errors.ts';
import { readerOf } from '../../mail/names.ts';
import { labelOf } from '../../mail/roster.ts';
import { MAIN_PANE, occupantOf, saveOccupant } from '../../store/local/occupants.ts';
import { attachedPresence } from '../../store/local/presences.ts';
import { requireWritable } from '../../store/store.ts';
import { callerAsOccupant, occupantOfPane, retryUnboundRings } from '../../wake/bind.ts';
import { findWhereabouts } from '../../wake/whereabouts.ts';
import { requireCaller } from '../call/caller.ts';
import type { Context } from '../call/context.ts';

export interface Attached {
  pane: string | null;
  /** With `--owner`: the owner, and the seat whose agent is now rung for that owner's mail. */
  owner?: string;
  presence?: string;
}

async function attachPresence(context: Context): Promise<Attached> {
  const { store } = context;
  const { seat: owner } = await requireCaller({ ...context, track: undefined });
  const { seat, track } = await requireCaller({ ...context, owner: undefined });
  const occupant = occupantOf(store, readerOf(seat.id, track));
  if (seat.type !== 'agent' || !occupant) {
    throw new MailboxError(
      'pane',
      `No agent is bound to ${seat.identity}, so there is nobody to ring. Run \`mailbox register <identity>\` in the agent first.`,
    );
  }
  attachedPresence(owner.id).set(store, occupant.reader);
  retryUnboundRings(store, owner.id);
  return { pane: occupant.pane?.id ?? null, owner: labelOf(owner), presence: labelOf(seat) };
}

/** Chooses where owners' mail is announced: in a pane or, with `--owner`, to the calling agent. */
export async function attach(context: Context, { pane }: { pane?: string } = {}): Promise<Attached> {
  const { store } = context;
  requireWritable(store);
  if (context.owner !== undefined) return attachPresence(context);
  const occupant =
    pane === undefined ? callerAsOccupant(store.env, await findWhereabouts(context)) : occupantOfPane(store.env, pane);
  if (!occupant?.pane)
    throw new MailboxError(
      'pane',
      'This is not inside a tmux or herdr pane. Run it in the pane where owners should be told of mail, or pass --pane <id>.',
    );
  saveOccupant(store, { id: MAIN_PANE, harness: occupant.harness, process: occupant.process, pane: occupant.pane });
  retryUnboundRings(store);
  return { pane: occupant.pane.id };
}
