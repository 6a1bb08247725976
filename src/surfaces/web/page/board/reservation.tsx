import type { VNode } from 'preact';
import { isoTime } from '../../../../mail/text.ts';
import { Icon } from '../icons.tsx';
import { duration, fullTime, Seat, Tag } from '../parts.tsx';
import { useClock } from '../session.ts';
import type { TreeRow } from './reservation-tree.ts';

const EXPIRES_SOON_MS = 10 * 60_000;

export function Reservation({ row: { name, depth, reservation } }: { row: TreeRow }): VNode {
  const now = useClock();
  const until = Date.parse(reservation?.until ?? '');
  return (
    <div class={`tree-row ${reservation ? '' : 'faint'}`} style={{ '--depth': depth }}>
      <Icon name={reservation ? 'lock' : 'folder'} />
      <bdi class="path">{name}</bdi>
      {reservation && (
        <>
          <span class="who" title={reservation.reason ?? ''}>
            <Seat name={reservation.holder} /> {reservation.reason && <bdi>· {reservation.reason}</bdi>}
          </span>
          {reservation.resource && <Tag tone="violet">resource</Tag>}
          {reservation.unconfirmed && <Tag tone="amber">unconfirmed</Tag>}
          <Tag tone={until - now < EXPIRES_SOON_MS ? 'amber' : ''}>
            <span title={`Until ${fullTime(reservation.until)}`}>{duration(isoTime(now), until)} left</span>
          </Tag>
        </>
      )}
    </div>
  );
}
