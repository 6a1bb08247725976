import type { RefObject, VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { count, visible } from '../../../mail/text.ts';
import { MESSAGES_ON_A_PAGE } from '../../../operations/review/thread-pages.ts';
import type { ThreadPage } from '../../../operations/review/threads.ts';
import type { Params } from '../request-body.ts';
import { Debts } from './debts.tsx';
import { Diagram } from './diagram.tsx';
import { Icon } from './icons.tsx';
import { useKeptScroll, usePlace } from './kept-place.ts';
import { focusForReading } from './keys.ts';
import { Message } from './message.tsx';
import { Empty, Problem, Switch } from './parts.tsx';
import { go, linkTo, withThread } from './route.ts';
import { useRead, useSession } from './session.ts';
import { Answer } from './writing/answer.tsx';

const NEAR_THE_END_PX = 40;

function Pager({ page: { total, start, messages } }: { page: ThreadPage }): VNode | null {
  const { route } = useSession();
  if (total === messages.length) return null;
  const end = start + messages.length;
  const link = (label: string, isOpen: boolean, to: number, key?: string): VNode =>
    isOpen ? (
      <a href={linkTo({ ...route, at: undefined, start: String(to) })} data-key={key}>
        {label}
      </a>
    ) : (
      <span class="faint">{label}</span>
    );
  return (
    <nav class="pager" aria-label="Pages of this thread">
      {link('First', start > 0, 0)}
      {link('Earlier', start > 0, Math.max(start - MESSAGES_ON_A_PAGE, 0), '[')}
      <span>{`${start + 1}–${end} of ${total}`}</span>
      {link('Later', end < total, end, ']')}
      {link('Latest', end < total, total - MESSAGES_ON_A_PAGE)}
    </nav>
  );
}

/** New mail does not scroll an open thread. This button jumps to it, and disappears once the end is visible. */
function NewBelow({ total, scroller }: { total: number; scroller: RefObject<HTMLElement | null> }): VNode | null {
  const [known, setKnown] = useState(total);
  useEffect(() => {
    const box = scroller.current;
    const look = (): unknown =>
      box && box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_THE_END_PX && setKnown(total);
    look();
    box?.addEventListener('scroll', look);
    return () => box?.removeEventListener('scroll', look);
  }, [total]);
  if (total <= known) return null;
  return (
    <div class="new-below">
      <button
        type="button"
        class="primary"
        onClick={() => scroller.current?.scrollTo(0, scroller.current.scrollHeight)}
      >
        {total - known} new below
      </button>
    </div>
  );
}

export function Thread(): VNode {
  const { route } = useSession();
  const { thread, start, at, diagram } = route;
  const name = linkTo({ thread, start, at, diagram });
  // Pin `start` once the page has loaded. Otherwise new mail would slide the last page forward under the reader.
  const place = usePlace<{ pinned: Params }>(name);
  const {
    value: page,
    error,
    loading,
  } = useRead('thread', { thread, at, start, diagram }, { extraParams: () => place.pinned });
  if (page && !loading)
    place.pinned ??= { start: String(page.start), grows: String(page.start + page.messages.length === page.total) };
  // A thread that fits on one page opens at its start, and a longer one at its latest message.
  const wanted = at ?? (page?.start && !start ? page.messages.at(-1)?.id : undefined);
  const scroll = useKeptScroll(place, !loading, wanted === page?.messages[0]?.id ? undefined : `m-${wanted}`);
  // `route.thread` may be any message's id. Replace it with the thread's id, which the list and the drafts match on.
  useLayoutEffect(() => {
    if (page && !loading && page.thread !== thread) go({ ...route, thread: page.thread }, { replace: true });
  }, [loading]);
  useLayoutEffect(() => focusForReading(scroll.ref.current), [name]);

  return (
    <main class="thread" aria-busy={loading}>
      <header>
        <a class="back" href={linkTo(withThread(route))} aria-label="Back to the list">
          <Icon name="back" />
        </a>
        <div class="title">
          <h1 dir="auto">{page?.subject}</h1>
          {page && (
            <span class="faint">
              {count(page.total, 'message')}
              <span class="id"> · thread {visible(page.thread)}</span>
            </span>
          )}
        </div>
        <Switch
          choices={[
            ['Messages', linkTo({ ...route, diagram: undefined }), !diagram],
            ['Diagram', linkTo({ ...route, diagram: '1' }), Boolean(diagram)],
          ]}
        />
        {page && <Debts debts={page.debts} />}
      </header>
      {page && <Pager page={page} />}
      <div class="scroller" {...scroll}>
        {!page && <Problem text={error} />}
        {page?.total === 0 && (
          <Empty icon="mail" title="Nothing is in this thread">
            Its mail was retracted, or has not reached this copy of the mailbox.
          </Empty>
        )}
        {page && page.total > 0 && diagram && <Diagram page={page} />}
        {page && !diagram && (
          <div class="column">
            {page.messages.map((message) => (
              <Message key={message.id} message={message} page={page} />
            ))}
          </div>
        )}
      </div>
      {page && !loading && <NewBelow key={name} total={page.start + page.messages.length} scroller={scroll.ref} />}
      <Answer />
    </main>
  );
}
