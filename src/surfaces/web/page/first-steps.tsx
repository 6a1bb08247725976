import type { VNode } from 'preact';
import { Icon } from './icons.tsx';
import { linkTo } from './route.ts';
import { useOverview } from './session.ts';

/** Shown while the mailbox is empty. */
export function FirstSteps(): VNode {
  const { agents, writer } = useOverview();
  return (
    <div class="empty first-steps">
      <Icon name="mail" />
      <h2>No mail yet</h2>
      <ol>
        <li class={agents > 0 ? 'done' : ''}>
          Start an agent in this repository, and tell it: “Take the mailbox seat alice.” From a shell, that is{' '}
          <code>mailbox register alice</code>.
        </li>
        <li>
          {writer ? (
            <>
              <a href={linkTo({ view: 'write' })}>Write to it</a>, or{' '}
              <a href={linkTo({ view: 'write', task: '1' })}>post a task</a> for whichever agent is free.
            </>
          ) : (
            <>
              Run <code>mailbox init</code> here, so that you can write from this page.
            </>
          )}
        </li>
        <li>Leave this page open. Everyone’s mail appears as it is sent.</li>
      </ol>
    </div>
  );
}
