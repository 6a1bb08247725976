// What `init`, `doctor` and `uninstall` do about the signal.
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { isoTime } from '../../mail/text.ts';
import type { Finding } from '../../setup/part.ts';
import { readRef } from '../../store/branch/refs.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import type { Store } from '../../store/store.ts';
import { isWithin, MINUTE } from '../../sync/intervals.ts';
import { floodedAt, pingFailure, sendPing, signalSetting, unannouncedAt } from '../../sync/signal.ts';
import { parseTopic, readTopic, type Topic } from '../../system/ntfy.ts';
import { meansOff, saveOwnSetting } from '../../system/own-config.ts';
import type { Context } from '../call/context.ts';

const FORMS = "an ntfy topic's URL such as https://ntfy.sh/<topic>, or off";
const FIX = 'mailbox init --signal <url|off>';
const ONLY_SPEED = 'That costs only speed: mail still comes by polling.';
const TIMEOUT_MS = 3000;
const MENTIONED_FOR_MS = 60 * MINUTE;

/** Validates `--signal`. The error does not quote the URL, which is a secret. */
export function parseSignal(given: string | undefined): string[] | undefined {
  if (given === undefined) return undefined;
  if (given.trim() && meansOff(given)) return [];
  if (parseTopic(given)) return [given.trim()];
  throw new MailboxError('usage', `--signal must be ${FORMS}.`);
}

/** Returns the lines to print. */
export function saveSignal(store: Store, values: string[] | undefined): string[] {
  if (!values) return [];
  const wasOn = signalSetting(store) !== undefined;
  saveOwnSetting(store, 'signal', values);
  for (const note of [pingFailure, floodedAt, unannouncedAt]) note.set(store, undefined);
  const topic = parseTopic(values[0] ?? '');
  return topic ? [`The signal is at ${topic.url.host}.`] : wasOn ? ['Turned the signal off.'] : [];
}

/** Only prints the signal from `.mailbox`. A committed file must not make us contact a server. */
export async function suggestedSignal(store: Store): Promise<string[]> {
  const { signal } = await readSettings(store);
  const placeOf = (text = ''): string | undefined => parseTopic(text)?.url.href.split('?')[0];
  if (!signal || placeOf(signal) === placeOf(signalSetting(store))) return [];
  return [
    `.mailbox suggests a signal that this clone does not use. Without it mail is only slower. If you trust it, run: mailbox init --signal ${signal}`,
  ];
}

/** Checks that the topic can be subscribed to and pinged. */
async function tryOut(store: Store, topic: Topic): Promise<void> {
  for await (const { event } of readTopic(topic, { timeoutMs: TIMEOUT_MS, signal: AbortSignal.timeout(TIMEOUT_MS) }))
    if (event === 'open') return sendPing(topic, readRef(store, 'base'));
  throw new Error(`${topic.url.host} does not answer as ntfy does`);
}

async function checkTopic({ store, offline }: Context, topic: Topic): Promise<Omit<Finding, 'name'>> {
  const [ping, flooded, unannounced] = [pingFailure.get(store), floodedAt.get(store), unannouncedAt.get(store)];
  const lately = (at: number | undefined, what: string): string[] =>
    at && isWithin(at, MENTIONED_FOR_MS) ? [`At ${isoTime(at)} ${what}.`] : [];
  const failure = offline ? undefined : await tryOut(store, topic).catch(messageOf);
  const troubles = [
    ...(failure ? [`It does not work: ${failure}.`] : []),
    ...lately(ping?.at, `a ping failed: ${ping?.cause}`),
    ...lately(flooded, 'the topic was flooded with pings that announced nothing'),
    ...lately(unannounced, 'a push came with no ping, as when a teammate does not use the signal'),
  ];
  const detail = [`At ${topic.url.host}.`, ...troubles, ...(troubles.length > 0 ? [ONLY_SPEED] : [])].join(' ');
  return failure ? { ok: false, detail, fix: `Wait, or choose again: ${FIX}` } : { ok: true, detail };
}

export async function checkSignal(context: Context): Promise<Finding[]> {
  const setting = signalSetting(context.store);
  const topic = parseTopic(setting ?? '');
  // `checkSettings` reports an invalid `.mailbox`.
  const suggested = await suggestedSignal(context.store).catch(() => []);
  const checks = [
    ...(topic ? [await checkTopic(context, topic)] : []),
    ...(setting && !topic ? [{ ok: false, detail: `mailbox.signal must be ${FORMS}.`, fix: FIX }] : []),
    ...suggested.map((detail) => ({ ok: true, detail })),
  ];
  return checks.map((check) => ({ name: 'signal', ...check }));
}
