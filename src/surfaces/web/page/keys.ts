import { currentRoute, go, withThread } from './route.ts';

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];

/** `j` loads more rows when it is this close to the end of a list. */
const ROWS_AHEAD = 5;

const isTyping = (element: Element | null): boolean => Boolean(element?.closest('input, textarea, select, .composer'));

/** Focuses a newly opened view so that Page Down, Space and Tab act on it, unless the user is typing. */
export function focusForReading(scroller: HTMLElement | null): void {
  if (!isTyping(document.activeElement)) scroller?.focus({ preventScroll: true });
}

/** The element `by` steps from the focused one, or from the `aria-current` one if none has the focus. */
function neighbour(elements: HTMLElement[], by: number): HTMLElement | undefined {
  const focused = elements.findIndex((element) => (element.closest('li') ?? element).contains(document.activeElement));
  const from = focused < 0 ? elements.findIndex((element) => element.ariaCurrent === 'true') : focused;
  return elements[Math.max(from + by, 0)];
}

function stepThroughRows(by: number): void {
  const links = all('a.row, a.what');
  const next = neighbour(links, by);
  const list = (next ?? links.at(-1))?.closest('.scroller');
  const inList = links.filter((link) => list?.contains(link));
  if (!next || inList.slice(-ROWS_AHEAD).includes(next)) list?.querySelector<HTMLElement>('.more')?.click();
  next?.scrollIntoView({ block: 'nearest' });
  if (next?.matches('.row')) next.click();
  else next?.focus();
}

function showMessage(message: HTMLElement | undefined): void {
  message?.focus({ preventScroll: true });
  message?.scrollIntoView();
}

/** Clicks the key's button in the focused message or row, or else in the linked message, or else in the last one. */
function actOnMail(key: 'r' | 'a'): void {
  // While a thread loads, the previous one is still displayed, and the key would act on the wrong mail.
  if (all('main[aria-busy=true]').length > 0) return;
  const control = `[data-key="${key}"]`;
  const chosen = document.activeElement?.closest('.message, .items > li') ?? all('.message[aria-current=true]')[0];
  const last = all('.message').at(-1);
  if (chosen) chosen.querySelector<HTMLElement>(control)?.click();
  // Never ack a message that is off screen: scroll to it first.
  else if (key === 'a' && last && last.getBoundingClientRect().top > innerHeight) showMessage(last);
  else {
    // If the last message offers only Follow up (`.quiet`), prefer an answer that the user owes in this thread.
    const ofLast = last?.querySelector<HTMLElement>(control);
    (ofLast?.matches(':not(.quiet)') ? ofLast : (all(`.debts ${control}`)[0] ?? ofLast))?.click();
  }
}

function closeThread(): void {
  const row = all('.row[aria-current=true]')[0];
  go(withThread(currentRoute()));
  queueMicrotask(() => row?.focus());
}

export function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey } = event;
  const target = event.target as HTMLElement;
  if (ctrlKey || metaKey || altKey || document.querySelector('dialog[open]')) return;
  const route = currentRoute();
  if (isTyping(target)) {
    const isDone = key === 'Escape' || (key === 'Enter' && target.matches('[type=search]'));
    if (isDone && !event.isComposing) {
      target.blur();
      focusForReading(all('main > .scroller, main.scroller')[0] ?? null);
    }
    return;
  }
  const control = all('[data-key]').find(({ dataset }) => dataset.key === key);
  if (key === 'j' || key === 'k') stepThroughRows(key === 'j' ? 1 : -1);
  else if (key === 'n' || key === 'p') showMessage(neighbour(all('.message, .step'), key === 'n' ? 1 : -1));
  else if (key === 'r' || key === 'a') actOnMail(key);
  else if (key === 'Escape') closeThread();
  else if (key === 'd' && route.thread) go({ ...route, diagram: route.diagram ? undefined : '1' });
  else if (key === '/') focusSearch();
  else if (control) control.click();
  else return;
  event.preventDefault();
}

function focusSearch(): void {
  if (!all('[type=search]')[0]?.checkVisibility()) go(withThread(currentRoute()));
  queueMicrotask(() => all('[type=search]')[0]?.focus());
}
