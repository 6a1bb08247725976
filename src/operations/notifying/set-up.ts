// What `init`, `doctor` and `uninstall` do about notifications.
import { constants, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { count, isoTime } from '../../mail/text.ts';
import type { Finding } from '../../setup/part.ts';
import type { Store } from '../../store/store.ts';
import { listedClones } from '../../system/clone-list.ts';
import { permits } from '../../system/files.ts';
import { meansOff, saveOwnSetting } from '../../system/own-config.ts';
import { courierIsAllowed } from '../clone/courier-control.ts';
import { CHANNEL_FORMS, type Channel, channelsOf, notifySettings, parseChannel } from './channels.ts';
import { desktopProgram } from './deliver.ts';
import { ledgersFolder } from './ledger.ts';
import { progressOf, startFromNow } from './new-mail.ts';
import { failureOf } from './notifier.ts';

/** Validates `--notify`. The error quotes no value, since even a mistyped URL is a secret. */
export function parseNotify(given: string[] | undefined): string[] | undefined {
  if (given?.length === 1 && given[0]?.trim() && meansOff(given[0])) return [];
  if (given?.some((value) => !parseChannel(value)))
    throw new MailboxError('usage', `--notify must be ${CHANNEL_FORMS}. Off cannot be combined with another value.`);
  return given?.map((value) => value.trim());
}

/** Replaces the clone's channels. One that stays keeps its pending notifications. Returns the lines to print. */
export function saveNotify(store: Store, values: string[] | undefined): string[] {
  if (!values) return [];
  const earlier = channelsOf(store).map(({ id }) => id);
  const chosen = values.flatMap((value) => parseChannel(value) ?? []);
  // Do this before saving the config, which a running courier picks up at once.
  for (const { id } of chosen) if (!earlier.includes(id)) startFromNow(store, id);
  saveOwnSetting(store, 'notify', values);
  for (const id of earlier) {
    failureOf(id).set(store, undefined);
    if (!chosen.some((channel) => channel.id === id)) progressOf(id).set(store, undefined);
  }
  if (chosen.length === 0) return earlier.length > 0 ? ['Turned notifications off.'] : [];
  const missing = chosen.flatMap((channel) => whyNoDesktop(store, channel) ?? []);
  return [`Notifications go by ${chosen.map(({ name }) => name).join(' and ')}.`, ...missing];
}

export function removeLedgersIfUnused(env: NodeJS.ProcessEnv): void {
  if (listedClones(env).length === 0) rmSync(ledgersFolder(env), { recursive: true, force: true });
}

function whyNoDesktop({ env }: Store, { kind }: Channel): string | undefined {
  const isThere = (folder: string): boolean => permits(join(folder, desktopProgram()), constants.X_OK);
  if (kind !== 'desktop' || env.PATH?.split(':').some(isThere)) return undefined;
  return `${desktopProgram()} is not on PATH, so the desktop cannot be notified. On Linux it comes with libnotify.`;
}

function checkChannel(store: Store, channel: Channel): Omit<Finding, 'name'> {
  const missing = whyNoDesktop(store, channel);
  if (missing)
    return { ok: false, detail: missing, fix: 'Install it, or choose another way: mailbox init --notify <how>' };
  const failure = failureOf(channel.id).get(store);
  if (failure) {
    const { attempts, since, cause } = failure;
    return {
      ok: false,
      detail: `Notifying by ${channel.name} has failed ${count(attempts, 'time')} since ${isoTime(since)}: ${cause}`,
      fix: 'It is retried while the mail is unread. To change the setting or clear this failure: mailbox init --notify <how>',
    };
  }
  const when = courierIsAllowed(store) ? '' : ', but only at `mailbox sync`, since the courier is off';
  return { ok: true, detail: `By ${channel.name}${when}.` };
}

export function checkNotify(store: Store): Finding[] {
  const invalid = notifySettings(store).every(parseChannel)
    ? []
    : [{ ok: false, detail: `mailbox.notify must be ${CHANNEL_FORMS}.`, fix: 'mailbox init --notify <how>' }];
  const checks = channelsOf(store).map((channel) => checkChannel(store, channel));
  return [...invalid, ...checks].map((check) => ({ name: 'notify', ...check }));
}
