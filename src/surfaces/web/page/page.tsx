import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useKeptScroll, usePlace } from './kept-place.ts';
import { focusForReading } from './keys.ts';

/** A view with one scrolling column. It takes the focus, and Back restores its scroll position. */
export function Page(props: { name: string; isFilled: boolean; wide?: boolean; children: ComponentChildren }): VNode {
  const scroll = useKeptScroll<HTMLElement>(usePlace(props.name), props.isFilled);
  useLayoutEffect(() => focusForReading(scroll.ref.current), []);
  return (
    <main class="scroller" {...scroll}>
      <div class={`column ${props.wide ? 'wide' : ''}`}>{props.children}</div>
    </main>
  );
}
