import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { count } from '../../../mail/text.ts';
import { Board } from './board/board.tsx';
import { KeyList } from './key-list.tsx';
import { onKey } from './keys.ts';
import { Needs } from './needs.tsx';
import { Empty, Problem, Prose } from './parts.tsx';
import { linkTo, useRoute } from './route.ts';
import { Seats } from './seats.tsx';
import { OverviewContext, SessionContext, useOverview, useRead, useSession } from './session.ts';
import type { Connection, Source } from './source.ts';
import { Thread } from './thread.tsx';
import { ThreadList } from './thread-list.tsx';
import { Timeline } from './timeline/timeline.tsx';
import { TopBar } from './top-bar.tsx';
import { SentWatcher } from './writing/sent-watcher.tsx';
import { Write } from './writing/write.tsx';

const POLL_MS = 3000;
const NOTICE_MS = 8000;

const DISCONNECTED = {
  lost: '`mailbox ui` has stopped, so this page is no longer updating. Your drafts are kept.',
  locked: '`mailbox ui` has restarted. Open the new link that it printed, and this tab will reconnect.',
};

const PARTIAL = {
  served:
    'Partial history: this clone has only the latest mail so far. Older mail, and its tasks, reservations and answers owed, will appear once it is fetched.',
  exported: 'Partial history: this was exported from a clone that had only the latest mail. Older mail is left out.',
};

function Threads({ waiting }: { waiting: number }): VNode {
  const { thread } = useSession().route;
  return (
    <div class={`split ${thread ? 'reading' : ''}`}>
      <ThreadList />
      {thread ? (
        <Thread />
      ) : (
        <main>
          <Empty icon="mail" title="Choose a thread">
            <kbd>j</kbd> and <kbd>k</kbd> step through them, and <kbd>d</kbd> draws one as a diagram.
            {waiting > 0 && (
              <a class="button" href={linkTo({ view: 'needs' })}>
                {count(waiting, 'thing')} waiting for you
              </a>
            )}
          </Empty>
        </main>
      )}
    </div>
  );
}

function Views({ connection }: { connection: Connection }): VNode {
  const { route, source } = useSession();
  const { project, problems, partialHistory } = useOverview();
  const { value: needsYou } = useRead('needsYou', {}, { everyMs: POLL_MS });
  const waiting = needsYou?.total ?? 0;
  useEffect(() => {
    document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${project} mail`;
  }, [waiting, project]);
  const views = new Map([
    ['needs', <Needs key="needs" stuck={needsYou?.stuck} />],
    ['seats', <Seats key="seats" />],
    ['board', <Board key="board" />],
    ['timeline', <Timeline key="timeline" />],
    ['write', <Write key="write" />],
  ]);
  // Problems go at the bottom, so that showing one does not shift the content.
  return (
    <>
      <TopBar waiting={waiting} />
      {(!source.exported && views.get(route.view ?? '')) || <Threads waiting={waiting} />}
      {(connection === 'live' ? problems : [DISCONNECTED[connection]]).map((text) => (
        <Problem key={text} text={text} />
      ))}
      {partialHistory && (
        <p class="partial" role="status">
          {PARTIAL[source.exported ? 'exported' : 'served']}
        </p>
      )}
      <SentWatcher />
    </>
  );
}

/** Once `overview` has loaded, the views stay up even if the server stops. */
function Mailbox({ connection }: { connection: Connection }): VNode {
  const { value: overview, error } = useRead('overview');
  if (overview) {
    return (
      <OverviewContext.Provider value={overview}>
        <Views connection={connection} />
      </OverviewContext.Provider>
    );
  }
  if (connection !== 'locked') return <Problem text={error} />;
  return (
    <Empty icon="mail" title="Open the link from your terminal">
      The link that <code>mailbox ui</code> printed has an access token. Open it in any tab of this browser, and this
      tab will connect too.
    </Empty>
  );
}

export function App({ source }: { source: Source }): VNode {
  const route = useRoute();
  const [{ revision, connection }, setStatus] = useState<{ revision: number; connection?: Connection }>({
    revision: 0,
  });
  const [notice, setNotice] = useState<{ text: string }>();
  useLayoutEffect(() => {
    addEventListener('keydown', onKey);
    source.follow((next) =>
      setStatus((last) => ({ revision: last.revision + Number(next === 'live'), connection: next })),
    );
  }, []);
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <SessionContext.Provider value={{ source, route, revision, notify: (text) => setNotice({ text }) }}>
      {connection && <Mailbox connection={connection} />}
      <output class="notice">{notice && <Prose text={notice.text} />}</output>
      <KeyList />
    </SessionContext.Provider>
  );
}
