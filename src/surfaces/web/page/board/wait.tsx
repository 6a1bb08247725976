import type { VNode } from 'preact';
import type { SeatState } from '../../../../mail/records.ts';
import type { Board } from '../../../../operations/teamwork/board.ts';
import { Seat, Tag, Waited } from '../parts.tsx';
import { linkTo } from '../route.ts';

type Owed = Board['owed'][number];

/** The oldest answer that `by` owes `from`. */
export interface Waiting extends Owed {
  /** How many more it owes the same seat. */
  others: number;
  /** `by` also waits on `from`, directly or through other seats, so they may be deadlocked. */
  isCircular: boolean;
}

export function waitsIn(owed: Owed[]): Waiting[] {
  const bySender = Map.groupBy(owed, ({ from }) => from);
  function awaitedFrom(seat: string): Set<string> {
    const reached = new Set([seat]);
    for (const waiter of reached) for (const { by } of bySender.get(waiter) ?? []) reached.add(by);
    return reached;
  }
  return [...Map.groupBy(owed, ({ from, by }) => `${from} ${by}`).values()].flatMap(([first, ...others]) =>
    first
      ? {
          ...first,
          others: others.length,
          isCircular: first.by !== first.from && awaitedFrom(first.by).has(first.from),
        }
      : [],
  );
}

export function Wait({ wait, state }: { wait: Waiting; state?: SeatState }): VNode {
  const { id, from, by, subject, date, others, isCircular } = wait;
  return (
    <div class="wait">
      <a class="what" href={linkTo({ thread: id, at: id })}>
        <span class="who">
          <Seat name={from} /> waits on <Seat name={by} />
        </span>
        <span class="who">
          <bdi>{subject}</bdi>
          {others > 0 && `, and ${others} more`}
        </span>
      </a>
      <span class="state">
        {isCircular && <Tag tone="red">circular wait</Tag>}
        {(state === 'blocked' || state === 'ended') && <Tag tone="red">{state}</Tag>}
        <Waited since={date} />
      </span>
    </div>
  );
}
