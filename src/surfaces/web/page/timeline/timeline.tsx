import type { VNode } from 'preact';
import { count } from '../../../../mail/text.ts';
import { midnight } from '../days.ts';
import { Icon } from '../icons.tsx';
import { useLimit } from '../kept-place.ts';
import { Page } from '../page.tsx';
import { Empty, Heading, More, Problem, Switch, Tag } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { useClock, useRead, useSession } from '../session.ts';
import { useSteady } from '../steady.ts';
import { SeatLane, TaskLane } from './lanes.tsx';
import { dayOf, marksOf, type Span, spanOf } from './span.ts';

const ROWS_AT_FIRST = 30;
const DATES = new Intl.DateTimeFormat(undefined, { weekday: 'short', month: 'short', day: 'numeric', year: 'numeric' });

interface LanesProps<Lane> {
  title: string;
  lanes: Lane[];
  span: Span;
  keyOf(lane: Lane): string;
  Row(props: { lane: Lane; span: Span }): VNode;
}

function Lanes<Lane>({ title, lanes, span, keyOf, Row }: LanesProps<Lane>): VNode | null {
  const rows = useSteady(lanes, keyOf, `${span.first} ${span.last}`);
  if (rows.length === 0) return null;
  return (
    <section class="timeline" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div class="plot">
          {marksOf(span).map(({ place, label, day }) => (
            <span key={place} style={{ '--from': place }}>
              {day ? <a href={linkTo({ view: 'timeline', span: 'day', day })}>{label}</a> : label}
            </span>
          ))}
        </div>
      </header>
      <ul class="items">
        {rows.map(({ key, item }) => (
          <li key={key} data-row={key}>
            <Row lane={item} span={span} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Dates({ span }: { span: Span }): VNode {
  const { route } = useSession();
  const moved = (by: number): string => linkTo({ ...route, day: dayOf(midnight(span.last, by * span.days)) });
  return (
    <nav class="dates" aria-label="Dates">
      <a class="button" href={moved(-1)} data-key="[" aria-label="Earlier">
        <Icon name="back" />
      </a>
      <a
        class="button"
        href={span.until < Date.now() ? moved(1) : undefined}
        aria-disabled={span.until >= Date.now()}
        data-key="]"
        aria-label="Later"
      >
        <Icon name="next" />
      </a>
      {DATES.formatRange(span.since, span.until - 1)}
    </nav>
  );
}

export function Timeline(): VNode {
  const { route } = useSession();
  useClock();
  const span = spanOf(route);
  const name = `timeline ${span.first} ${span.last}`;
  const { limit, showMore } = useLimit(name, ROWS_AT_FIRST);
  const { value, error, loading } = useRead('timeline', {
    since: String(span.since),
    until: String(span.until),
    limit,
  });
  const { seats = [], tasks = [], total } = value ?? {};
  return (
    <Page name={name} isFilled={!loading} wide>
      <Heading title="Timeline">
        <Switch
          choices={[
            ['Day', linkTo({ ...route, span: 'day' }), span.days === 1],
            ['Week', linkTo({ ...route, span: undefined }), span.days > 1],
          ]}
        />
      </Heading>
      <div class="review">
        <Dates span={span} />
        {total && (
          <p class="faint">
            {count(total.finished, 'task')} done, {total.posted} posted, {count(total.messages, 'message')}
          </p>
        )}
      </div>
      {!value && <Problem text={error} />}
      {total && total.seats + total.tasks === 0 && (
        <Empty icon="mail" title="No activity in this period">
          No seat sent mail or held a task.
        </Empty>
      )}
      <Lanes title="Seats" lanes={seats} span={span} keyOf={({ seat }) => seat} Row={SeatLane} />
      <Lanes title="Tasks" lanes={tasks} span={span} keyOf={({ id }) => id} Row={TaskLane} />
      {total && Math.max(total.seats, total.tasks) > Number(limit) && <More loading={loading} onClick={showMore} />}
      {seats.length > 0 && (
        <p class="legend">
          A bar is the time that a seat held a task: <Tag tone="green">finished</Tag>{' '}
          <Tag tone="accent">still held</Tag> <Tag tone="violet">released or taken over</Tag>{' '}
          <Tag tone="red">stalled or refused</Tag> <Tag>cancelled</Tag>. Ticks are messages sent. A dotted line is a
          task waiting to be taken.
        </p>
      )}
    </Page>
  );
}
