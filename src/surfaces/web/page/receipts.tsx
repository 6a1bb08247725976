import type { VNode } from 'preact';
import type { Recipient, ThreadMessage } from '../../../operations/review/threads.ts';
import { Icon } from './icons.tsx';
import { duration, fullTime } from './parts.tsx';

function furthest(message: ThreadMessage, { seen, acked, answered, resolution, reason }: Recipient): string {
  const after = (at: string): string => `in ${duration(message.date, Date.parse(at))}`;
  if (answered && resolution !== 'cancelled')
    return `${{ done: 'answered', partial: 'partly answered', refused: 'refused' }[resolution ?? 'done']} ${after(answered)}`;
  if (reason) return reason;
  if (acked) return `acked ${after(acked)}`;
  return seen ? `seen ${after(seen)}` : 'not seen';
}

/** One recipient's progress: seen, acked, answered. */
export function Receipt({ message, state }: { message: ThreadMessage; state: Recipient }): VNode {
  const steps = [
    ['seen', 'Seen', state.seen],
    ['check', `Acked${state.by ? ` by ${state.by}` : ''}`, state.acked],
    ['answer', 'Answered', state.answered],
  ] as const;
  const tone = state.resolution === 'refused' ? 'red' : state.owes ? 'amber' : '';
  return (
    <span
      class={`receipt ${tone}`}
      title={steps.map(([, what, at]) => `${what}: ${at ? fullTime(at) : 'no'}`).join('\n')}
    >
      {steps.map(([icon, , at]) => (
        <Icon key={icon} name={icon} class={at ? 'reached' : ''} />
      ))}
      <span>{furthest(message, state)}</span>
    </span>
  );
}
