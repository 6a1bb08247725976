import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useRead, useSession } from '../session.ts';
import { getDraft, useDrafts } from './drafts.ts';
import { markSent } from './send-draft.ts';

function Watch({ keys }: { keys: string }): null {
  const { notify } = useSession();
  const { value } = useRead('sentDrafts', { keys });
  useEffect(() => {
    for (const { key, thread } of value ?? []) {
      if (getDraft(key)?.problem?.code === 'no_answer') notify('Your message had been sent before the server stopped.');
      markSent(key, thread);
    }
  }, [value]);
  return null;
}

/** Whenever the mailbox changes, checks whether a draft on which Send was pressed has been committed. */
export function SentWatcher(): VNode | null {
  const keys = useDrafts().flatMap(({ key, tried }) => (tried ? key : []));
  return keys.length > 0 ? <Watch keys={keys.sort().join(' ')} /> : null;
}
