import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { generic } from './generic.ts';
import type { Harness, HarnessName } from './harness.ts';

export const HARNESSES: Record<HarnessName, Harness> = { claude, codex, cursor, gemini, generic };

/** The harness that a process with these arguments is, if any. */
export function harnessRunning(args: string[]): Harness | undefined {
  return Object.values(HARNESSES).find((harness) => harness.runs(args));
}
