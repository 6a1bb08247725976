// Sends one notification to one channel. Text from mail is passed only as data: an argument, a body, or JSON.
import type { Store } from '../../store/store.ts';
import { withoutRepositoryVariables } from '../../system/git.ts';
import { headerText, NtfyError, publishTo, readTopic, type Topic } from '../../system/ntfy.ts';
import { mainCheckout } from '../../system/repository.ts';
import type { Channel } from './channels.ts';
import type { Ledger } from './ledger.ts';
import type { Notification } from './notifications.ts';
import { runProgram } from './run-program.ts';

const TIMEOUT_MS = 10_000;
/** Statuses from a write-only topic. */
const NOT_READABLE = [401, 403, 404, 405];

export const desktopProgram = (): string => (process.platform === 'darwin' ? 'osascript' : 'notify-send');

function desktopWords({ event: { title, text }, isQuiet }: Notification): string[] {
  if (desktopProgram() === 'osascript') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    // The title starts with fixed text, so osascript cannot read it as an option.
    return ['osascript', ...script.flatMap((line) => ['-e', line]), title, text];
  }
  // notify-send expands C escapes in the body, and the desktop then parses it as markup.
  const body = text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const options = ['--app-name=git-mailbox', `--urgency=${isQuiet ? 'low' : 'normal'}`];
  // In the C locale, notify-send rejects non-ASCII text.
  return ['env', 'LC_ALL=C.UTF-8', 'notify-send', ...options, '--', title, body];
}

async function topicHas(topic: Topic, key: string, signal: AbortSignal | undefined): Promise<boolean> {
  try {
    for await (const event of readTopic(topic, { cached: true, timeoutMs: TIMEOUT_MS, signal }))
      if (event.sequence_id === key) return true;
  } catch (error) {
    if (!(error instanceof NtfyError && NOT_READABLE.includes(error.status ?? 0))) throw error;
  }
  return false;
}

/**
 * ntfy does not deduplicate, so check the topic first if an earlier attempt or another machine may have posted this.
 */
async function postOnce(ledger: Ledger, topic: Topic, notification: Notification, signal?: AbortSignal): Promise<void> {
  const { key, event, isQuiet, isShared } = notification;
  const isThere = (isShared || ledger.openAttempt(key)) && (await topicHas(topic, key, signal));
  const priority = isQuiet ? 'low' : event.salience === 'high' ? 'high' : 'default';
  const headers = { Title: headerText(event.title), Priority: priority, 'X-Sequence-ID': key };
  ledger.noteAttempt(key);
  try {
    if (!isThere) await publishTo(topic, { headers, body: event.text, timeoutMs: TIMEOUT_MS, signal });
  } catch (error) {
    if (error instanceof NtfyError && !error.mayHaveArrived) ledger.closeAttempt(key);
    throw error;
  }
  ledger.noteSuccess(key);
}

/** The caller must hold the ledger's lock. Records success in the ledger, or throws. */
export function deliver(
  store: Store,
  channel: Channel,
  ledger: Ledger,
  notification: Notification,
  signal?: AbortSignal,
): Promise<void> {
  if (channel.kind === 'ntfy') return postOnce(ledger, channel.topic, notification, signal);
  const { key, event } = notification;
  const { MAILBOX_KEY: _, ...env } = withoutRepositoryVariables(store.env);
  const program =
    channel.kind === 'command'
      ? { words: ['/bin/sh', '-c', channel.command], input: JSON.stringify(event) }
      : { words: desktopWords(notification), input: '' };
  return runProgram(ledger, key, { ...program, cwd: mainCheckout(store.repository), env }, signal);
}
