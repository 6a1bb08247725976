import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from './icons.tsx';
import { currentRoute, FILTERS, go, linkTo, type Route, withoutFilters } from './route.ts';
import { useOverview, useRead, useSession } from './session.ts';

function setField(name: keyof Route, event: Event, replace = false): void {
  go({ ...currentRoute(), [name]: (event.target as HTMLInputElement).value }, { replace });
}

export function Filters(): VNode {
  const { route } = useSession();
  const overview = useOverview();
  const { value: past } = useRead('pastChoices');
  const search = useRef<HTMLInputElement>(null);
  // `route.q` lags behind fast typing and would erase characters, so read the URL instead.
  useLayoutEffect(() => {
    const words = currentRoute().q ?? '';
    if (search.current && search.current.value !== words) search.current.value = words;
  }, [route.q]);
  const choice = (name: 'seat' | 'role' | 'track', options: string[], left: string[] = []): VNode => (
    <select
      aria-label={name}
      class={route[name] && 'set'}
      value={route[name] ?? ''}
      onChange={(event) => setField(name, event)}
    >
      <option value="">Any {name}</option>
      {[...new Set([...options, route[name] && !left.includes(route[name]) ? route[name] : []].flat())].map(
        (option) => (
          <option key={option}>{option}</option>
        ),
      )}
      {left.length > 0 && (
        <optgroup label="No longer here">
          {left.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </optgroup>
      )}
    </select>
  );
  const day = (name: 'since' | 'until', label: string): VNode => (
    <label class={`day ${route[name] ? 'set' : ''}`}>
      {label}
      <input type="date" value={route[name] ?? ''} onChange={(event) => setField(name, event, Boolean(route[name]))} />
    </label>
  );
  return (
    <search class="filters">
      <label class="search">
        <Icon name="search" />
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search all mail"
          onInput={(event) => setField('q', event, Boolean(route.q))}
        />
        {FILTERS.some((name) => route[name]) ? <a href={linkTo(withoutFilters(route))}>Clear filters</a> : <kbd>/</kbd>}
      </label>
      {choice('seat', overview.seats, past?.seats)}
      {choice('role', overview.roles)}
      {choice('track', overview.tracks, past?.tracks)}
      {day('since', 'From')}
      {day('until', 'To')}
    </search>
  );
}
