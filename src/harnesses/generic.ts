import type { Harness } from './harness.ts';

/** Any program with a plain prompt. Nothing tells it from other processes, so it is only ever chosen by name. */
export const generic: Harness = {
  name: 'generic',
  title: 'a plain prompt',
  runs: () => false,
  markerVariables: [],
  enterPauseMs: 50,
};
