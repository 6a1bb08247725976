import type { VNode } from 'preact';
import type { RecentEvent } from '../../../operations/review/overview.ts';
import { Icon, type IconName } from './icons.tsx';
import { Empty, Problem, Prose, Seat, Time } from './parts.tsx';
import { linkTo } from './route.ts';
import { useRead } from './session.ts';
import { useSteady } from './steady.ts';

function describe({ type, detail, about }: RecentEvent): [IconName, string] {
  if (type === 'wake') return ['bell', `doorbell ${detail}`];
  if (type === 'message') return ['mail', `wrote ${detail.slice(0, detail.indexOf(': '))}`];
  return detail === 'seen' && about ? ['seen', 'saw'] : ['check', detail];
}

export function Events(): VNode {
  const { value, error } = useRead('events');
  const rows = useSteady(value ?? [], ({ type, seat, id, detail, at }) => `${type} ${seat} ${id} ${detail} ${at}`);
  if (!value) return <Problem text={error} />;
  if (value.length === 0) {
    return (
      <Empty icon="mail" title="Nothing has happened yet">
        Every message, receipt and ring will be listed here as it happens.
      </Empty>
    );
  }
  return (
    <ol class="items events">
      {rows.map(({ key, item: event, isGone }) => {
        const { type, at, seat, id, about } = event;
        const [icon, action] = describe(event);
        return (
          <li key={key} data-row={key} class={type === 'message' ? '' : 'minor'}>
            <Icon name={icon} />
            <span class="what">
              <Seat name={seat} />{' '}
              <span class="faint">
                <Prose text={action} />
              </span>{' '}
              {about && !isGone && (
                <a href={linkTo({ thread: about.thread, at: id })}>
                  “<bdi>{about.subject}</bdi>”
                </a>
              )}
            </span>
            <Time at={at} />
          </li>
        );
      })}
    </ol>
  );
}
