import type { ComponentChildren, VNode } from 'preact';
import type { Stuck } from '../../../operations/review/needs-you.ts';
import type { Needs as Lists } from '../../../operations/review/overview.ts';
import type { Row } from '../../../operations/review/threads.ts';
import { AckButton } from './ack-button.tsx';
import { Events } from './events.tsx';
import { useLimit } from './kept-place.ts';
import { Page } from './page.tsx';
import {
  Avatar,
  Empty,
  Heading,
  Marks,
  More,
  Parties,
  Problem,
  Prose,
  Seat,
  Switch,
  Tag,
  Time,
  Waited,
} from './parts.tsx';
import { linkTo } from './route.ts';
import { useOverview, useRead, useSession } from './session.ts';
import { useSteady } from './steady.ts';

const ROWS_AT_FIRST = 20;

/** In the order that they are shown. */
const SECTIONS = {
  'Nothing needs you': '',
  Stuck: 'blocked agents and stalled tasks',
  'Mail for you': 'not acked, or not answered',
  'Answers owed': 'by others, oldest first',
  'Not pushed': 'only in this clone so far',
};
const TITLES = Object.keys(SECTIONS) as (keyof typeof SECTIONS)[];

interface Entry {
  section: keyof typeof SECTIONS;
  id: string;
  content: VNode;
}

function Item(props: { row: Row; who?: VNode; seat?: string; children: ComponentChildren }): VNode {
  const { row, who = <Parties {...row} />, seat, children } = props;
  return (
    <>
      <Avatar seat={seat ?? row.from} verified={row.verified || seat !== undefined} />
      <a class="what" href={linkTo({ thread: row.thread, at: row.id })}>
        <bdi class="subject">{row.subject}</bdi>
        <span class="who">
          {who} {row.excerpt && <bdi>· {row.excerpt}</bdi>}
        </span>
      </a>
      <span class="state">
        <Marks {...row} />
        {children}
      </span>
    </>
  );
}

function StuckItem({ item: { type, seat, id, thread, detail, fix = '', at, isElsewhere } }: { item: Stuck }): VNode {
  return (
    <>
      <Avatar seat={seat} />
      <a class="what" href={linkTo(thread ? { thread, at: id } : { view: isElsewhere ? 'board' : 'seats' })}>
        <span class="subject">
          <Seat name={seat} />
        </span>
        <span>
          {detail} <Prose text={fix} />
        </span>
      </a>
      <span class="state">{type === 'attention' ? <Time at={at} /> : <Tag tone="red">{type}</Tag>}</span>
    </>
  );
}

function entriesOf(stuck: Stuck[], { ownerMail, owed, unpushed }: Lists, canWrite: boolean): Entry[] {
  const entry = (section: Entry['section'], id: string, content: VNode): Entry => ({ section, id, content });
  return [
    ...stuck.map((item) =>
      entry('Stuck', `${item.seat} ${item.id ?? (item.isElsewhere || item.detail)}`, <StuckItem item={item} />),
    ),
    ...ownerMail.map((row) =>
      entry(
        'Mail for you',
        `${row.id} ${row.owner}`,
        <Item row={row}>
          {row.owed ? <Waited since={row.date} /> : <Time at={row.date} />}
          {canWrite && <AckButton id={row.id} owner={row.owner} isUnread={row.unread} />}
        </Item>,
      ),
    ),
    ...owed.map((row) =>
      entry(
        'Answers owed',
        `${row.id} ${row.by}`,
        <Item
          row={row}
          seat={row.by}
          who={
            <span>
              <Seat name={row.from} /> is waiting on <Seat name={row.by} />
            </span>
          }
        >
          <Waited since={row.date} />
        </Item>,
      ),
    ),
    ...unpushed.map((row) =>
      entry(
        'Not pushed',
        row.id,
        <Item row={row}>
          <Time at={row.date} />
        </Item>,
      ),
    ),
  ];
}

const NOTHING: Entry = {
  section: 'Nothing needs you',
  id: '',
  content: (
    <Empty icon="check" title="Nothing needs you">
      Mail for this machine’s owners, blocked agents and stalled tasks will appear here.
    </Empty>
  ),
};

function Sections({ stuck, lists }: { stuck: Stuck[]; lists: Lists }): VNode {
  const { writer, problems } = useOverview();
  const isClear = [stuck, lists.ownerMail, problems].every(({ length }) => length === 0);
  const entries = [...(isClear ? [NOTHING] : []), ...entriesOf(stuck, lists, writer !== null)];
  // `useSteady` puts new rows below the one in use. Hide those of an earlier section until the pointer or focus moves
  // away, since showing them in their section would push that row down.
  let reached = 0;
  const rows = useSteady(entries, ({ section, id }) => `${section} ${id}`).filter(({ item }) => {
    reached = Math.max(reached, TITLES.indexOf(item.section));
    return TITLES.indexOf(item.section) === reached;
  });
  return (
    <>
      {[...Map.groupBy(rows, ({ item }) => item.section)].map(([title, inSection]) =>
        title === NOTHING.section ? (
          NOTHING.content
        ) : (
          <section key={title} aria-label={title}>
            <h2>
              {title} <span class="faint">{SECTIONS[title]}</span>
            </h2>
            <ul class="items">
              {inSection.map(({ key, item, isGone }) => (
                <li key={key} data-row={key} class={isGone ? 'gone' : ''}>
                  {item.content}
                </li>
              ))}
            </ul>
          </section>
        ),
      )}
    </>
  );
}

export function Needs({ stuck }: { stuck?: Stuck[] }): VNode {
  const { events } = useSession().route;
  const { limit, showMore } = useLimit('needs', ROWS_AT_FIRST);
  const { value, error, loading } = useRead('needs', { limit });
  return (
    <Page name={`needs ${events}`} isFilled={!loading}>
      <Heading title={events ? 'Every event' : 'Needs you'}>
        <Switch
          choices={[
            ['Summary', linkTo({ view: 'needs' }), !events],
            ['Every event', linkTo({ view: 'needs', events: '1' }), Boolean(events)],
          ]}
        />
      </Heading>
      {events ? <Events /> : value && stuck ? <Sections stuck={stuck} lists={value} /> : <Problem text={error} />}
      {!events && value?.more && <More loading={loading} onClick={showMore} />}
    </Page>
  );
}
