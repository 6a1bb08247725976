// Everything that is on show is named in the address, after the `#`, so that any view can be bookmarked.
import { useEffect, useState } from 'preact/hooks';

export const FILTERS = ['seat', 'role', 'track', 'since', 'until'] as const;

type Field = (typeof FILTERS)[number] | 'view' | 'q' | 'thread' | 'at' | 'start' | 'diagram' | 'events' | 'to';
export type Route = Partial<Record<Field, string>>;

export function currentRoute(): Route {
  return Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
}

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** The same list beside another thread, or beside none. */
export function withThread(route: Route, thread?: string, at?: string): Route {
  return { ...route, view: undefined, events: undefined, to: undefined, start: undefined, thread, at };
}

export function go(route: Route, { replace = false } = {}): void {
  location[replace ? 'replace' : 'assign'](linkTo(route));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    addEventListener('hashchange', () => setRoute(currentRoute()));
    setRoute(currentRoute());
  }, []);
  return route;
}
