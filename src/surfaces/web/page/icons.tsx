import type { VNode } from 'preact';

const PATHS = {
  mail: 'M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 8l8 5.5L20 8',
  seen: 'M2.5 12Q7 5.5 12 5.5T21.5 12Q17 18.5 12 18.5T2.5 12zM10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0',
  check: 'M5 12.5l4.5 4.5L19 7',
  answer: 'M10 6l-6 6 6 6M4 12h10q6 0 6 7',
  search: 'M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20',
  write: 'M4 20l1-4.5L16 4.5 19.5 8 8.5 19zM13.5 7L17 10.5',
  theme: 'M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0M12 4v16M15 5v14M18 7.5v9',
  keys: 'M3 7h18v11H3zM7 11h.1M12 11h.1M17 11h.1M8 15h8',
  file: 'M6 3h8l5 5v13H6zM14 3v5h5',
  bell: 'M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20h4',
  close: 'M6 6l12 12M18 6L6 18',
  plus: 'M12 5v14M5 12h14',
  next: 'M10 6l6 6-6 6',
  folder: 'M3 6h6l2 2.5h10V19H3z',
  lock: 'M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3',
  back: 'M14 6l-6 6 6 6',
  warning: 'M12 4l9 16H3zM12 10v4.5M12 17.300v.1',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, class: more = '' }: { name: IconName; class?: string }): VNode {
  return (
    <svg class={`icon ${more}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
