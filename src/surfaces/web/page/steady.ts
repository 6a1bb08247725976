import { useEffect, useRef, useState } from 'preact/hooks';

export interface SteadyRow<Item> {
  /** The row's element must have this as `data-row`. */
  key: string;
  item: Item;
  /** The item has left the list. Its row remains as a placeholder. */
  isGone: boolean;
}

const IN_USE = '[data-row]:is(:hover, :focus-visible, :has(:focus-visible))';

/**
 * Orders a live list so that nothing moves under the pointer or the focus. The hovered or focused row, and those above
 * it, keep their positions, and new items go below it. A different `query` resets the order.
 */
export function useSteady<Item>(latest: Item[], keyOf: (item: Item) => string, query = ''): SteadyRow<Item>[] {
  const last = useRef({ query, rows: [] as SteadyRow<Item>[] });
  const [, redraw] = useState({});
  const items = new Map(latest.map((item) => [keyOf(item), item]));
  const inUse = [...document.querySelectorAll<HTMLElement>(IN_USE)].map(({ dataset }) => dataset.row);
  const before = last.current.query === query ? last.current.rows : [];
  const held = before
    .slice(0, before.findLastIndex(({ key }) => inUse.includes(key)) + 1)
    .map(({ key, item }) => ({ key, item: items.get(key) ?? item, isGone: !items.delete(key) }));
  const rows = [...held, ...[...items].map(([key, item]) => ({ key, item, isGone: false }))];
  last.current = { query, rows };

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
