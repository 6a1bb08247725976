import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { firstLine, isoTime } from '../../../../mail/text.ts';
import { Heading, Tag, Time } from '../parts.tsx';
import { go, linkTo } from '../route.ts';
import { useSession } from '../session.ts';
import { Composer, focusForm } from './composer.tsx';
import { type Draft, useDrafts } from './drafts.ts';
import { isSending } from './send-draft.ts';

function DraftLine({ draft }: { draft: Draft }): VNode {
  const { key, route, fields, answerTo, changed, problem } = draft;
  return (
    <li>
      <a class="what" href={linkTo({ ...route, at: route.on, draft: key })}>
        <bdi class="subject">{fields.subject || firstLine(fields.body ?? '') || 'No text yet'}</bdi>
        <bdi class="who">To {fields.to || answerTo || 'nobody yet'}</bdi>
      </a>
      <span class="state">
        {isSending(draft) ? <Tag>sending</Tag> : problem && <Tag tone="red">has a problem</Tag>}
        <Time at={isoTime(changed)} />
      </span>
    </li>
  );
}

export function Write(): VNode {
  const { to, task } = useSession().route;
  const form = { view: 'write', to, task };
  const drafts = useDrafts();
  const isOnlyThis = drafts.length === 1 && linkTo(drafts[0]?.route ?? {}) === linkTo(form);
  useLayoutEffect(focusForm, [useSession().route]);
  return (
    <main class="scroller">
      <div class="column">
        <Heading title={task ? 'New task' : 'New message'} />
        <Composer key={linkTo(form)} route={form} onClose={(thread) => go(task ? { view: 'board' } : { thread })} />
        {drafts.length > 0 && !isOnlyThis && (
          <section class="drafts" aria-label="Drafts">
            <h2>Drafts</h2>
            <ul class="items">
              {drafts.map((draft) => (
                <DraftLine key={draft.key} draft={draft} />
              ))}
            </ul>
          </section>
        )}
      </div>
    </main>
  );
}
