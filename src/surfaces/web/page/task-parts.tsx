import type { VNode } from 'preact';
import type { TaskStep } from '../../../operations/review/task-steps.ts';
import { Seat, Time } from './parts.tsx';

const DEEDS: Record<TaskStep['did'], string> = {
  took: 'took it',
  'took over': 'took it over',
  lost: 'took it too, and lost to an earlier hold',
  released: 'released it',
  left: 'left, which gave it back',
  finished: 'finished it',
  refused: 'refused it',
  cancelled: 'cancelled it',
};

export function Deed({ step: { seat, did, reason } }: { step: TaskStep }): VNode {
  return (
    <span>
      <Seat name={seat} /> {DEEDS[did]}
      {reason && <bdi class="faint">: {reason}</bdi>}
    </span>
  );
}

export function TaskHistory({ steps, pool }: { steps: TaskStep[]; pool: string[] }): VNode {
  return (
    <ol class="task-history" aria-label="What was done with this task">
      <li class="faint">For one of {pool.join(', ')}</li>
      {steps.map((step) => (
        <li key={`${step.at} ${step.did}`} data-did={step.did}>
          <Deed step={step} /> <Time at={step.at} />
        </li>
      ))}
    </ol>
  );
}
