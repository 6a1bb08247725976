// Until a clone has the whole history, each operation works, waits for the rest, or says that its answer is partial.
import { expect, test } from 'vitest';
import { bury } from '../support/bury.ts';
import { twoMachines } from '../support/team.ts';
import { attempt, isPartial, openLibrary } from './tools.ts';

/** The desk is cloned again. Behind its latest commits, bob has mail, a debt and a task, and alice a reservation. */
async function recloned() {
  const { world, laptop, desk } = await twoMachines();
  const asked = await laptop.send('alice', 'bob', 'Question', '--reply required');
  const task = await laptop.send('alice', 'bob', 'Task', '--task');
  const own = await desk.send('bob', 'alice', 'Mine', '--key once --reply required');
  await laptop.json(`reply ${own.id} --as alice --body Answer`);
  await laptop.json('reserve src/old.ts --as alice');
  await desk.json('reserve src/mine.ts --as bob');
  bury(world);
  const recent = await laptop.send('alice', 'bob', 'Recent');
  const clone = world.clone('again', { machine: 'desk' });
  await clone.json('init');
  return { world, laptop, clone, asked, task, own, recent };
}

test('recent mail is read and answered with no wait, and every listing says that it is partial', async () => {
  const { laptop, clone, recent } = await recloned();
  const listings = ['inbox', 'list', 'tray', 'tray --sent', 'history', 'search Question', 'messages', 'board', 'seats'];
  for (const line of [...listings, 'status']) {
    const result = await attempt(clone, `${line} --as bob`);
    expect(result, line).toMatchObject({ code: 0, partialHistory: true, stderr: expect.stringContaining('PARTIAL') });
  }
  for (const line of ['log -1', 'register bob', 'watch --once --as bob', 'ui --export page.html'])
    expect((await attempt(clone, line)).stderr, line).toContain('PARTIAL');
  expect((await clone.run('hook --as bob', { input: '{}' })).stdout).toContain('only the latest mail');
  expect((await clone.json('doctor')).checks).toContainEqual(expect.objectContaining({ name: 'history', ok: true }));
  expect(await (await openLibrary(clone, 'bob')).inbox()).toMatchObject({ total: 1, partialHistory: true });

  expect(await clone.json(`claim ${recent.id} --as bob`)).toMatchObject({ claimed: true });
  expect(await attempt(clone, `reply ${recent.id} --as bob --body Thanks`)).toMatchObject({
    sync: 'pushed',
    stderr: '',
  });
  expect(await laptop.subjects('list --as alice')).toEqual(['Re: Recent']);
  expect(await isPartial(clone)).toBe(true);

  await clone.json('sync');
  const inbox = await attempt(clone, 'inbox --as bob');
  expect(inbox).toMatchObject({ total: 4, stderr: '' });
  expect(inbox).not.toHaveProperty('partialHistory');
});

/** Each command with what it gives, in an order in which none spoils a later one. */
function thoseThatWait({ asked, task, own, recent }: Awaited<ReturnType<typeof recloned>>): [string, object][] {
  const reserved = { code: 1, stderr: expect.stringContaining('"reserved"') };
  return [
    [`show ${asked.id}`, { subject: 'Question' }],
    // An older message may have the same start.
    [`show ${recent.id.slice(0, 4)}`, { id: recent.id }],
    [`show --thread ${own.id}`, { total: 2 }],
    ['ack --all', { acked: expect.arrayContaining([asked.id]) }],
    [`send --to alice --body More --thread ${asked.id}`, { thread: asked.id }],
    ['take', { id: task.id }],
    ['reserve src/old.ts --check', reserved],
    ['reserve src/old.ts', reserved],
    ['release --all', { released: ['src/mine.ts'] }],
    ['retire bob', { refused: [asked.id] }],
  ];
}

test('what older mail could change waits for the rest', async () => {
  const scene = await recloned();
  for (const [at, [line, expected]] of thoseThatWait(scene).entries()) {
    const clone = scene.world.clone(`again-${at}`, { machine: 'desk' });
    await clone.json('init');
    expect(await attempt(clone, `${line} --as bob`), line).toMatchObject(expected);
    expect(await isPartial(clone), line).toBe(false);
  }
});

test('with the remote out of reach they refuse and write nothing, and a reservation is not confirmed', async () => {
  const scene = await recloned();
  const { world, clone } = scene;
  const tip = clone.tip();
  await world.offline(async () => {
    const lines = thoseThatWait(scene).map(([line]) => `${line} --as bob`);
    for (const line of [...lines, 'key revoke', 'key revoke --offline']) {
      const expected = line.startsWith('reserve') ? { confirmed: false } : { code: 3 };
      expect(await attempt(clone, line), line).toMatchObject(expected);
    }
  });
  const checked = await world.offline(() => clone.run('reserve src/old.ts --check --as bob'));
  expect(checked.stdout).toMatch(/^Not confirmed/);
  expect(clone.tip()).toBe(tip);
  await clone.json('sync');
  expect(await clone.subjects('inbox --as bob')).toContain('You no longer hold src/old.ts');
});

test('key revoke vouches for the old records too', async () => {
  const { laptop, clone } = await recloned();
  await clone.json('key revoke');
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Mine']);
  expect((await laptop.json('status')).setAside).toBe(0);
});

test('a repeat of an old key is not called erased, and in CI its old answer is awaited', async () => {
  const { world, laptop, clone, own } = await recloned();
  const repeat = 'send --as bob --to alice --body Mine --key once --reply required';
  const job = world.clone('job', { machine: 'desk', env: { CI: 'true' } });
  await job.json('init');
  await job.json(repeat);
  expect((await job.json(`await ${own.id} --as bob --timeout 5s`)).answers).toMatchObject([{ body: 'Answer' }]);

  await world.offline(async () => {
    expect(await attempt(clone, repeat)).toMatchObject({ id: own.id, sync: 'queued' });
    expect(await attempt(clone, `retract ${own.id} --as bob`)).toMatchObject({ result: 'hidden' });
  });
  await clone.json('sync');
  expect(await laptop.subjects('inbox --as alice')).toEqual([]);
});

test('a repeat of an old task that is done is not called open', async () => {
  const { world, laptop, desk } = await twoMachines();
  const post = 'send --as bob --to alice --body Work --task --key once';
  const { id } = await desk.json(post);
  await laptop.json(`take ${id} --as alice`);
  await laptop.json(`reply ${id} --as alice --body Done`);
  bury(world);
  const clone = world.clone('again', { machine: 'desk' });
  await clone.json('init');
  const repeat = await attempt(clone, post);
  expect(repeat).toMatchObject({ id, stderr: expect.stringContaining('PARTIAL') });
  expect(repeat).not.toHaveProperty('task');
  expect(await isPartial(clone)).toBe(true);
});

test('a message that never left is erased, and the clone still catches up', async () => {
  const { world, clone } = await recloned();
  await world.offline(async () => {
    const { id } = await attempt(clone, 'send --as bob --to alice --body Oops');
    expect(await attempt(clone, `retract ${id} --as bob`)).toMatchObject({ result: 'erased' });
  });
  expect(await isPartial(clone)).toBe(true);
  await clone.json('sync');
  expect((await clone.json('history --all')).total).toBe(5);
});

test('a wait that began before the rest came gets old unread mail', async () => {
  const { clone, asked } = await recloned();
  const waiting = clone.start(`--json await --thread ${asked.id} --as bob`);
  await clone.json('sync');
  expect(JSON.parse((await waiting.done).stdout)).toMatchObject({ id: asked.id });
});

test('a command whose own fetch is the first of its clone waits too', async () => {
  const { world, laptop } = await recloned();
  for (const [name, line, code] of [
    ['first', 'reserve src/old.ts --as admin', 1],
    ['second', 'key revoke', 0],
  ] as const) {
    const clone = world.clone(name, { machine: 'desk' });
    await world.offline(() => attempt(clone, 'init'));
    expect(await attempt(clone, line)).toMatchObject({ code });
    expect(await isPartial(clone)).toBe(false);
  }
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Mine']);
});

test('key revoke refuses while the remote has lost what the clone never fetched', async () => {
  const { world, laptop, clone } = await recloned();
  world.inRemote('update-ref -d refs/heads/mail');
  expect(await clone.refusal('key revoke')).toMatchObject({ code: 'not_allowed' });
  await laptop.json('sync --heal');
  await clone.json('key revoke');
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Mine']);
});
