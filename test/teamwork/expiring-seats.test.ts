import { expect, test } from 'vitest';
import { dumpIndex, dumpRebuiltIndex } from '../properties/dump-index.ts';
import { startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { type Clone, until } from '../support/world.ts';
import { openLibrary, setClock } from '../sync/tools.ts';

const MINUTE = 60_000;

const seatsOn = async (clone: Clone) => (await clone.json('seats')).seats.map(({ seat }) => seat);

/** A lead on `laptop`, and a worker in a container that has an hour to live. */
async function leadAndContainer() {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'lead');
  const box = await world.machine('box', 'worker --role worker --for 1h');
  const after = (minutes: number, ...more: Clone[]) => {
    for (const clone of [laptop, box, ...more]) setClock(clone, minutes * MINUTE);
  };
  return { world, laptop, box, after };
}

test('a container that vanishes leaves nothing on the roster, and its mail still reads as it did', async () => {
  const { world, laptop, box, after } = await leadAndContainer();
  await box.send('worker', 'lead', 'Started');
  const { id } = await laptop.send('lead', 'worker', 'How is it going?', '--reply required');
  after(59);
  expect(await seatsOn(laptop)).toEqual(['box/admin', 'box/worker', 'laptop/admin', 'laptop/lead']);
  after(61);
  expect(await seatsOn(laptop)).toEqual(['laptop/admin', 'laptop/lead']);
  expect(await laptop.refusal('send --as lead --to worker --body Hello')).toMatchObject({ code: 'unknown_address' });
  expect((await laptop.json(`await ${id} --as lead`)).recipients).toMatchObject([
    { seat: 'box/worker', resolution: 'refused', reason: 'the seat expired' },
  ]);
  expect((await laptop.json('history --all --from box/worker')).messages).toMatchObject([{ from: 'box/worker' }]);

  // The next container has a new key, and the same names.
  const next = world.clone('next');
  after(61, next);
  await next.json('init --machine box');
  await next.json('register worker --for 1h');
  expect(await laptop.send('lead', 'worker', 'Hello')).toMatchObject({ to: ['box/worker'] });
  expect(await next.subjects('inbox --as worker')).toEqual(['Hello']);
});

test('a seat that writes, or only reads, does not expire', async () => {
  const { laptop, box, after } = await leadAndContainer();
  after(20);
  await box.send('worker', 'lead', 'Still here');
  after(75);
  await box.json('inbox --as worker');
  await box.json('sync');
  after(130);
  expect(await seatsOn(laptop)).toContain('box/worker');
  after(140);
  expect(await seatsOn(laptop)).not.toContain('box/worker');
});

test('what an expired seat held goes back, and is not its own again when it registers', async () => {
  const { laptop, box, after } = await leadAndContainer();
  const { id } = await laptop.send('lead', 'role:worker', 'Port the lexer', '--task');
  await box.json('take --as worker');
  await box.json('reserve src --for 3h --as worker');
  after(61);
  const free = { tasks: [{ id, state: 'open' }], reservations: [] };
  expect(await laptop.json('board')).toMatchObject(free);
  expect((await laptop.json(`show ${id}`)).released).toEqual({ by: 'box/worker', reason: 'Its seat expired.' });
  expect((await box.refusal('inbox --as worker')).message).toContain('worker has expired');

  expect(await box.json('register worker')).toMatchObject({ role: 'worker', expires: expect.any(String) });
  expect(await laptop.json('board')).toMatchObject(free);
  expect(await seatsOn(laptop)).toContain('box/admin');
});

test('news that was on its way brings an expired seat back, with its task', async () => {
  const { world, laptop, box, after } = await leadAndContainer();
  await laptop.send('lead', 'worker', 'Port the lexer', '--task');
  await box.json('take --as worker');
  after(50);
  await world.offline(() => box.send('worker', 'lead', 'Nearly there'));
  after(70);
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'open' }]);
  await box.json('sync');
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'held', holder: 'box/worker' }]);
});

test('the courier keeps the seat of a live agent that holds a task', async () => {
  const { world, laptop, box, after } = await leadAndContainer();
  after(0);
  await laptop.send('lead', 'worker', 'Port the lexer', '--task');
  const worker = await startAgent(box, 'claude', { env: { MAILBOX_COURIER: 'on' } });
  await worker.json('register worker');
  await worker.json('take');
  after(40);
  await until(() => world.inRemote('log --format=%s -1 mail') === 'box/worker is still here');
  after(70);
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'held' }]);
});

test('a machine with a lasting seat stays, and one that is used again comes back', async () => {
  const { laptop, box, after } = await leadAndContainer();
  await laptop.json('register helper --for 1h');
  after(61);
  expect(await seatsOn(laptop)).toEqual(['laptop/admin', 'laptop/lead']);
  await box.send('admin', 'lead', 'Back again');
  expect(await seatsOn(laptop)).toContain('box/admin');
  await box.json('register dana --standing');
  after(300);
  expect(await seatsOn(laptop)).toEqual(['box/admin', 'box/dana', 'laptop/admin', 'laptop/lead']);
});

test('the tree at the tip stays small as seats come and go, and every clone still agrees', async () => {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'lead');
  const mailbox = await openLibrary(laptop, 'lead');
  await world.offline(async () => {
    for (let n = 0; n < 40; n++) await mailbox.register(`brief${n}`, { for: '1s', service: true });
    for (let n = 0; n < 20; n++) await mailbox.register('busy', { doing: `Step ${n}`, service: true });
  });
  await mailbox.close();
  await until(async () => (await laptop.json('seats --offline')).total === 3);
  await laptop.json('sync');
  expect(world.inRemote('ls-tree -r --name-only mail roster').split('\n')).toHaveLength(4);

  const desk = await world.machine('desk');
  expect(await seatsOn(desk)).toEqual(['desk/admin', 'laptop/admin', 'laptop/busy', 'laptop/lead']);
  expect((await desk.json('doctor')).checks.filter(({ ok }) => !ok)).toEqual([]);
  expect(dumpIndex(laptop)).toEqual(await dumpRebuiltIndex(laptop));
});

test.each([
  ['worker --for 5', 'a duration'],
  ['worker --for 10ms', 'from 1s'],
  ['dana --standing --for 1h', 'does not expire'],
])('register %s is refused', async (line, cause) => {
  const laptop = await useWorld().machine('laptop');
  expect((await laptop.refusal(`register ${line}`)).message).toContain(cause);
});
