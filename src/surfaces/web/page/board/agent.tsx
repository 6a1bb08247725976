import type { VNode } from 'preact';
import type { BoardSeat } from '../../../../operations/teamwork/board.ts';
import { Avatar, duration, Seat, Tag, Time } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { useClock } from '../session.ts';

/** A sleeping laptop cannot report that its agents stopped, so a state older than this is marked as stale. */
const STALE_AFTER_MS = 2 * 60 * 60_000;
const TONES = { running: 'green', blocked: 'red', ended: '', unknown: '' };

export function Agent({ agent }: { agent: BoardSeat }): VNode {
  const { seat, state, since, doing, branch, repository, role, heardAt } = agent;
  const now = useClock();
  const isStale = heardAt !== null && state !== 'ended' && now - Date.parse(heardAt) > STALE_AFTER_MS;
  const facts = [role, repository, branch].filter(Boolean).join(' · ');
  return (
    <div class={`agent ${state}`}>
      <Avatar seat={seat} />
      <a class="what" href={linkTo({ seat })}>
        <span class="line">
          <Seat name={seat} />
          <Tag tone={isStale && state === 'running' ? '' : TONES[state]}>
            {state} {since && state !== 'unknown' && duration(since, now)}
          </Tag>
        </span>
        {doing && <bdi class="doing">{doing}</bdi>}
        <span class="line">
          <bdi title={facts}>{facts}</bdi>
          {heardAt && (
            <span class={`heard ${isStale ? 'amber' : ''}`}>
              heard <Time at={heardAt} />
            </span>
          )}
        </span>
      </a>
    </div>
  );
}
