import { expect, test } from 'vitest';
import { twoMachines, useWorld } from '../support/team.ts';
import { openLibrary } from './tools.ts';

const numbered = (prefix: string, length: number) => Array.from({ length }, (_, at) => `${prefix}-${at}`);

test('processes of one clone send at once, while others sync', async () => {
  const { world, laptop, desk } = await twoMachines();
  const bodies = numbered('note', 12);
  const [sent] = await Promise.all([
    Promise.all(bodies.map((body) => laptop.send('alice', 'bob', body, '--require-sync'))),
    laptop.json('sync'),
    desk.send('bob', 'alice', 'Meanwhile'),
  ]);
  expect(sent.map(({ sync }) => sync)).toEqual(bodies.map(() => 'pushed'));
  expect((await desk.subjects('inbox --as bob')).sort()).toEqual(bodies.sort());
  expect(world.inRemote('rev-list --count mail -- messages')).toBe('13');
});

test('clones that start a mailbox and send at once all land, once each, in one line of history', async () => {
  const world = useWorld();
  const clones = numbered('clone', 5).map((name) => world.clone(name));
  await Promise.all(
    clones.map(async (clone, at) => {
      await clone.json('init --require-sync');
      const mailbox = await openLibrary(clone, 'admin');
      for (const body of numbered(`from-${at}`, 4))
        expect(await mailbox.send({ to: 'admin', body, requireSync: true })).toMatchObject({ sync: 'pushed' });
    }),
  );
  const subjects = world.inRemote('log --format=%s mail -- messages').split('\n');
  expect([subjects.length, new Set(subjects).size]).toEqual([20, 20]);
  expect(world.inRemote('rev-list --merges mail')).toBe('');
  expect(world.inRemote('rev-list --count --max-parents=0 mail')).toBe('1');
});
