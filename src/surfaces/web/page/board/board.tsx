import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Column, TeamBoard } from '../../../../operations/review/team-board.ts';
import { withoutTrack } from '../../../../operations/review/thread-pages.ts';
import { Icon } from '../icons.tsx';
import { useLimit } from '../kept-place.ts';
import { focusForReading } from '../keys.ts';
import { Heading, Problem } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { useOverview, useRead } from '../session.ts';
import { Agent } from './agent.tsx';
import { Panel } from './panel.tsx';
import { Reservation } from './reservation.tsx';
import { reservationTree } from './reservation-tree.ts';
import { TaskCard } from './task-card.tsx';
import { Wait, waitsIn } from './wait.tsx';

const ROWS_AT_FIRST = 25;
/** Agents end, reservations expire and tasks stall without a write to the mailbox, so the board also polls. */
const POLL_MS = 2000;

const COLUMNS: [Column, title: string, tone: string, empty: string][] = [
  ['open', 'Open', 'violet', 'No open tasks.'],
  ['held', 'Held', 'accent', 'Nobody holds a task.'],
  ['stalled', 'Stalled', 'red', 'No task has stalled.'],
  ['closed', 'Recently closed', 'green', 'None in the last week.'],
];

function Panels({ board, showMore }: { board: TeamBoard; showMore(): void }): VNode {
  const { seats, columns, reservations, owed, total } = board;
  const { agents: agentCount } = useOverview();
  const agents = seats.filter(({ type }) => type === 'agent');
  const states = new Map(agents.map(({ seat, state }) => [seat, state]));
  return (
    <div class="panels">
      <Panel
        title="Agents"
        total={agentCount}
        items={agents}
        keyOf={({ seat }) => seat}
        draw={(agent) => <Agent agent={agent} />}
        empty="No agent has a seat yet. Start one in this repository, and tell it: “Take the mailbox seat alice.”"
        showMore={agents.length < agentCount && showMore}
      />
      {COLUMNS.map(([name, title, tone, empty]) => (
        <Panel
          key={name}
          {...{ title, tone, empty }}
          total={columns[name].total}
          items={columns[name].cards}
          keyOf={({ id }) => `${name} ${id}`}
          draw={(card) => (
            <TaskCard
              card={card}
              isClosed={name === 'closed'}
              isBlocked={states.get(withoutTrack(card.holder ?? '')) === 'blocked'}
            />
          )}
          showMore={columns[name].cards.length < columns[name].total && showMore}
        />
      ))}
      <Panel
        title="Reservations"
        total={total.reservations}
        items={reservationTree(reservations)}
        keyOf={({ path, reservation }) => `${path} ${reservation?.holder}`}
        draw={(row) => <Reservation row={row} />}
        empty="No path or resource is reserved."
        showMore={reservations.length < total.reservations && showMore}
      />
      <Panel
        title="Who waits on whom"
        total={total.owed}
        items={waitsIn(owed)}
        keyOf={({ from, by }) => `${from} ${by}`}
        draw={(wait) => <Wait wait={wait} state={states.get(wait.by)} />}
        empty="Nobody is waiting for an answer."
        showMore={owed.length < total.owed && showMore}
      />
    </div>
  );
}

export function Board(): VNode {
  const { writer } = useOverview();
  const { limit, showMore } = useLimit('board', ROWS_AT_FIRST);
  const { value, error, loading } = useRead('board', { limit }, { everyMs: POLL_MS });
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => focusForReading(main.current), []);
  return (
    <main class="board" ref={main} tabIndex={-1} aria-busy={loading}>
      <Heading title="Board">
        {writer && (
          <a class="button" href={linkTo({ view: 'write', task: '1' })} data-key="+">
            <Icon name="plus" /> Post a task
          </a>
        )}
      </Heading>
      {value ? <Panels board={value} showMore={() => loading || showMore()} /> : <Problem text={error} />}
    </main>
  );
}
