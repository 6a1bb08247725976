import type { VNode } from 'preact';
import type { Debt } from '../../../operations/review/debts.ts';
import { Names, Tag, TaskTag } from './parts.tsx';
import { linkTo, withThread } from './route.ts';
import { useOverview, useSession } from './session.ts';
import { AnswerButton } from './writing/answer.tsx';

export function OwedBy({ names }: { names: string[] }): VNode | null {
  if (names.length === 0) return null;
  return (
    <Tag tone="amber">
      owed by <Names names={names} most={2} />
    </Tag>
  );
}

/** Who owes an answer anywhere in the thread. Its height is fixed, so that a change does not shift the messages. */
export function Debts({ debts }: { debts: Debt[] }): VNode {
  const { route } = useSession();
  const { writer, partialHistory } = useOverview();
  const own = debts.find(({ owner }) => owner);
  return (
    <div class="debts">
      <ul aria-label="Answers owed">
        {debts.length === 0 && <li class="faint">No answer is owed{partialHistory && ' in the latest mail'}</li>}
        {debts.map(({ id, by, subject, task }) => (
          <li key={id}>
            <a href={linkTo(withThread(route, route.thread, id))} title={subject}>
              {task && <TaskTag state={task} />}
              <OwedBy names={by} />
            </a>
          </li>
        ))}
      </ul>
      {own && writer && (
        <AnswerButton form={{ form: 'reply', on: own.id, owner: own.owner }} class="own">
          Answer
        </AnswerButton>
      )}
    </div>
  );
}
