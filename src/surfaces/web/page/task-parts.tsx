import type { VNode } from 'preact';
import type { TaskStep } from '../../../operations/review/task-steps.ts';
import { Seat, Time } from './parts.tsx';

const STEP_WORDS: Record<TaskStep['did'], string> = {
  took: 'took it',
  'took over': 'took it over',
  lost: 'tried to take it, but another seat was first',
  released: 'released it',
  left: 'left, so it was released',
  finished: 'finished it',
  refused: 'refused it',
  cancelled: 'cancelled it',
};

export function StepText({ step: { seat, did, reason } }: { step: TaskStep }): VNode {
  return (
    <span>
      <Seat name={seat} /> {STEP_WORDS[did]}
      {reason && <bdi class="faint">: {reason}</bdi>}
    </span>
  );
}

export function TaskHistory({ steps, pool }: { steps: TaskStep[]; pool: string[] }): VNode {
  return (
    <ol class="task-history" aria-label="Task history">
      <li class="faint">Offered to {pool.join(', ')}</li>
      {steps.map((step) => (
        <li key={`${step.at} ${step.did}`} data-did={step.did}>
          <StepText step={step} /> <Time at={step.at} />
        </li>
      ))}
    </ol>
  );
}
