import { useEffect, useRef, useState } from 'preact/hooks';

export interface SteadyRow<Item> {
  /** Give it to the row's element as `data-row`. */
  key: string;
  item: Item;
  /** It has left the list, and is only keeping its place. */
  isGone: boolean;
}

const IN_USE = '[data-row]:is(:hover, :focus-visible, :has(:focus-visible))';

/**
 * The rows of a live list, such that nothing moves under the pointer or the keyboard's focus. The row in use, and those
 * above it, keep their places, and what is new goes below it. A new `question` starts afresh.
 */
export function useSteady<Item>(latest: Item[], keyOf: (item: Item) => string, question = ''): SteadyRow<Item>[] {
  const last = useRef({ question, rows: [] as SteadyRow<Item>[] });
  const [, redraw] = useState({});
  const items = new Map(latest.map((item) => [keyOf(item), item]));
  const inUse = [...document.querySelectorAll<HTMLElement>(IN_USE)].map(({ dataset }) => dataset.row);
  const before = last.current.question === question ? last.current.rows : [];
  const held = before
    .slice(0, before.findLastIndex(({ key }) => inUse.includes(key)) + 1)
    .map(({ key, item }) => ({ key, item: items.get(key) ?? item, isGone: !items.delete(key) }));
  const rows = [...held, ...[...items].map(([key, item]) => ({ key, item, isGone: false }))];
  last.current = { question, rows };

  const isOutOfOrder = held.some(({ item }, at) => item !== latest[at]);
  useEffect(() => {
    if (!isOutOfOrder) return undefined;
    const done = new AbortController();
    for (const event of ['pointerout', 'focusout'])
      addEventListener(event, () => setTimeout(() => redraw({})), { signal: done.signal });
    return () => done.abort();
  }, [isOutOfOrder]);
  return rows;
}
