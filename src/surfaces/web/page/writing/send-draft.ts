// A draft counts as sent once the mailbox has a message with its key. The HTTP response waits for the push, so it may
// come much later, or never.
import type { Route } from '../route.ts';
import type { Session } from '../session.ts';
import { RequestError } from '../source.ts';
import { keptFile } from './draft-files.ts';
import { announceDrafts, type Draft, dropDraft, getDraft, saveDraft } from './drafts.ts';

const OUTCOMES = {
  pushed: 'Sent',
  local: 'Sent',
  queued: 'Sent, not pushed yet',
  refused: 'Saved here, but the push was refused',
};
const NO_ANSWER = 'The server did not answer. Sending this again is safe: it is delivered only once.';
const EARLIER_WAS_SENT = 'An earlier version of this was sent. Sending it now makes a second message.';

/** The `onSent` callback of each draft that this tab is sending, by key. */
const sending = new Map<string, (thread?: string) => void>();

export const isSending = ({ key }: Draft): boolean => sending.has(key);

export function requestOf({ form }: Route): 'send' | 'reply' | 'followUp' | 'cancel' {
  return form === 'reply' || form === 'followUp' || form === 'cancel' ? form : 'send';
}

const contentOf = ({ fields, files }: Draft): string => JSON.stringify([fields, files]);

/** Deletes the draft. If it was edited after Send was pressed, it is kept under a new key instead. */
export function markSent(key: string, thread?: string): void {
  const [draft, onSent] = [getDraft(key), sending.get(key)];
  sending.delete(key);
  if (draft && draft.tried !== contentOf(draft)) {
    dropDraft({ key, files: [] });
    // Every open tab runs this. A random key would leave one copy of the draft for each.
    saveDraft({ ...draft, key: `${key}+`, tried: undefined, problem: { text: EARLIER_WAS_SENT } });
  } else if (draft) dropDraft(draft);
  onSent?.(thread);
}

async function deliver({ source, notify }: Session, draft: Draft, allowSecret?: string): Promise<void> {
  const { key, fields, route, tried } = draft;
  const isChanged = tried !== undefined && tried !== contentOf(draft);
  // The earlier version may still be sending, from another tab or from before a reload. If `tried` were overwritten now,
  // that version's arrival would be taken for this one's, and the edits would be dropped.
  if (isChanged && (await source.read('sentDrafts', { keys: key, wait: 'true' })).length > 0) return markSent(key);
  saveDraft({ ...draft, tried: contentOf(draft), problem: undefined });
  const files = await Promise.all(draft.files.map(keptFile));
  const result = await source.write(requestOf(route), { ...fields, key, allowSecret }, files);
  const outcome = 'told' in result ? 'Cancelled.' : `${OUTCOMES[result.sync]}: to ${result.to.join(', ')}.`;
  notify([outcome, ...result.warnings].join(' '));
  markSent(key, 'thread' in result ? result.thread : undefined);
}

export async function sendDraft(
  session: Session,
  draft: Draft,
  onSent: (thread?: string) => void,
  allowSecret?: string,
): Promise<void> {
  sending.set(draft.key, onSent);
  announceDrafts();
  await deliver(session, draft, allowSecret).catch((error: Error) => {
    sending.delete(draft.key);
    const kept = getDraft(draft.key);
    const code = error instanceof RequestError ? error.code : undefined;
    if (!kept) return;
    saveDraft({ ...kept, problem: { text: code === 'no_answer' ? NO_ANSWER : error.message, code } });
    session.notify('Your draft is kept.');
  });
}
