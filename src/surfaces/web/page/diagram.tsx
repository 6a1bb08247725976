// A thread as a sequence diagram: a lane for each seat, and an arrow for each message. CSS positions are lane indexes.
import type { VNode } from 'preact';
import type { TaskStep } from '../../../operations/review/task-steps.ts';
import { withoutTrack } from '../../../operations/review/thread-pages.ts';
import type { Recipient, ThreadMessage, ThreadPage } from '../../../operations/review/threads.ts';
import { OwedBy } from './debts.tsx';
import { Icon } from './icons.tsx';
import { Avatar, Marks, Outcome, Seat, Time } from './parts.tsx';
import { Receipt } from './receipts.tsx';
import { linkTo, withThread } from './route.ts';
import { useSession } from './session.ts';
import { StepText } from './task-parts.tsx';

/** With more seats than this, each page of a thread shows only its own seats' lanes, still in the thread's order. */
const MAX_LANES_KEPT = 8;

/** A seat's tracks share one lane, which shows the receipt of the track that is furthest behind. */
function slowest(tracks: Recipient[]): Recipient {
  const progress = ({ owes, seen, acked }: Recipient): number => (owes ? 0 : 4) + (acked ? 2 : 0) + (seen ? 1 : 0);
  return tracks.reduce((least, next) => (progress(next) < progress(least) ? next : least));
}

/** A label runs towards the side that has more room. */
const sideOf = (lane: number, lanes: string[]): string => (lane >= lanes.length / 2 ? 'on-the-right' : '');

function Arrow({ message, lanes }: { message: ThreadMessage; lanes: string[] }): VNode {
  const { route } = useSession();
  const origin = lanes.indexOf(message.from);
  const arrivals = [...Map.groupBy(message.recipients, ({ seat }) => lanes.indexOf(seat))];
  const touched = [origin, ...arrivals.map(([lane]) => lane)];
  const span = { '--first': Math.min(...touched), '--last': Math.max(...touched) };
  return (
    <a
      class={`step ${message.resolution ? 'answer' : ''} ${sideOf(span['--first'], lanes)}`}
      style={span}
      href={linkTo({ ...withThread(route, message.thread, message.id), diagram: undefined })}
      aria-current={route.at === message.id}
      data-row={`m-${message.id}`}
    >
      <Time at={message.date} />
      <span class="label" title={message.summary}>
        <Marks {...message} />
        <Outcome {...message} />
        <OwedBy names={message.owedBy} />
        <bdi>{message.summary}</bdi>
      </span>
      <span class="line" />
      <span class="origin" style={{ '--lane': origin }} />
      {arrivals.map(([lane, tracks]) => (
        <span
          key={lane}
          class={`arrival ${lane < origin ? 'leftward' : lane === origin ? 'to-self' : ''}`}
          style={{ '--lane': lane }}
        >
          <Receipt message={message} state={slowest(tracks)} />
        </span>
      ))}
    </a>
  );
}

function Mark({ step, lanes }: { step: TaskStep; lanes: string[] }): VNode {
  const lane = lanes.indexOf(withoutTrack(step.seat));
  return (
    <div class={`task-step ${sideOf(lane, lanes)}`} style={{ '--lane': lane, '--last': lane }} data-did={step.did}>
      <Time at={step.at} />
      <span class="origin" />
      <span class="label" title={step.reason}>
        <StepText step={step} />
      </span>
    </div>
  );
}

/** Merges messages and task steps by time. On a tie the message is first, so "finished it" follows the answer. */
function inOrder(messages: ThreadMessage[]): (ThreadMessage | TaskStep)[] {
  let waiting: TaskStep[] = [];
  const rows = messages.flatMap((message) => {
    const due = waiting.filter((step) => step.at < message.date);
    waiting = [...waiting.filter((step) => !due.includes(step)), ...(message.steps ?? [])];
    waiting.sort((a, b) => a.at.localeCompare(b.at));
    return [...due, message];
  });
  return [...rows, ...waiting];
}

function lanesOfPage({ messages, lanes: ofThread }: ThreadPage): string[] {
  const drawn = new Set(
    messages.flatMap(({ from, recipients, steps = [] }) => [
      from,
      ...[...recipients, ...steps].map(({ seat }) => withoutTrack(seat)),
    ]),
  );
  const kept = ofThread.length <= MAX_LANES_KEPT ? ofThread : ofThread.filter((seat) => drawn.has(seat));
  return [...new Set([...kept, ...[...drawn].sort()])];
}

export function Diagram({ page }: { page: ThreadPage }): VNode {
  const { messages } = page;
  const lanes = lanesOfPage(page);
  const unverified = messages.filter(({ verified }) => !verified).map(({ from }) => from);
  return (
    <figure class="diagram" style={{ '--lanes': lanes.length }}>
      <div class="lanes">
        {lanes.map((seat) => (
          <div key={seat} title={seat}>
            <Avatar seat={seat} verified={!unverified.includes(seat)} />
            <Seat name={seat} />
          </div>
        ))}
      </div>
      <ol>
        {inOrder(messages).map((row) =>
          'id' in row ? (
            <li key={row.id}>
              <Arrow message={row} lanes={lanes} />
            </li>
          ) : (
            <li key={`${row.at} ${row.seat} ${row.did}`}>
              <Mark step={row} lanes={lanes} />
            </li>
          ),
        )}
      </ol>
      <figcaption>
        <Icon name="seen" /> seen <Icon name="check" /> acked <Icon name="answer" /> answered <span class="dashes" /> an
        answer <span class="amber">amber: an answer is owed</span>
      </figcaption>
    </figure>
  );
}
