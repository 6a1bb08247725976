// Types each `console` block of a page into real shells. A prompt names the clone, and a line of `…` stands for any lines.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { useWorld } from '../support/team.ts';
import { SHELL, Tmux } from '../support/tmux.ts';
import { PACKAGE_ROOT, until } from '../support/world.ts';

const ID = /\b[0-9a-v]{16}\b/g;

function stepsOf(page: string) {
  const blocks = [...readFileSync(join(PACKAGE_ROOT, page), 'utf8').matchAll(/^```console\n(.*?)^```/gms)].map(
    ([, text]) => text,
  );
  return [...blocks.join('').matchAll(/^(\w+)\$ (.*)\n((?:(?!\w+\$ ).*\n)*)/gm)].map(
    ([, where = '', line = '', output = '']) => ({ where, line, output }),
  );
}

function patternOf(output: string) {
  const source = output
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(ID, '([0-9a-v]{16})')
    .replace(/\d{4}-\d\d-\d\dT\S+Z|\b[0-9a-f]{8}\b/g, '\\S+')
    .replace(/^…\n/gm, '(?:.*\\n)*?');
  return new RegExp(`^${source}$`);
}

test.skipIf(!findProgram('tmux')).each([
  ['README.md', 'alice', 'bob'],
  ['docs/model.md', 'alice', 'bob --role reviewer'],
  ['docs/history.md', 'alice', 'bob'],
])('the transcript in %s is real', async (page, alice, bob) => {
  const world = useWorld();
  const tmux = new Tmux(world);
  const open = async (name: string, seat: string) =>
    tmux.open(await world.machine(name, seat), SHELL, { width: 200, height: 60, env: { PS1: '', GIT_PAGER: 'cat' } });
  const panes = { laptop: await open('laptop', alice), desk: await open('desk', bob) };
  const realIds = new Map<string, string>();
  const withRealIds = (line: string) =>
    line.replace(/\b[0-9a-v]{4,16}\b/g, (word) => [...realIds].find(([id]) => id.startsWith(word))?.[1] ?? word);

  expect(stepsOf(page).length).toBeGreaterThan(2);
  for (const [step, { where, line, output }] of stepsOf(page).entries()) {
    const pane = panes[where as keyof typeof panes];
    pane.enter(`clear; ${withRealIds(line)}; echo "step ${step}: exit $?"`);
    const [, printed = '', code] = await until(() =>
      new RegExp(`^(.*)step ${step}: exit (\\d+)`, 's').exec(pane.capture().replace(/ +$/gm, '')),
    );
    expect([line, code, printed]).toEqual([line, '0', expect.stringMatching(patternOf(output))]);
    const found = patternOf(output).exec(printed)?.slice(1) ?? [];
    for (const [at, id] of (output.match(ID) ?? []).entries()) realIds.set(id, found[at] as string);
  }
});
