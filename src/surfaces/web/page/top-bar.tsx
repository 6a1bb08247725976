import type { VNode } from 'preact';
import { count } from '../../../mail/text.ts';
import { Icon } from './icons.tsx';
import { showKeys } from './key-list.tsx';
import { fullTime } from './parts.tsx';
import { linkTo, withThread } from './route.ts';
import { useOverview, useSession } from './session.ts';
import { switchTheme } from './theme.ts';
import { useDrafts } from './writing/drafts.ts';

const VIEWS = { needs: 'Needs you', seats: 'Seats', board: 'Board', timeline: 'Timeline' };

function WriteButton(): VNode {
  const { length } = useDrafts();
  return (
    <a class="button write" href={linkTo({ view: 'write' })} data-key="c" aria-label="Write">
      <Icon name="write" /> <span class="word">Write</span>
      {length > 0 && (
        <span class="badge" title={count(length, 'draft')}>
          {length}
        </span>
      )}
    </a>
  );
}

export function TopBar({ waiting }: { waiting: number }): VNode {
  const { route, source } = useSession();
  const overview = useOverview();
  return (
    <header class="top">
      <span class="project">
        <Icon name="mail" />
        <bdi>{overview.project}</bdi>
      </span>
      {source.exported ? (
        <span class="faint">Read-only, exported {fullTime(source.exported)}</span>
      ) : (
        <nav aria-label="Views">
          <a href={linkTo(withThread(route))} data-key="1" aria-current={!route.view}>
            Threads
          </a>
          {Object.entries(VIEWS).map(([view, label], at) => (
            <a key={view} href={linkTo({ view })} data-key={at + 2} aria-current={route.view === view}>
              {label} {view === 'needs' && waiting > 0 && <span class="badge">{waiting}</span>}
            </a>
          ))}
        </nav>
      )}
      <span class="tools">
        <button type="button" class="quiet" data-key="?" title="Keys" aria-label="Keys" onClick={showKeys}>
          <Icon name="keys" />
        </button>
        <button
          type="button"
          class="quiet"
          data-key="t"
          title="Light or dark"
          aria-label="Light or dark"
          onClick={switchTheme}
        >
          <Icon name="theme" />
        </button>
        {overview.writer && <WriteButton />}
      </span>
    </header>
  );
}
