import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';

test('a keyed message that another clone has pushed is hidden, not called erased', async () => {
  const { world, laptop, desk } = await twoMachines();
  const other = world.clone('other', { machine: 'laptop' });
  await other.json('init');
  const { id } = await world.offline(() => laptop.send('alice', 'bob', 'Twice', '--key k'));
  await other.send('alice', 'bob', 'Twice', '--key k');
  await laptop.json('inbox --as alice');

  expect((await laptop.json(`retract ${id} --as alice`)).result).toBe('hidden');
  expect(await desk.subjects('inbox --as bob')).toEqual([]);
});

test('erasing one answer leaves the ack that a later one made', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Question');
  await desk.json('sync');
  await world.offline(async () => {
    const first = await desk.json(`reply ${id} --as bob --resolution partial --body Half`);
    await desk.json(`reply ${id} --as bob --body Whole`);
    expect((await desk.json(`retract ${first.id} --as bob`)).result).toBe('erased');
  });
  expect((await desk.json('inbox --as bob')).unread).toBe(0);
});
