// The optional signal: an ntfy topic on which clones say that they have pushed. It only ever decides when to fetch.
import { createHash } from 'node:crypto';
import { messageOf } from '../mail/errors.ts';
import { hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { NtfyError, parseTopic, publishTo, type Topic } from '../system/ntfy.ts';
import { meansOff, ownSetting } from '../system/own-config.ts';
import { MINUTE, SECOND, unlessAhead } from './intervals.ts';

/** ntfy sends a keepalive every 45 s. */
export const LONGEST_SILENCE_MS = 100 * SECOND;
/** A send waits for its ping. */
const PING_PATIENCE_MS = SECOND;
const LONGEST_PING_MS = 3 * SECOND;
const DOUBT_MS = 15 * MINUTE;

/** When this clone's connection last heard from the server. Absent while there is none. */
export const heardAt = hint<number>('signal-heard');
/** When a fetch last found a push for which no ping had come. */
export const unannouncedAt = hint<number>('signal-unannounced');
/** When pings last kept coming with nothing to fetch. */
export const floodedAt = hint<number>('signal-flooded');
/** It stands until a ping gets through. None is tried before `restsUntil`. */
export const pingFailure = hint<{ cause: string; at: number; attempts: number; restsUntil?: number }>('signal-ping');

export function signalSetting(store: Store): string | undefined {
  const value = ownSetting(store, 'signal').at(-1);
  return value === undefined || meansOff(value) ? undefined : value;
}

export function signalTopic(store: Store): Topic | undefined {
  const setting = store.config.remote && signalSetting(store);
  return setting ? parseTopic(setting) : undefined;
}

export function isWithin(time: number | undefined, spanMs: number): boolean {
  return Date.now() - unlessAhead(time, SECOND) < spanMs;
}

/** Whether pings can be counted on, so that polling may be slow. */
export function isSignalTrusted(store: Store): boolean {
  return isWithin(heardAt.get(store), LONGEST_SILENCE_MS) && !isWithin(unannouncedAt.get(store), DOUBT_MS);
}

/** All that a ping holds. A clone that is at this commit need not fetch, and nobody else learns anything from it. */
export function pingFor(commit = ''): string {
  return createHash('sha256').update(`ping ${commit}`).digest('hex').slice(0, 16);
}

export function sendPing(topic: Topic, commit: string | undefined): Promise<void> {
  // No phone is meant to get it.
  const headers = { Firebase: 'no', Priority: 'min' };
  const signal = AbortSignal.timeout(LONGEST_PING_MS);
  return publishTo(topic, { headers, body: pingFor(commit), patienceMs: PING_PATIENCE_MS, signal });
}

/** Tells the other clones of a push, if there is a signal. It never throws, and is never tried again. */
export async function announcePush(store: Store, commit: string): Promise<void> {
  const started = Date.now();
  const last = pingFailure.get(store);
  try {
    const topic = signalTopic(store);
    if (!topic || unlessAhead(last?.restsUntil, 5 * MINUTE) > started) return;
    await sendPing(topic, commit);
    pingFailure.set(store, undefined);
  } catch (error) {
    // A server that is simply gone costs nothing to ask. One that is slow or limits us does.
    const isCostly = (error instanceof NtfyError && error.status === 429) || Date.now() - started >= PING_PATIENCE_MS;
    const attempts = (last?.attempts ?? 0) + 1;
    const restsUntil = isCostly ? Date.now() + Math.min(5 * SECOND * 2 ** attempts, 5 * MINUTE) : undefined;
    pingFailure.set(store, { cause: messageOf(error), at: Date.now(), attempts, restsUntil });
  }
}
