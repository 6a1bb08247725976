import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

const KEYS = {
  'j k': 'Next or previous thread, or row',
  'n p': 'Next or previous message',
  '[ ]': 'Earlier or later, in a long thread or the timeline',
  '/': 'Search',
  d: 'Diagram or messages',
  r: 'Reply, or follow up',
  a: 'Ack',
  c: 'Write',
  '+': 'Post a task, from the board',
  '1 2 3 4 5': 'Threads, Needs you, Seats, Board, Timeline',
  t: 'Light or dark',
  Esc: 'Leave a field, or close the thread',
  '?': 'This list',
};

export function showKeys(): void {
  document.querySelector('dialog')?.showModal();
}

export function KeyList(): VNode {
  const [licences, setLicences] = useState<string>();
  return (
    <dialog aria-label="Keys">
      <h2>Keys</h2>
      <dl>
        {Object.entries(KEYS).map(([keys, meaning]) => [
          <dt key="keys">
            {keys.split(' ').map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dt>,
          <dd key="meaning">{meaning}</dd>,
        ])}
      </dl>
      <details onToggle={() => setLicences(document.getElementById('licenses')?.textContent ?? '')}>
        <summary>Licences of the code in this page</summary>
        <pre class="source">{licences}</pre>
      </details>
      <button type="button" autofocus onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
        Close
      </button>
    </dialog>
  );
}
