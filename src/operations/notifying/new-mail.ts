// Finds the owner mail that a channel should notify of: unread, newer than the channel, and not yet in its ledger.

import { readRef } from '../../store/branch/refs.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { getMeta } from '../../store/index/meta.ts';
import { arrivedSince, inboxEntry, lastArrival, type StoredMessage } from '../../store/index/read-messages.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import { fact, type Note } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { ownConfigChangedAt } from '../../system/own-config.ts';
import { type Ledger, REMEMBERED_MS } from './ledger.ts';
import { mailKey, mailNotification, type Notification } from './notifications.ts';

interface Progress {
  /** When the channel was turned on. */
  since: number;
  /** Every arrival up to `n` has been handled. `n` is valid only in the index build `epoch`. */
  epoch?: string;
  n?: number;
}

const MAX_FOUND_BY_DATE = 200;
/** Rescanning this many arrivals is cheaper than saving the position. */
const MAX_LOOKED_AT_AGAIN = 500;

export function progressOf(channelId: string): Note<Progress> {
  return fact(`notified ${channelId}`);
}

/** Empty before the first fetch, which will bring old mail. Messages are then filtered by date instead. */
function position(store: Store): Omit<Progress, 'since'> {
  const hasHistory = !store.config.remote || readRef(store, 'base') !== undefined;
  return hasHistory ? { epoch: getMeta(store.index, 'epoch'), n: lastArrival(store.index) } : {};
}

/** Makes the channel skip all mail that the clone already has. */
export function startFromNow(store: Store, channelId: string): void {
  progressOf(channelId).set(store, { since: Date.now(), ...position(store) });
}

/** Oldest first. If there is none, it saves its position. */
export function newMailFor(store: Store, channelId: string, ledger: Ledger): Notification[] {
  const { index } = store;
  const noted = progressOf(channelId).get(store);
  // There is no saved progress if the channel was set with `git config`, or `state.db` was reset.
  const { since, epoch, n = 0 } = noted ?? { since: ownConfigChangedAt(store) };
  const now = position(store);
  const follows = epoch !== undefined && epoch === now.epoch;
  const oldest = Math.max(since, Date.now() - REMEMBERED_MS);
  const unread = (owner: string): StoredMessage[] =>
    follows
      ? arrivedSince(index, owner, n).filter((message) => inboxEntry(index, owner, message)?.unread)
      : listInbox(index, owner, 'unread', {}, MAX_FOUND_BY_DATE).messages.filter(
          ({ date }) => Date.parse(date) >= oldest,
        );
  const found = localOwners(store)
    .flatMap((owner) => unread(owner.id).map((message) => ({ owner, message })))
    .sort((a, b) => a.message.n - b.message.n);
  // Notify once for a message to two of this machine's owners.
  const owed = found.filter(
    ({ message }, at) => message.n !== found[at - 1]?.message.n && !ledger.isDone(mailKey(message.id)),
  );
  const isWorthNoting = !follows || found.length > 0 || (now.n ?? 0) - n > MAX_LOOKED_AT_AGAIN;
  if (owed.length === 0 && isWorthNoting) progressOf(channelId).set(store, { since, ...now });
  else if (!noted) progressOf(channelId).set(store, { since });
  return owed.map(({ owner, message }) => mailNotification(store, owner, message));
}
