// Drafts are saved to local storage on every keystroke, so all tabs share them and they survive a restart.
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Params } from '../../request-body.ts';
import type { Route } from '../route.ts';
import { useOverview } from '../session.ts';
import { browserStorage } from '../storage.ts';
import { type DraftFile, forgetFile } from './draft-files.ts';

export interface Draft {
  /** The idempotency key for `send`: sending the draft twice makes one message. */
  key: string;
  clone: string;
  /** The form that it was typed in. */
  route: Route;
  fields: Params;
  files: DraftFile[];
  /** The default recipients of an answer, which `fields.to` does not hold. */
  answerTo?: string;
  changed: number;
  /** Its content, as JSON, when Send was last pressed. */
  tried?: string;
  problem?: { text: string; code?: string };
}

const PREFIX = 'draft ';
const drafts = new Map<string, Draft>();
/** The keys of drafts that did not fit in local storage. Closing the tab would lose them, so it asks first. */
const unstored = new Set<string>();
const listeners = new Set<(change: object) => void>();

export function announceDrafts(): void {
  for (const listener of listeners) listener({});
}

function loadDraft(name: string | null, json: string | null): void {
  if (!name?.startsWith(PREFIX)) return;
  if (json) drafts.set(name.slice(PREFIX.length), JSON.parse(json));
  else drafts.delete(name.slice(PREFIX.length));
  announceDrafts();
}

export function restoreDrafts(): void {
  for (const [name, json] of Object.entries(browserStorage() ?? {})) loadDraft(name, json);
  addEventListener('storage', ({ key, newValue }) => loadDraft(key, newValue));
  addEventListener('beforeunload', (event) => {
    if (unstored.size > 0) event.preventDefault();
  });
}

export const getDraft = (key = ''): Draft | undefined => drafts.get(key);

export function saveDraft(draft: Draft): void {
  drafts.set(draft.key, draft);
  try {
    localStorage.setItem(PREFIX + draft.key, JSON.stringify(draft));
    unstored.delete(draft.key);
  } catch {
    unstored.add(draft.key);
  }
  announceDrafts();
}

export function dropDraft({ key, files }: Pick<Draft, 'key' | 'files'>): void {
  drafts.delete(key);
  unstored.delete(key);
  localStorage.removeItem(PREFIX + key);
  files.forEach(forgetFile);
  announceDrafts();
}

/** Most recently changed first. */
export function draftsOf(clone: string): Draft[] {
  return [...drafts.values()].filter((draft) => draft.clone === clone).sort((a, b) => b.changed - a.changed);
}

export function useDrafts(): Draft[] {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    listeners.add(redraw);
    return () => void listeners.delete(redraw);
  }, []);
  return draftsOf(useOverview().clone);
}
