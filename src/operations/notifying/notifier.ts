import { messageOf } from '../../mail/errors.ts';
import { refresh } from '../../store/index/refresh.ts';
import { fact, type Note } from '../../store/local/notes.ts';
import { pause } from '../../system/pause.ts';
import type { Context } from '../call/context.ts';
import { bestEffort, explain } from '../call/system-errors.ts';
import { type Channel, channelsOf } from './channels.ts';
import { deliver } from './deliver.ts';
import { Ledger } from './ledger.ts';
import { newMailFor } from './new-mail.ts';
import { alertNotifications, type Notification } from './notifications.ts';

/** Cleared when the channel next succeeds. */
export interface NotifyFailure {
  cause: string;
  since: number;
  at: number;
  attempts: number;
  /** The notification that failed, and how many were waiting. */
  key?: string;
  waiting: number;
}

const LONGEST_RETRY_WAIT_MS = 60_000;
/** Without this delay, two machines could both check the topic and then both post. */
const HEAD_START_MS = 2000;

export function failureOf(channelId: string): Note<NotifyFailure> {
  return fact(`notifyFailure ${channelId}`);
}

/** Whether to back off. A new notification ends the back-off, since the failure may be specific to an earlier one. */
function isBackingOff(failure: NotifyFailure | undefined, waiting: number): boolean {
  if (!failure || waiting > failure.waiting || failure.at > Date.now()) return false;
  return Date.now() - failure.at < Math.min(1000 * 2 ** (failure.attempts - 1), LONGEST_RETRY_WAIT_MS);
}

/** Rotates the list to start after the failed notification, so that it cannot block the others. */
function startingAfter(owed: Notification[], failedKey: string | undefined): Notification[] {
  const next = owed.findIndex(({ key }) => key === failedKey) + 1;
  return [...owed.slice(next), ...owed.slice(0, next)];
}

/** Sends notifications in the background. Channels run independently, so a slow one blocks nothing else. */
export class Notifier {
  private readonly rounds = new Map<string, Promise<unknown>>();
  private readonly stopping = new AbortController();
  private alerts: Notification[] = [];

  /** Starts sending, and returns at once. `now` skips the back-off. */
  look(context: Context, { now = false } = {}): void {
    const channels = channelsOf(context.store);
    if (channels.length > 0) this.alerts = alertNotifications(context.store);
    for (const channel of channels.filter(({ id }) => !this.rounds.has(id))) {
      const round = bestEffort(context, 'Notifying', () => this.sendAll(context, channel, now));
      this.rounds.set(
        channel.id,
        round.then(() => this.rounds.delete(channel.id)),
      );
    }
  }

  async finish(): Promise<void> {
    await Promise.all(this.rounds.values());
  }

  /** Abandons deliveries in progress. The next courier finds their outcome in the ledger. */
  stop(): Promise<void> {
    this.stopping.abort();
    return this.finish();
  }

  /** Sends until nothing is left or a delivery fails. */
  private async sendAll({ store, warn }: Context, channel: Channel, now: boolean): Promise<void> {
    const { signal } = this.stopping;
    const ledger = new Ledger(store.env, channel.id);
    const failure = failureOf(channel.id);
    const hasWaitedFor = new Set<string>();
    const mustWait = ({ key, isSecond }: Notification): boolean =>
      channel.kind === 'ntfy' && Boolean(isSecond) && !hasWaitedFor.has(key);
    // Recompute after each delivery: mail may have been read, or the channel turned off.
    while (!signal.aborted && channelsOf(store).some(({ id }) => id === channel.id)) {
      await refresh(store);
      const owed = [...this.alerts.filter(({ key }) => !ledger.isDone(key)), ...newMailFor(store, channel.id, ledger)];
      const last = failure.get(store);
      if (owed.length === 0 || (!now && isBackingOff(last, owed.length))) return;
      const next = startingAfter(owed, last?.key).find((notification) => !mustWait(notification));
      if (!next) {
        for (const { key } of owed) hasWaitedFor.add(key);
        await pause(HEAD_START_MS, signal);
        continue;
      }
      let unlock: (() => void) | undefined;
      try {
        unlock = ledger.lock();
        if (!unlock) return;
        if (!ledger.isDone(next.key)) await deliver(store, channel, ledger, next, signal);
        if (owed.length === 1) ledger.prune();
      } catch (error) {
        if (signal.aborted) return;
        const { since = Date.now(), attempts = 0 } = last ?? {};
        const cause = messageOf(explain(error));
        failure.set(store, {
          cause,
          since,
          at: Date.now(),
          attempts: attempts + 1,
          key: next.key,
          waiting: owed.length,
        });
        if (now || cause !== last?.cause) warn(`Notifying by ${channel.name} failed, and is tried again: ${cause}`);
        return;
      } finally {
        unlock?.();
      }
      failure.set(store, undefined);
    }
  }
}

/** Sends pending notifications and waits for them. `sync` calls this when the courier is off. */
export function notifyNow(context: Context): Promise<void> {
  const notifier = new Notifier();
  notifier.look(context, { now: true });
  return notifier.finish();
}
