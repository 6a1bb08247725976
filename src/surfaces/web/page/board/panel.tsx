import type { VNode } from 'preact';
import { useKeptScroll, usePlace } from '../kept-place.ts';
import { More } from '../parts.tsx';
import { useSteady } from '../steady.ts';

interface Props<Item> {
  title: string;
  total: number;
  tone?: string;
  items: Item[];
  keyOf(item: Item): string;
  draw(item: Item): VNode;
  /** What it says with no items. */
  empty: string;
  /** Given when there are more items than these. */
  showMore?: false | (() => void);
}

/** A list that scrolls by itself, so that a change in one panel moves nothing in another. */
export function Panel<Item>({ title, total, tone = '', items, keyOf, draw, empty, showMore }: Props<Item>): VNode {
  const rows = useSteady(items, keyOf);
  const scroll = useKeptScroll(usePlace(`board ${title}`), true);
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
