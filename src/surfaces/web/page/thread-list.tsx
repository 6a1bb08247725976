import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Row } from '../../../operations/review/threads.ts';
import { midnight } from './days.ts';
import { OwedBy } from './debts.tsx';
import { Filters } from './filters.tsx';
import { FirstSteps } from './first-steps.tsx';
import { useKeptScroll, useLimit, usePlace } from './kept-place.ts';
import { warmUp } from './markdown.ts';
import { Avatar, Empty, Marks, More, Parties, Problem, Tag, Time } from './parts.tsx';
import { FILTERS, linkTo, withoutFilters, withThread } from './route.ts';
import { useOverview, useRead, useSession } from './session.ts';
import { type SteadyRow, useSteady } from './steady.ts';

const ROWS_AT_FIRST = 40;
const WARM_UP_AFTER_MS = 50;

function Line({ line: { key, item: row, isGone } }: { line: SteadyRow<Row> }): VNode {
  const { route } = useSession();
  const at = row.messages === undefined ? row.id : undefined;
  if (isGone)
    return (
      <p class="row gone" data-row={key}>
        No longer listed
      </p>
    );
  return (
    <a
      class="row"
      data-row={key}
      href={linkTo(withThread(route, row.thread, at))}
      aria-current={route.thread === row.thread && (!at || route.at === at)}
    >
      <Avatar seat={row.from} verified={row.verified} />
      <span class="line">
        <bdi class="subject">{row.subject}</bdi>
        {(row.messages ?? 0) > 1 && (
          <span class="count" title={`${row.messages} messages`}>
            {row.messages}
          </span>
        )}
        <Time at={row.date} />
      </span>
      <span class="line">
        <Parties {...row} />
        {row.repository && <Tag>{row.repository}</Tag>}
        <Marks {...row} />
      </span>
      <span class="line">
        <bdi class="excerpt">{row.excerpt}</bdi>
        {row.forYou && <Tag tone="accent">for you</Tag>}
        <OwedBy names={row.owedBy ?? []} />
      </span>
    </a>
  );
}

function Nothing(): VNode {
  const { route, source } = useSession();
  const { partialHistory } = useOverview();
  if (route.q || FILTERS.some((name) => route[name])) {
    return (
      <Empty icon="search" title="Nothing matches">
        Try fewer words, or{' '}
        <a href={linkTo({ ...withoutFilters(route), q: undefined })}>clear the search and filters</a>.
      </Empty>
    );
  }
  if (partialHistory)
    return (
      <Empty icon="mail" title="No recent mail">
        Older mail has not been fetched yet.
      </Empty>
    );
  return source.exported ? (
    <Empty icon="mail" title="No mail">
      The mailbox was empty when this was exported.
    </Empty>
  ) : (
    <FirstSteps />
  );
}

export function ThreadList(): VNode {
  const { q, seat, role, track, since, until } = useSession().route;
  const filter = {
    words: q?.trim(),
    seat,
    role,
    track,
    since: midnight(since).toJSON() ?? undefined,
    until: midnight(until, 1).toJSON() ?? undefined,
  };
  const { limit, showMore } = useLimit(JSON.stringify(filter), ROWS_AT_FIRST);
  const { value, error, loading, query } = useRead(filter.words ? 'search' : 'threads', {
    ...filter,
    limit,
  });
  const lines = useSteady(value?.rows ?? [], (row) => (row.messages ? row.thread : row.id), query);
  const scroll = useKeptScroll(usePlace(JSON.stringify(filter)), !loading);
  const isListed = value !== undefined;
  useEffect(() => {
    if (isListed) setTimeout(warmUp, WARM_UP_AFTER_MS);
  }, [isListed]);
  return (
    <nav class="list" aria-label={filter.words ? 'Search results' : 'Threads'} aria-busy={loading}>
      <Filters />
      <div class="scroller" {...scroll}>
        {!value && <Problem text={error} />}
        {value && lines.length === 0 && <Nothing />}
        {lines.map((line) => (
          <Line key={line.key} line={line} />
        ))}
        {value?.more && <More loading={loading} onClick={showMore} />}
      </div>
    </nav>
  );
}
