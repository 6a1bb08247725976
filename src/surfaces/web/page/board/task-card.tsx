import type { VNode } from 'preact';
import type { TaskCard as Card } from '../../../../operations/review/team-board.ts';
import { Names, Seat, TASK_TONES, Tag, Time } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { useOverview } from '../session.ts';

export function TaskCard({ card, isBlocked, isClosed }: { card: Card; isBlocked: boolean; isClosed: boolean }): VNode {
  const { id, thread, subject, state, from, holder, pool, released, urgent, since, sentBy } = card;
  const canCancel = useOverview().writer && sentBy && !isClosed;
  return (
    <div class={`card ${state}`}>
      <a class="what" href={linkTo({ thread, at: id })} title={`From ${from}`}>
        <bdi class="subject">{subject}</bdi>
        <span class="who">
          {holder ? (
            <Seat name={holder} />
          ) : (
            <>
              for <Names names={pool} most={2} />
            </>
          )}
        </span>
        {released && (
          <bdi class="who" title={released.reason ?? ''}>
            released by {released.by}
            {released.reason && `: ${released.reason}`}
          </bdi>
        )}
      </a>
      <footer>
        <Time at={since} />
        {isClosed ? <Tag tone={TASK_TONES[state]}>{state}</Tag> : urgent && <Tag tone="red">urgent</Tag>}
        {isBlocked && !isClosed && <Tag tone="red">blocked</Tag>}
        {canCancel && (
          <a class="cancel" href={linkTo({ thread, at: id, form: 'cancel', on: id, owner: sentBy })}>
            Cancel…
          </a>
        )}
      </footer>
    </div>
  );
}
