import type { VNode } from 'preact';
import type { PaneScreen } from '../../../operations/review/panes.ts';
import type { SeatView } from '../../../operations/roster/seats.ts';
import { Page } from './page.tsx';
import { Avatar, Heading, Problem, Seat, Tag, Time } from './parts.tsx';
import { linkTo } from './route.ts';
import { useOverview, useRead } from './session.ts';
import { useSteady } from './steady.ts';

const POLL_MS = 1000;
const TONES: Partial<Record<string, string>> = {
  idle: 'green',
  running: 'green',
  working: 'accent',
  blocked: 'red',
  draft: 'amber',
};

function Screen({ screen: { pane, track, rows } }: { screen: PaneScreen }): VNode {
  return (
    <figure class="screen">
      <figcaption>{`Pane ${pane}${track ? ` · track ${track}` : ''} · read-only`}</figcaption>
      <pre>
        {rows.map((runs) => [
          ...runs.map(({ text, style }) => (style ? <span class={style}>{text}</span> : text)),
          '\n',
        ])}
      </pre>
    </figure>
  );
}

function SeatCard({ view, canWrite }: { view: SeatView; canWrite: boolean }): VNode {
  const {
    seat,
    type,
    role,
    tracks,
    status,
    goneBy,
    ephemeral,
    lastActive,
    branch,
    repository,
    state,
    doing,
    paneState,
  } = view;
  const shownState = state === 'blocked' || paneState === 'unknown' ? state : (paneState ?? state);
  const facts = Object.entries({
    Role: role,
    Tracks: tracks.join(', '),
    Doing: doing,
    [repository ? 'Code' : 'Branch']: [repository, branch].filter(Boolean).join(' · '),
    Active: lastActive && <Time at={lastActive} />,
    'Marked gone by': goneBy,
  });
  return (
    <div class="seat-card">
      <header>
        <Avatar seat={seat} />
        <Seat name={seat} />
        {type !== 'agent' && <Tag>{type}</Tag>}
        {ephemeral && <Tag>ephemeral</Tag>}
        {status !== 'active' && <Tag tone="red">{status}</Tag>}
        {shownState !== 'unknown' && <Tag tone={TONES[shownState]}>{shownState}</Tag>}
      </header>
      <dl>{facts.map(([name, value]) => value && [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>])}</dl>
      <footer>
        <a href={linkTo({ seat })}>Show mail</a>
        {canWrite && status === 'active' && <a href={linkTo({ view: 'write', to: seat })}>Send a message</a>}
      </footer>
    </div>
  );
}

export function Seats(): VNode {
  const { value, error } = useRead('seats', {}, { everyMs: POLL_MS });
  const { writer } = useOverview();
  const screens = Map.groupBy(value?.screens ?? [], ({ seat }) => seat);
  const rank = ({ seat, type }: SeatView): number => (screens.has(seat) ? 0 : type === 'agent' ? 1 : 2);
  const rows = useSteady(value?.seats.toSorted((a, b) => rank(a) - rank(b)) ?? [], ({ seat }) => seat);
  return (
    <Page name="seats" isFilled={value !== undefined} wide>
      <Heading title="Seats" />
      {!value && <Problem text={error} />}
      <ul class="seats">
        {rows.map(({ key, item: view, isGone }) => (
          <li key={key} data-row={key} class={isGone ? 'gone' : screens.has(view.seat) ? 'with-pane' : ''}>
            <SeatCard view={view} canWrite={writer !== null} />
            {screens.get(view.seat)?.map((screen) => (
              <Screen key={screen.pane} screen={screen} />
            ))}
          </li>
        ))}
      </ul>
      {value && screens.size === 0 && (
        <p class="faint">
          When an agent runs <code>mailbox register</code> in a tmux or herdr pane of this clone, its screen is shown
          here.
        </p>
      )}
    </Page>
  );
}
