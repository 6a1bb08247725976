// The optional signal: an ntfy topic that clones ping after a push. It affects only when they fetch.
import { createHash } from 'node:crypto';
import { messageOf } from '../mail/errors.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { NtfyError, parseTopic, publishTo, type Topic } from '../system/ntfy.ts';
import { meansOff, ownSetting } from '../system/own-config.ts';
import { isWithin, MINUTE, SECOND, unlessAhead } from './intervals.ts';

/** ntfy sends a keepalive every 45 s. */
export const LONGEST_SILENCE_MS = 100 * SECOND;
/** Short, because `send` waits for its ping. */
const PING_TIMEOUT_MS = SECOND;
const LONGEST_PING_MS = 3 * SECOND;
const DISTRUST_MS = 15 * MINUTE;

/** When the listener last heard from the server. Unset while it is disconnected. */
export const heardAt = hint<number>('signal-heard');
/** When a fetch last found a push that came with no ping. */
export const unannouncedAt = hint<number>('signal-unannounced');
/** When the topic was last flooded with pings that had nothing to fetch. */
export const floodedAt = hint<number>('signal-flooded');
/** Cleared when a ping succeeds. No ping is sent before `backOffUntil`. */
export const pingFailure = hint<{ cause: string; at: number; attempts: number; backOffUntil?: number }>('signal-ping');

export function signalSetting(store: Store): string | undefined {
  const value = ownSetting(store, 'signal').at(-1);
  return value === undefined || meansOff(value) ? undefined : value;
}

export function signalTopic(store: Store): Topic | undefined {
  const setting = store.config.remote && signalSetting(store);
  return setting ? parseTopic(setting) : undefined;
}

/** Whether pings are arriving reliably, so that polling can slow down. */
export function isSignalTrusted(store: Store): boolean {
  return isWithin(heardAt.get(store), LONGEST_SILENCE_MS) && !isWithin(unannouncedAt.get(store), DISTRUST_MS);
}

/** A ping's body: a hash of the commit id. A clone at that commit can skip the fetch, and outsiders learn nothing. */
export function pingFor(commit = ''): string {
  return createHash('sha256').update(`ping ${commit}`).digest('hex').slice(0, 16);
}

export function sendPing(topic: Topic, commit: string | undefined): Promise<void> {
  // Keep pings from being forwarded to phones.
  const headers = { Firebase: 'no', Priority: 'min' };
  const signal = AbortSignal.timeout(LONGEST_PING_MS);
  return publishTo(topic, { headers, body: pingFor(commit), timeoutMs: PING_TIMEOUT_MS, signal });
}

/** Pings the topic, if one is set. It never throws or retries. */
export async function announcePush(store: Store, commit: string): Promise<void> {
  const started = Date.now();
  const last = pingFailure.get(store);
  try {
    const topic = signalTopic(store);
    if (!topic || unlessAhead(last?.backOffUntil, 5 * MINUTE) > started) return;
    await sendPing(topic, commit);
    pingFailure.set(store, undefined);
  } catch (error) {
    // Back off only after a rate limit or a timeout. A refused connection fails fast, so trying again costs nothing.
    const isCostly = (error instanceof NtfyError && error.status === 429) || Date.now() - started >= PING_TIMEOUT_MS;
    const attempts = (last?.attempts ?? 0) + 1;
    const backOffUntil = isCostly ? Date.now() + Math.min(5 * SECOND * 2 ** attempts, 5 * MINUTE) : undefined;
    pingFailure.set(store, { cause: messageOf(error), at: Date.now(), attempts, backOffUntil });
  }
}
