import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as anyTest } from 'vitest';
import { findProgram } from '../support/programs.ts';
import type { Program } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { type PaneOptions, Tmux } from '../support/tmux.ts';
import type { Clone, Words } from '../support/world.ts';

export const test = anyTest.skipIf(!findProgram('tmux'));

export const tokenIn = (text = '') => /ring-[0-9a-f]+/.exec(text)?.[0] ?? 'no token';

/** Alice in a clone, and a tmux server with nothing in it yet. */
export async function emptyOffice() {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice');
  const wakeOf = async (to: string, body = 'Hello', more: Words = []) =>
    (await laptop.send('alice', to, body, more)).wake[0];
  /** What the courier does over and over, once. */
  const ringAgain = async () => (await laptop.json('sync')).rung;
  return { world, laptop, tmux: new Tmux(world), wakeOf, ringAgain };
}

/** The same, with Bob's agent in a pane. */
export async function office(program: Program = 'claude', options: PaneOptions = {}) {
  const empty = await emptyOffice();
  return { ...empty, bob: await empty.tmux.agent(empty.laptop, { seat: 'bob', program, ...options }) };
}

/** Variables under which the command runs this shell script in place of a program. */
export function withProgram(clone: Clone, name: string, script: string) {
  const folder = clone.world.folder(`fake-${name}`).dir;
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${folder}:${clone.env.PATH}` };
}
