import type { VNode } from 'preact';
import { currentRoute, go, withThread } from './route.ts';

const KEYS = {
  'j k': 'Next or previous thread',
  '/': 'Search',
  d: 'Diagram or messages',
  r: 'Reply, or follow up',
  a: 'Ack',
  c: 'Write',
  '1 2 3': 'Threads, Needs you, Seats',
  t: 'Light or dark',
  Esc: 'Leave a field, or close the thread',
  '?': 'This list',
};

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];

function step(by: number): void {
  const links = all('.row, a.what');
  const focused = links.indexOf(document.activeElement as HTMLElement);
  const from = focused < 0 ? links.findIndex((link) => link.ariaCurrent === 'true') : focused;
  const next = links[Math.max(from + by, 0)];
  next?.focus();
  if (next?.matches('.row')) next.click();
}

/** A key presses the control that names it: in the message or row that has the focus, or is linked to, or comes last. */
function press(key: string): void {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const controls = all(selector);
  const scope = document.activeElement?.closest('.message, .items > li') ?? all('.message[aria-current=true]')[0];
  const isForMail = controls.some((control) => control.closest('main'));
  const target = isForMail ? (scope ?? all('.message').at(-1))?.querySelector<HTMLElement>(selector) : controls[0];
  target?.click();
}

export function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const target = event.target as HTMLElement;
  if (ctrlKey || metaKey || altKey || document.querySelector('dialog[open]')) return;
  const route = currentRoute();
  if (target.matches('input, textarea, select')) {
    if (key === 'Escape' || (key === 'Enter' && target.matches('[type=search]'))) target.blur();
    return;
  }
  if (key === 'j' || key === 'k') step(key === 'j' ? 1 : -1);
  else if (key === 'Escape') go(withThread(route));
  else if (key === 'd' && route.thread) go({ ...route, diagram: route.diagram ? undefined : '1' });
  else if (key === '/') focusSearch();
  else if (all('[data-key]').some(({ dataset }) => dataset.key === key)) press(key);
  else return;
  event.preventDefault();
}

function focusSearch(): void {
  const focus = (): void => all('[type=search]')[0]?.focus();
  if (all('[type=search]')[0]?.checkVisibility()) focus();
  else {
    addEventListener('hashchange', () => requestAnimationFrame(focus), { once: true });
    go(withThread(currentRoute()));
  }
}

export function showKeys(): void {
  document.querySelector('dialog')?.showModal();
}

export function KeyList(): VNode {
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
      <button type="button" onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
        Close
      </button>
    </dialog>
  );
}
