import type { Harness } from './harness.ts';

/** Any program with a plain prompt. It cannot be detected, so the user must choose it by name. */
export const generic: Harness = {
  name: 'generic',
  title: 'a plain prompt',
  runs: () => false,
  markerVariables: [],
  enterPauseMs: 50,
};
