import { createHash } from 'node:crypto';
import type { Store } from '../../store/store.ts';
import { parseTopic, type Topic } from '../../system/ntfy.ts';
import { meansOff, ownSetting } from '../../system/own-config.ts';

type Way = { kind: 'desktop' } | { kind: 'ntfy'; topic: Topic } | { kind: 'command'; command: string };

/** One value of `mailbox.notify`. */
export type Channel = Way & {
  id: string;
  /** Safe to show: it omits the topic's name and the command, which may be secret. */
  name: string;
};

export const CHANNEL_FORMS = "desktop, an ntfy topic's URL such as https://ntfy.sh/<topic>, !<command>, or off";

export function parseChannel(value: string): Channel | undefined {
  const text = value.trim();
  const channel = (way: Way, name: string, place: string): Channel => ({
    ...way,
    name,
    id: createHash('sha256').update(place).digest('hex').slice(0, 16),
  });
  if (/^desktop$/i.test(text)) return channel({ kind: 'desktop' }, 'the desktop', 'desktop');
  if (/^!\s*\S/.test(text)) return channel({ kind: 'command', command: text.slice(1) }, 'a command', text);
  const topic = parseTopic(text);
  // The id ignores credentials, so that failed notifications are retried after the password is corrected.
  return topic && channel({ kind: 'ntfy', topic }, `ntfy at ${topic.url.host}`, topic.url.origin + topic.url.pathname);
}

export function notifySettings(store: Store): string[] {
  return ownSetting(store, 'notify').filter((value) => !meansOff(value));
}

export function channelsOf(store: Store): Channel[] {
  const channels = notifySettings(store).flatMap((value) => parseChannel(value) ?? []);
  return [...new Map(channels.map((channel) => [channel.id, channel])).values()];
}
