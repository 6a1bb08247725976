import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { hooksOf } from '../hook/session.ts';
import { office, test } from './office.ts';

async function twoClones() {
  const first = await office();
  const second = first.world.clone('second', { machine: 'laptop' });
  await second.json('init');
  return { ...first, second };
}

test('a seat that is live in another clone of the machine needs --take, and is then rung in one', async () => {
  const { laptop, second, tmux, bob, wakeOf } = await twoClones();
  const other = await tmux.agent(second, { program: 'claude' });
  expect((await other.run('register bob')).stderr).toContain(`pane ${bob.pane.id}, bound in ${laptop.dir}`);
  await other.json('register bob --take');
  expect((await bob.run('whoami')).code).toBe(1);
  expect((await wakeOf('bob')).state).toBe('remote');
  await second.json('sync');
  expect([bob.keys(), other.submitted().length]).toEqual(['', 1]);
});

test('an agent that has the seat from MAILBOX_SEAT in a second clone is not rung while the first lives', async () => {
  const { laptop, second, tmux, wakeOf } = await twoClones();
  const other = await tmux.agent(second, { program: 'claude', env: { MAILBOX_SEAT: 'bob' } });
  await hooksOf(other)('SessionStart');
  await wakeOf('bob');
  await laptop.json('sync');
  await second.json('sync');
  expect([await hooksOf(other)('Stop'), other.keys()]).toEqual([undefined, '']);

  rmSync(laptop.dir, { recursive: true });
  expect(await hooksOf(other)('Stop')).toBeDefined();
});

test('tracks share a seat across clones, and the same handle in another project is another seat', async () => {
  const { world, second, tmux } = await twoClones();
  await tmux.agent(second, { seat: 'bob --track web' });
  const project = world.folder('project', 'laptop');
  project.git('init');
  await project.json('init --machine laptop');
  expect((await (await tmux.agent(project, { seat: 'bob' })).json('whoami')).identity).toBe('bob');
});

test('of agents in two clones that ask for one seat at once, one gets it', async () => {
  const { laptop, second, tmux } = await twoClones();
  const agents = [await tmux.agent(laptop), await tmux.agent(second)];
  const results = await Promise.all(agents.map((agent) => agent.run('register carol')));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1]);
});

test('uninstall keeps the launcher for a clone that has registered a seat since its own uninstall', async () => {
  const { laptop, second, tmux } = await twoClones();
  const launcher = join(laptop.env.HOME, '.local/share/git-mailbox/mailbox');
  await second.json('uninstall');
  await (await tmux.agent(second, { program: 'claude' })).json('register carol');
  await laptop.json('uninstall');
  expect(existsSync(launcher)).toBe(true);
  await second.json('uninstall');
  expect(existsSync(dirname(launcher))).toBe(false);
});
