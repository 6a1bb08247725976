const root = document.documentElement;

function remembered(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    // An exported page may be shown in a sandbox, which has no storage.
    return undefined;
  }
}

export function restoreTheme(): void {
  root.dataset.theme = remembered()?.getItem('theme') ?? '';
}

/** Choosing the system's own theme goes back to following it. */
export function switchTheme(): void {
  const [system, other] = matchMedia('(prefers-color-scheme: dark)').matches ? ['dark', 'light'] : ['light', 'dark'];
  root.dataset.theme = (root.dataset.theme || system) === system ? other : '';
  remembered()?.setItem('theme', root.dataset.theme ?? '');
}
