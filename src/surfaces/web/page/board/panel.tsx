import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useKeptScroll, usePlace } from '../kept-place.ts';
import { More } from '../parts.tsx';
import { useSteady } from '../steady.ts';

/** About as many as are visible. Rendering the rest a frame later opens the board sooner. */
const ROWS_IN_FIRST_FRAME = 10;

interface Props<Item> {
  title: string;
  total: number;
  tone?: string;
  items: Item[];
  keyOf(item: Item): string;
  draw(item: Item): VNode;
  /** The text for an empty list. */
  empty: string;
  /** Given when there are more items than these. */
  showMore?: false | (() => void);
}

/** Each panel scrolls separately, so that a change in one does not shift the others. */
export function Panel<Item>({ title, total, tone = '', items, keyOf, draw, empty, showMore }: Props<Item>): VNode {
  const [isWhole, setWhole] = useState(false);
  useEffect(() => setWhole(true), []);
  const rows = useSteady(isWhole ? items : items.slice(0, ROWS_IN_FIRST_FRAME), keyOf);
  const scroll = useKeptScroll(usePlace(`board ${title}`), isWhole);
  return (
    <section class={`panel ${total > 0 ? tone : ''}`} aria-label={title}>
      <h2>
        {title} <span class="total">{total.toLocaleString('en')}</span>
      </h2>
      <div class="scroller" {...scroll} tabIndex={undefined}>
        {rows.length === 0 && <p class="faint">{empty}</p>}
        <ul>
          {rows.map(({ key, item, isGone }) => (
            <li key={key} data-row={key} class={isGone ? 'gone' : ''}>
              {draw(item)}
            </li>
          ))}
        </ul>
        {showMore && <More onClick={showMore} />}
      </div>
    </section>
  );
}
