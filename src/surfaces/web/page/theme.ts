import { browserStorage } from './storage.ts';

const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = browserStorage()?.getItem('theme') ?? '';
}

/** Choosing the system's own theme goes back to following it. */
export function switchTheme(): void {
  const [system, other] = matchMedia('(prefers-color-scheme: dark)').matches ? ['dark', 'light'] : ['light', 'dark'];
  root.dataset.theme = (root.dataset.theme || system) === system ? other : '';
  browserStorage()?.setItem('theme', root.dataset.theme ?? '');
}
