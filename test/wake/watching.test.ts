import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { type Clone, type Running, until } from '../support/world.ts';
import { office, test, withProgram } from './office.ts';

/** Starts `wait`, and returns once it has had a look at the pane. */
async function startWait(clone: Clone, condition: string) {
  const looked = join(clone.world.root, `looked-${crypto.randomUUID()}`);
  const env = { ...withProgram(clone, 'tmux', `${findProgram('tmux')} "$@"; touch "$LOOKED"`), LOOKED: looked };
  const running = clone.start(`wait bob --until ${condition} --json`, { env });
  await until(() => existsSync(looked));
  return running;
}

const eventsOf = ({ output }: Running) =>
  output.stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const typesOf = (running: Running) => eventsOf(running).map(({ type }) => type);

test.for(['claude', 'generic'] as const)('wait follows %s through a turn and a dialog', async (program) => {
  const { laptop, bob } = await office(program);
  const timesOut = async (condition: string) =>
    (await laptop.refusal(`wait bob --until ${condition} --timeout 100`)).code === 'timeout';
  expect(await laptop.json('wait bob --until idle')).toEqual({ seat: 'laptop/bob', state: 'idle' });
  expect([await timesOut('turn-ended'), await timesOut('blocked')]).toEqual([true, true]);

  await bob.set({ screen: 'working' });
  const [turn, dialog] = [await startWait(laptop, 'turn-ended'), await startWait(laptop, 'blocked')];
  await bob.set({ screen: 'dialog' });
  expect((await dialog.done).code).toBe(0);
  expect(turn.output.code).toBeNull();
  await bob.set({ screen: 'idle', draft: 'next' });
  expect(JSON.parse((await turn.done).stdout).state).toBe('turn-ended');
  expect(await timesOut('idle')).toBe(true);
});

test('wait exits 4 when the occupant is replaced or dies', async () => {
  const { laptop, tmux } = await office();
  const replaced = await startWait(laptop, 'blocked');
  const second = await tmux.agent(laptop, { seat: 'bob --take' });
  expect((await replaced.done).code).toBe(4);
  const died = await startWait(laptop, 'blocked');
  process.kill(second.pid, 'SIGKILL');
  expect((await died.done).code).toBe(4);
  expect((await laptop.refusal('wait alice --until idle')).code).toBe('pane');
  expect((await laptop.refusal('wait bob --until done')).code).toBe('usage');
});

test('--events says once what needs a person, and --firehose everything else too', async () => {
  const { laptop, bob, wakeOf } = await office();
  await wakeOf('admin', 'Your call');
  const [calm, firehose] = ['events', 'firehose'].map((flag) => laptop.start(`watch --${flag} --json`));
  await until(() => typesOf(calm).length > 0 && typesOf(firehose).length > 0);

  const { id } = await laptop.send('alice', 'bob', 'Routine');
  await bob.json(`claim ${id}`);
  await bob.set({ screen: 'dialog' });
  await until(() => [calm, firehose].every((running) => typesOf(running).includes('blocked')));
  await bob.set({ screen: 'idle' });
  await laptop.json('send --as alice --to bob --body Lost', {
    env: withProgram(laptop, 'tmux', `case "$*" in *paste-buffer*) exit 1;; esac; exec ${findProgram('tmux')} "$@"`),
  });
  await until(() => [calm, firehose].every((running) => typesOf(running).includes('attention')));

  expect(typesOf(calm)).toEqual(['owner-mail', 'blocked', 'attention']);
  const lines = eventsOf(firehose).map(({ type, detail }) => `${type} ${detail}`);
  for (const line of ['message to laptop/bob: Routine', 'wake rung', 'receipt acked'])
    expect(lines.filter((other) => other === line)).toEqual([line]);
});
