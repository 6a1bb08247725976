import type { ComponentChildren, VNode } from 'preact';
import { count } from '../../../../mail/text.ts';
import type { Stint, TimelineSeat, TimelineTask } from '../../../../operations/review/timeline.ts';
import { Avatar, duration, fullTime, Names, Seat, TASK_TONES, Tag } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { marksOf, placeIn, type Span } from './span.ts';

const OUTCOMES: Partial<Record<Stint['outcome'], [tone: string, words: string]>> = {
  finished: ['green', 'finished'],
  held: ['accent', 'still held'],
  stalled: ['red', 'stalled'],
  refused: ['red', 'refused'],
  released: ['violet', 'released'],
  left: ['violet', 'released when its holder left'],
  'took over': ['violet', 'taken over'],
};

const between = (span: Span, from: string, to?: string): Record<string, number> => ({
  '--from': placeIn(span, from),
  '--to': placeIn(span, to),
});

function Bar({ stint, span, level = 0, label }: { stint: Stint; span: Span; level?: number; label: string }): VNode {
  const { task, seat, from, to, outcome } = stint;
  const [tone = '', words = outcome] = OUTCOMES[outcome] ?? [];
  const title = `${task.subject}: ${seat} for ${duration(from, to ? Date.parse(to) : Date.now())} from ${fullTime(from)}, ${words}`;
  return (
    <a
      class={`bar ${tone}`}
      style={{ ...between(span, from, to), '--level': level }}
      href={linkTo({ thread: task.thread, at: task.id })}
      title={title}
      aria-label={title}
    >
      <bdi>{label}</bdi>
    </a>
  );
}

function Plot({ span, levels = 1, children }: { span: Span; levels?: number; children: ComponentChildren }): VNode {
  return (
    <div class="plot" style={{ '--levels': levels }}>
      {marksOf(span).map(({ place }) => (
        <i key={place} class="rule" style={{ '--from': place }} />
      ))}
      {span.until > Date.now() && <i class="future" style={{ '--from': placeIn(span) }} />}
      {children}
    </div>
  );
}

/** Gives each stint a row within its lane, so that tasks held at the same time do not overlap. */
function levelsOf(stints: Stint[]): number[] {
  const ends: string[] = [];
  return stints.map(({ from, to = 'never' }) => {
    const free = ends.findIndex((end) => end <= from);
    const level = free < 0 ? ends.length : free;
    ends[level] = to;
    return level;
  });
}

export function SeatLane({
  lane: { seat, sent, finished, mail, stints },
  span,
}: {
  lane: TimelineSeat;
  span: Span;
}): VNode {
  const levels = levelsOf(stints);
  return (
    <>
      <Avatar seat={seat} />
      <a class="what" href={linkTo({ seat, since: span.first, until: span.last })}>
        <span class="subject">
          <Seat name={seat} />
        </span>
        <span class="who">
          {finished > 0 && `${count(finished, 'task')} done, `}
          {count(sent, 'message')}
        </span>
      </a>
      <Plot span={span} levels={Math.max(0, ...levels) + 1}>
        {stints.map((stint, at) => (
          <Bar
            key={`${stint.task.id} ${stint.from}`}
            stint={stint}
            span={span}
            level={levels[at]}
            label={stint.task.subject}
          />
        ))}
        {mail.map(({ place, count: amount }) => (
          <i
            key={place}
            class="mail"
            style={{ '--from': place, '--amount': amount }}
            title={count(amount, 'message')}
          />
        ))}
      </Plot>
    </>
  );
}

export function TaskLane({ lane, span }: { lane: TimelineTask; span: Span }): VNode {
  const { id, thread, subject, state, posted, closed, stints } = lane;
  return (
    <>
      <a class="what" href={linkTo({ thread, at: id })} title={subject}>
        <bdi class="subject">{subject}</bdi>
        <span class="who">
          <Tag tone={TASK_TONES[state]}>
            {state} {closed && `in ${duration(posted, Date.parse(closed))}`}
          </Tag>{' '}
          <Names names={[...new Set(stints.map(({ seat }) => seat))]} />
        </span>
      </a>
      <Plot span={span}>
        <i class="waiting" style={between(span, posted, closed)} title={`Posted ${fullTime(posted)}`} />
        {stints.map((stint) => (
          <Bar key={stint.from} stint={stint} span={span} label={stint.seat} />
        ))}
      </Plot>
    </>
  );
}
