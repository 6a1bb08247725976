// The route is the URL's fragment, so that any view can be bookmarked.
import { useLayoutEffect, useState } from 'preact/hooks';

export const FILTERS = ['seat', 'role', 'track', 'since', 'until'] as const;

type ListField = (typeof FILTERS)[number] | 'q';
type ThreadField = 'thread' | 'at' | 'start' | 'diagram';
/** `form` is `reply`, `followUp` or `cancel`, and `on` is the id of the message that it acts on. */
type FormField = 'form' | 'on' | 'owner' | 'to' | 'task' | 'draft';
export type Route = Partial<Record<'view' | 'events' | 'day' | 'span' | ListField | ThreadField | FormField, string>>;

let shown: string | undefined;
let isReturn = false;
let show: ((route: Route) => void) | undefined;

export function currentRoute(): Route {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** Keeps the search and filters, and opens `thread`, or closes the open one. */
export function withThread(
  { q, seat, role, track, since, until, diagram }: Route,
  thread?: string,
  at?: string,
): Route {
  return { q, seat, role, track, since, until, diagram, thread, at };
}

export function withoutFilters(route: Route): Route {
  return { ...route, ...Object.fromEntries(FILTERS.map((name) => [name, undefined])) };
}

export function withoutForm(route: Route): Route {
  return { ...route, form: undefined, on: undefined, owner: undefined, draft: undefined };
}

/** Whether the current route was reached by Back or Forward. */
export const cameBack = (): boolean => isReturn;

function arrive(byHistory: boolean): void {
  if (location.hash === shown) return;
  [shown, isReturn] = [location.hash, byHistory];
  show?.(currentRoute());
}

/** Updates the route now. `hashchange` can fire after the next keypress, which would then act on the old view. */
function follow(link: string, replace = false): void {
  location[replace ? 'replace' : 'assign'](link);
  arrive(false);
}

export function go(route: Route, { replace = false } = {}): void {
  follow(linkTo(route), replace);
}

function onClick(event: MouseEvent): void {
  const link = (event.target as Element).closest('a[href^="#"]')?.getAttribute('href');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  follow(link);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    [shown, show] = [location.hash, setRoute];
    addEventListener('hashchange', () => arrive(true));
    addEventListener('click', onClick);
  }, []);
  return route;
}
