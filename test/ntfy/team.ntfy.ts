import { expect, test } from 'vitest';
import { notifyBy } from '../notify/tools.ts';
import { serveNtfy } from '../support/ntfy.ts';
import { startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { until } from '../support/world.ts';
import { COURIER_ON } from '../sync/tools.ts';

const TIMEOUT_MS = 60_000;

// Nobody runs `sync`: the couriers carry everything.
test("a worker dies, another takes its task over and asks a person, whose answer from a second machine ends the lead's wait", async () => {
  const world = useWorld();
  const ntfy = await serveNtfy(world);
  const [office, first, second] = [
    await world.machine('office', 'lead'),
    await world.machine('one'),
    await world.machine('two'),
  ];
  const [desk, laptop] = [await world.machine('desk', 'ben --standing'), await world.machine('laptop')];
  await laptop.json('register ben --standing --same-as desk/ben');
  await desk.json('register ben --standing --same-as laptop/ben');
  for (const clone of [office, first, second, desk, laptop]) Object.assign(clone.env, COURIER_ON);
  for (const clone of [desk, laptop]) await notifyBy(clone, ntfy.urlOf('ben'));
  const [bob, carol] = [await startAgent(first, 'claude'), await startAgent(second, 'claude')];
  await bob.json('register bob --role worker');
  await carol.json('register carol --role worker');

  const { id } = await office.send('lead', 'role:worker', 'Migrate the orders table', '--task');
  const waiting = office.start(`await ${id} --as lead --json`);
  await bob.json('take');
  process.kill(bob.pid, 'SIGKILL');
  await until(async () => (await office.json('board')).tasks[0].state === 'stalled', TIMEOUT_MS);
  expect(await office.subjects('list --as lead')).toEqual(['Stalled: Migrate the orders table']);

  await carol.json(`take ${id} --over`);
  const question = await carol.json([
    'send',
    '--to',
    'ben',
    '--reply',
    'required',
    '--body',
    'May I drop the old column?',
  ]);
  await until(async () => (await ntfy.posted('ben')).length > 0, TIMEOUT_MS);
  await laptop.json(`reply ${question.id} --as ben --body Yes`);
  expect((await carol.json(`await ${question.id}`)).answers).toMatchObject([{ from: 'laptop/ben', body: 'Yes' }]);
  await carol.json(`reply ${id} --body Migrated`);

  const { code, stdout, stderr } = await waiting.done;
  expect([code, stderr]).toEqual([0, expect.stringMatching(/one\/bob .*has ended/)]);
  expect(JSON.parse(stdout)).toMatchObject({ state: 'done', answers: [{ from: 'two/carol', body: 'Migrated' }] });
  expect(await desk.subjects('tray --as ben')).toEqual([]);
  expect(await ntfy.posted('ben')).toMatchObject([{ message: 'May I drop the old column?' }]);
});
