// Small pieces that several views share.

import type { ComponentChildren, VNode } from 'preact';
import type { TaskState } from '../../../mail/tasks.ts';
import { relativeTime } from '../../../mail/times.ts';
import type { MessageSummary, MessageView } from '../../../operations/reading/message-view.ts';
import { Icon, type IconName } from './icons.tsx';
import { useClock, useOverview, useSession } from './session.ts';

const MAX_NAMED = 3;
const LONG_WAIT_MS = 24 * 60 * 60_000;
const FULL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const SHORT_TIME = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

export const fullTime = (iso: string): string => FULL_TIME.format(new Date(iso));

/** The time between `from` and `to`, such as `3h`. */
export function duration(from: string, to: number): string {
  const minutes = Math.max(to - Date.parse(from), 0) / 60_000;
  if (minutes < 1) return `${Math.floor(minutes * 60)}s`;
  if (minutes < 60) return `${Math.floor(minutes)}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** An age such as "3h ago", or a date in an export, which is read long after it is made. */
export function Time({ at }: { at: string }): VNode {
  const now = useClock();
  return (
    <time dateTime={at} title={fullTime(at)}>
      {useSession().source.exported ? SHORT_TIME.format(new Date(at)) : relativeTime(at, now)}
    </time>
  );
}

export function Avatar({ seat, verified = true }: { seat: string; verified?: boolean }): VNode {
  // Stepping the hue by the golden angle keeps seats' colours distinct. A seat that has left is grey.
  const position = useOverview().seats.indexOf(seat);
  return (
    <span
      class={`avatar ${verified ? (position < 0 ? 'past' : '') : 'unknown'}`}
      style={{ '--hue': 250 + position * 137.5 }}
      aria-hidden="true"
    >
      {verified ? seat[seat.indexOf('/') + 1] : '?'}
    </span>
  );
}

/** Always shows the machine, because anyone can register the same identity on another machine. */
export function Seat({ name }: { name: string }): VNode {
  const split = name.indexOf('/') + 1;
  return (
    <bdi class="seat">
      <span class="machine">{name.slice(0, split)}</span>
      {name.slice(split)}
    </bdi>
  );
}

export function Names({ names, most = MAX_NAMED }: { names: string[]; most?: number }): VNode {
  return (
    <span title={names.join(', ')}>
      {names.slice(0, most).map((name, at) => [at > 0 && ', ', <Seat key={name} name={name} />])}
      {names.length > most && ` +${names.length - most}`}
    </span>
  );
}

export function Parties({ from, to }: Pick<MessageSummary, 'from' | 'to'>): VNode {
  return (
    <span class="parties">
      <Seat name={from} /> <span class="faint">→</span> <Names names={to} />
    </span>
  );
}

export function Tag({ tone = '', children }: { tone?: string; children: ComponentChildren }): VNode {
  return <span class={`tag ${tone}`}>{children}</span>;
}

export const TASK_TONES: Record<TaskState, string> = {
  open: 'violet',
  held: 'accent',
  stalled: 'red',
  done: 'green',
  refused: 'red',
  cancelled: '',
};

export function TaskTag({ state }: { state: TaskState }): VNode {
  return <Tag tone={TASK_TONES[state]}>task: {state}</Tag>;
}

export function Waited({ since }: { since: string }): VNode {
  const now = useClock();
  return <Tag tone={now - Date.parse(since) > LONG_WAIT_MS ? 'red' : 'amber'}>owed for {duration(since, now)}</Tag>;
}

export function Marks({ verified, salience, task }: Pick<MessageSummary, 'verified' | 'salience' | 'task'>): VNode {
  return (
    <>
      {!verified && <Tag tone="red">unverified</Tag>}
      {salience === 'high' && <Tag tone="red">urgent</Tag>}
      {task && <TaskTag state={task} />}
    </>
  );
}

export function Outcome({
  resolution,
  late,
  cancels,
}: Pick<MessageView, 'resolution' | 'late' | 'cancels'>): VNode | null {
  if (cancels) return <Tag>cancels</Tag>;
  if (late) return <Tag>{resolution}, too late to count</Tag>;
  return resolution && <Tag tone={{ done: 'green', partial: '', refused: 'red' }[resolution]}>{resolution}</Tag>;
}

/** Renders backticks as code. For our own messages only: mail goes through `renderMarkdown`. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split('`').map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part))}</>;
}

export function Problem({ text, children }: { text?: string; children?: ComponentChildren }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="warning" />
      <span>
        <Prose text={text} />
      </span>
      {children}
    </p>
  );
}

export function Empty(props: { icon: IconName; title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </div>
  );
}

export function More({ loading, onClick }: { loading?: boolean; onClick(): void }): VNode {
  return (
    <button type="button" class="more" onClick={() => loading || onClick()}>
      Show more
    </button>
  );
}

/** A segmented control made of links. */
export function Switch({ choices }: { choices: [label: string, href: string, isChosen: boolean][] }): VNode {
  return (
    <div class="switch">
      {choices.map(([label, href, isChosen]) => (
        <a key={label} href={href} aria-current={isChosen}>
          {label}
        </a>
      ))}
    </div>
  );
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <header class="heading">
      <h1>{title}</h1>
      {children}
    </header>
  );
}
