// Keeps the scroll position of each list and thread through new mail, a search, and Back.
import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { cameBack } from './route.ts';

interface Place {
  /** The first visible row, and its distance in pixels from the top of the scroller. */
  anchor?: { row?: string; offset: number };
}

const places = new Map<string, Place>();

/** Mutable state for the view `name`. Back and Forward restore it, and any other navigation resets it. */
export function usePlace<More>(name: string): Place & Partial<More> {
  return useMemo(() => {
    const place = (cameBack() && places.get(name)) || {};
    places.set(name, place);
    return place as Place & Partial<More>;
  }, [name]);
}

/** How many rows of a list to request. Back restores the number. */
export function useLimit(name: string, atFirst: number): { limit: string; showMore(): void } {
  const place = usePlace<{ limit: number }>(`limit ${name}`);
  const [, redraw] = useState({});
  const { limit = atFirst } = place;
  function showMore(): void {
    place.limit = limit * 2;
    redraw({});
  }
  return { limit: String(limit), showMore };
}

const rowsIn = (box: Element): HTMLElement[] => [...box.querySelectorAll<HTMLElement>('[data-row]')];
const offsetIn = (box: Element, row: Element): number =>
  row.getBoundingClientRect().top - box.getBoundingClientRect().top;

/** Props for a scroller. Once `isFilled`, it scrolls to `place.anchor`, or else to the row `wanted`, or else to the top. */
export function useKeptScroll<Box extends HTMLElement = HTMLDivElement>(
  place: Place,
  isFilled: boolean,
  wanted?: string,
): { ref: RefObject<Box | null>; tabIndex: number; onScroll(): void } {
  const ref = useRef<Box>(null);
  const placed = useRef<Place>(undefined);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box || !isFilled || placed.current === place) return;
    placed.current = place;
    const row = rowsIn(box).find(({ dataset }) => dataset.row === (place.anchor?.row ?? wanted));
    box.scrollTop = 0;
    if (row && place.anchor) box.scrollTop = offsetIn(box, row) - place.anchor.offset;
    else row?.scrollIntoView();
  }, [place, isFilled]);
  function onScroll(): void {
    const box = ref.current;
    const row =
      box && placed.current === place && rowsIn(box).find((each) => offsetIn(box, each) + each.offsetHeight > 0);
    if (row) place.anchor = { row: row.dataset.row, offset: offsetIn(box, row) };
  }
  return { ref, tabIndex: -1, onScroll };
}
