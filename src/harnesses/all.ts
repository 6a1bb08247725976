import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { generic } from './generic.ts';
import type { Harness, HarnessName } from './harness.ts';
import { opencode } from './opencode.ts';
import { pi } from './pi.ts';

export const HARNESSES: Record<HarnessName, Harness> = {
  claude,
  codex,
  cursor,
  gemini,
  opencode,
  copilot,
  pi,
  generic,
};

/** The harness that a process with these arguments is, if any. */
export function harnessRunning(args: string[]): Harness | undefined {
  return Object.values(HARNESSES).find((harness) => harness.runs(args));
}
