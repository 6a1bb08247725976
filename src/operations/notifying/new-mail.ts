// Which of the owners' mail a channel is owed: what is unread, came after the channel was turned on, and is not in its ledger.
import { ownersOn } from '../../mail/roster.ts';
import { readRef } from '../../store/branch/refs.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { getMeta } from '../../store/index/meta.ts';
import { arrivedSince, inboxEntry, lastArrival, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { fact, type Note } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { ownConfigChangedAt } from '../../system/own-config.ts';
import { type Ledger, REMEMBERED_MS } from './ledger.ts';
import { mailKey, mailNotification, type Notification } from './notifications.ts';

interface Progress {
  /** When the channel was turned on. */
  since: number;
  /** Every arrival up to `n` in this build of the index has been dealt with. */
  epoch?: string;
  n?: number;
}

const MOST_FOUND_BY_DATE = 200;
/** Looking through this many arrivals again is cheaper than a write. */
const MOST_LOOKED_AT_AGAIN = 500;

export function progressOf(channelId: string): Note<Progress> {
  return fact(`notified ${channelId}`);
}

/** Until the history is here, what arrives may be old. So there is no position, and dates decide. */
function position(store: Store): Omit<Progress, 'since'> {
  const hasHistory = !store.config.remote || readRef(store, 'base') !== undefined;
  return hasHistory ? { epoch: getMeta(store.index, 'epoch'), n: lastArrival(store.index) } : {};
}

/** What the clone holds now is old mail to this channel. */
export function startFromNow(store: Store, channelId: string): void {
  progressOf(channelId).set(store, { since: Date.now(), ...position(store) });
}

/** Oldest first. When there is none, it notes how far it has looked. */
export function newMailFor(store: Store, channelId: string, ledger: Ledger): Notification[] {
  const { index } = store;
  const noted = progressOf(channelId).get(store);
  // It has no progress if it was turned on with `git config`, or local state was lost.
  const { since, epoch, n = 0 } = noted ?? { since: ownConfigChangedAt(store) };
  const now = position(store);
  const follows = epoch !== undefined && epoch === now.epoch;
  const oldest = Math.max(since, Date.now() - REMEMBERED_MS);
  const unread = (owner: string): StoredMessage[] =>
    follows
      ? arrivedSince(index, owner, n).filter((message) => inboxEntry(index, owner, message)?.unread)
      : listInbox(index, owner, 'unread', {}, MOST_FOUND_BY_DATE).messages.filter(
          ({ date }) => Date.parse(date) >= oldest,
        );
  const found = ownersOn(readRoster(index), store.machine)
    .flatMap((owner) => unread(owner.id).map((message) => ({ owner, message })))
    .sort((a, b) => a.message.n - b.message.n);
  // A message for two of the machine's owners is told once.
  const owed = found.filter(
    ({ message }, at) => message.n !== found[at - 1]?.message.n && !ledger.isDone(mailKey(message.id)),
  );
  const isWorthNoting = !follows || found.length > 0 || (now.n ?? 0) - n > MOST_LOOKED_AT_AGAIN;
  if (owed.length === 0 && isWorthNoting) progressOf(channelId).set(store, { since, ...now });
  else if (!noted) progressOf(channelId).set(store, { since });
  return owed.map(({ owner, message }) => mailNotification(store, owner, message));
}
