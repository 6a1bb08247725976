import { browserStorage } from './storage.ts';

const root = document.documentElement;

export function restoreTheme(): void {
  root.dataset.theme = browserStorage()?.getItem('theme') ?? '';
}

/** Switching to the system's theme clears the override, so the page follows the system again. */
export function switchTheme(): void {
  const [system, other] = matchMedia('(prefers-color-scheme: dark)').matches ? ['dark', 'light'] : ['light', 'dark'];
  root.dataset.theme = (root.dataset.theme || system) === system ? other : '';
  browserStorage()?.setItem('theme', root.dataset.theme ?? '');
}
