// Keeps the clone's one connection to the signal topic, and fetches on each ping.

import { readRef } from '../store/branch/refs.ts';
import { tryLock } from '../store/lock.ts';
import type { Store } from '../store/store.ts';
import { NtfyError, readTopic, type Topic } from '../system/ntfy.ts';
import { pause } from '../system/pause.ts';
import { exchange } from './exchange.ts';
import { isWithin, MINUTE, retryTime, SECOND } from './intervals.ts';
import { fetchInterval } from './pace.ts';
import { floodedAt, heardAt, LONGEST_SILENCE_MS, pingFor, signalTopic, unannouncedAt } from './signal.ts';
import { fetchFailure, lastFetch } from './sync-notes.ts';

/** This many pings cause immediate fetches. Further ones are limited to the fastest polling rate. */
const BURST = 10;
const TIME_FOR_A_PING_TO_COME_MS = 10 * SECOND;
const MAX_PINGS_REMEMBERED = 100;
const NOTE_HEARING_EVERY_MS = 20 * SECOND;
const REST_AFTER_A_FLOOD_MS = MINUTE;

/** Fetches for the pings of one connection. It also detects floods, and pushes that came with no ping. */
class PingFollower {
  private readonly store: Store;
  /**
   * The latest unhandled ping. The initial one has no text, and forces a fetch of whatever we missed before connecting.
   */
  private pending: { at: number; text?: string } | undefined = { at: Date.now() };
  private announced: string[] = [];
  private fetches: { at: number; foundNothing: boolean }[] = [];
  private tip = { ping: '', since: 0, isChecked: false };
  private wake = new AbortController();

  constructor(store: Store) {
    this.store = store;
  }

  hear(text: string): void {
    this.announced = [...this.announced.slice(-MAX_PINGS_REMEMBERED), text];
    // Keep the text undefined until the initial fetch is done, so that a ping cannot cancel that fetch.
    this.pending = { at: Date.now(), text: this.pending && this.pending.text === undefined ? undefined : text };
    this.wake.abort();
  }

  /** Returns when the signal aborts, or the topic is flooded. */
  async follow(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.wake.abort());
    while (!signal.aborted && !this.isFlooded) {
      this.wake = new AbortController();
      if (!this.pending) this.checkTipWasPinged();
      else if (this.mayFetch) await this.fetchFor(this.pending, signal);
      await pause(SECOND, this.wake.signal);
    }
  }

  get isFlooded(): boolean {
    return this.fetches.filter(({ at, foundNothing }) => foundNothing && isWithin(at, MINUTE)).length === BURST;
  }

  private get mayFetch(): boolean {
    const isHurried = isWithin(this.fetches.at(-BURST)?.at, BURST * fetchInterval(this.store, true));
    return !isHurried && retryTime(fetchFailure.get(this.store)) <= Date.now();
  }

  private get basePing(): string {
    return pingFor(readRef(this.store, 'base'));
  }

  private async fetchFor(ping: { at: number; text?: string }, signal: AbortSignal): Promise<void> {
    const { store } = this;
    const before = this.basePing;
    const isDone = (): boolean => {
      const { at = 0 } = lastFetch.get(store) ?? {};
      return this.basePing === ping.text || (at > ping.at && at <= Date.now());
    };
    if (!isDone()) {
      if (await exchange(store, { fetch: true, byPoll: true, signal, isDone })) return;
      this.fetches = [...this.fetches.slice(1 - BURST), { at: Date.now(), foundNothing: this.basePing === before }];
    }
    if (ping.text === undefined) this.announced.push(this.basePing);
    if (this.pending === ping) this.pending = undefined;
  }

  private checkTipWasPinged(): void {
    const ping = this.basePing;
    if (ping !== this.tip.ping) this.tip = { ping, since: Date.now(), isChecked: false };
    this.tip.isChecked ||= this.announced.includes(ping);
    if (this.tip.isChecked || isWithin(this.tip.since, TIME_FOR_A_PING_TO_COME_MS)) return;
    this.tip.isChecked = true;
    unannouncedAt.set(this.store, Date.now());
  }
}

/** Listens until the connection ends. Returns the least time to wait before reconnecting. */
async function listenOnce(store: Store, topic: Topic, signal: AbortSignal): Promise<number> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  let follower: PingFollower | undefined;
  let following: Promise<void> | undefined;
  let notedAt = 0;
  signal.addEventListener('abort', end);
  try {
    const events = readTopic(topic, { timeoutMs: LONGEST_SILENCE_MS, signal: ending.signal });
    for await (const { event, message = '' } of events) {
      if (event === 'open' && !follower) {
        follower = new PingFollower(store);
        // Ignore errors: the poll's own fetch hits the same error and reports it.
        following = follower.follow(ending.signal).then(end, end);
      }
      if (event === 'message') follower?.hear(String(message));
      if (!follower || isWithin(notedAt, NOTE_HEARING_EVERY_MS)) continue;
      notedAt = Date.now();
      heardAt.set(store, notedAt);
    }
  } catch (error) {
    if (error instanceof NtfyError && String(error.status).startsWith('4')) return 30 * SECOND;
  } finally {
    signal.removeEventListener('abort', end);
    end();
    await following;
    heardAt.set(store, undefined);
  }
  if (!follower?.isFlooded) return 0;
  floodedAt.set(store, Date.now());
  return REST_AFTER_A_FLOOD_MS;
}

/** Only the poller that holds the signal lock listens. The others wait for the lock. */
async function listen(store: Store, topic: Topic, signal: AbortSignal): Promise<void> {
  let unlock = tryLock(store.directory, 'signal');
  for (; !unlock; unlock = tryLock(store.directory, 'signal')) {
    await pause(SECOND / 2, signal);
    if (signal.aborted) return;
  }
  try {
    // Clear the stale value that a killed listener leaves.
    heardAt.set(store, undefined);
    for (let failures = 0; !signal.aborted; failures++) {
      const started = Date.now();
      const stayAwayMs = await listenOnce(store, topic, signal);
      if (!isWithin(started, MINUTE)) failures = 0;
      // Back off with jitter, so that the team's clones do not all reconnect at once.
      await pause(
        Math.max(stayAwayMs, Math.min(SECOND * 2 ** failures, 30 * SECOND) * (0.5 + Math.random() / 2)),
        signal,
      );
    }
  } finally {
    unlock();
  }
}

export class SignalListener {
  private current: { place: string; stop: AbortController; ended: Promise<void> } | undefined;

  /** Starts, stops or restarts the listener to match `mailbox.signal`. */
  async followConfig(store: Store): Promise<void> {
    const topic = signalTopic(store);
    const place = topic && JSON.stringify(topic);
    if (place === this.current?.place) return;
    await this.close();
    if (!topic || !place) return;
    const stop = new AbortController();
    // `listen` fails only on a local file error, which the poll reports.
    this.current = { place, stop, ended: listen(store, topic, stop.signal).catch(() => {}) };
  }

  async close(): Promise<void> {
    this.current?.stop.abort();
    await this.current?.ended;
    this.current = undefined;
  }
}
