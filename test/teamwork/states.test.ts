import { expect, test } from 'vitest';
import { hooksOf } from '../hook/session.ts';
import { findProgram } from '../support/programs.ts';
import { type StandIn, startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { Tmux } from '../support/tmux.ts';
import { type Clone, isRunning, until } from '../support/world.ts';
import { openLibrary, setClock } from '../sync/tools.ts';
import { unread } from './crew.ts';

const MINUTE = 60_000;

/** A lead on `laptop`, and Bob's agent on `desk`. */
async function leadAndWorker(env = {}) {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'lead');
  const desk = await world.machine('desk');
  const bob = await startAgent(desk, 'claude', { env });
  await bob.json('register bob --role worker');
  const commits = () => Number(world.inRemote('rev-list --count mail'));
  return { world, laptop, desk, bob, commits };
}

async function kill({ pid }: StandIn) {
  process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(pid));
}

const rowOf = async (clone: Clone, seat: string, command = 'board') =>
  (await clone.json(command)).seats.find((row) => row.seat === seat);

test('another machine sees an agent run, block and end, with what it is at', async () => {
  const { laptop, desk, bob } = await leadAndWorker();
  expect(await rowOf(laptop, 'desk/bob')).toMatchObject({ state: 'running', doing: null, branch: 'main' });
  expect(await rowOf(laptop, 'desk/admin')).toMatchObject({ state: 'unknown', since: null });

  await bob.json(['register', 'bob', '--doing', 'The  parser\n']);
  await laptop.send('lead', 'bob', 'Port the lexer', '--task');
  desk.git('switch -c lexer');
  await bob.json('take');
  const working = { state: 'running', doing: expect.stringMatching(/^The +parser; Port the lexer$/), branch: 'lexer' };
  expect(await rowOf(laptop, 'desk/bob')).toMatchObject(working);
  expect(await rowOf(laptop, 'desk/bob', 'seats')).toMatchObject(working);

  await hooksOf(bob)('Notification', { notification_type: 'permission_prompt' });
  expect(await rowOf(desk, 'desk/bob')).toMatchObject({ state: 'blocked', heardAt: null });
  await desk.json('sync');
  expect((await laptop.json('board')).seats[0]).toMatchObject({ seat: 'desk/bob', state: 'blocked' });
  expect((await laptop.run('send --as lead --to bob --body Hello')).stderr).toContain('desk/bob (just now) is blocked');

  await kill(bob);
  await desk.json('sync');
  const { since, heardAt } = await rowOf(laptop, 'desk/bob');
  expect(Date.parse(since)).toBeLessThanOrEqual(Date.parse(heardAt));
  expect((await laptop.run('board --format text')).stdout).toMatch(/desk\/bob +ended/);
});

test('send, tray --sent and await each say that a recipient has ended', async () => {
  const { laptop, desk, bob } = await leadAndWorker();
  const { id } = await laptop.send('lead', 'bob', 'Is it ready?', '--reply required');
  const waiting = laptop.start(`await ${id} --as lead`);
  await kill(bob);
  await desk.json('sync');
  await until(() => waiting.output.stderr.includes('has ended'));
  for (const line of ['send --to bob --body Hello', 'tray --sent', `await ${id} --max-wait 100ms`])
    expect((await laptop.run(`${line} --as lead`)).stderr, line).toMatch(/desk\/bob .*has ended/);
  expect(waiting.output.stderr.match(/has ended/g)).toHaveLength(1);
});

test('only changes are published, and they ride with other pushes', async () => {
  const { laptop, desk, bob, commits } = await leadAndWorker();
  const before = commits();
  await bob.json('register bob');
  await hooksOf(bob)('UserPromptSubmit');
  await desk.json('sync');
  expect(commits()).toBe(before);

  await kill(bob);
  await desk.json('board');
  expect(commits()).toBe(before);
  await desk.send('admin', 'lead', 'Hello');
  expect(await rowOf(laptop, 'desk/bob')).toMatchObject({ state: 'ended' });
  await desk.json('sync');
  expect(commits()).toBe(before + 2);
});

test('a task stalls on every machine when its holder ends, and its sender is told once', async () => {
  const { laptop, bob } = await leadAndWorker({ MAILBOX_COURIER: 'on' });
  const { id } = await laptop.send('lead', 'role:worker', 'Port the lexer', '--task');
  await bob.json('take');
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'held' }]);
  // Only the courier is left to say so.
  await kill(bob);
  await until(async () => (await laptop.json('board')).tasks[0].state === 'stalled');
  await laptop.json('sync');
  expect(await unread(laptop, 'lead')).toEqual(['Stalled: Port the lexer']);

  await laptop.json('register carol --role worker');
  await laptop.json(`take ${id} --over --as carol`);
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'held', holder: 'laptop/carol' }]);
  expect(await unread(laptop, 'lead')).toHaveLength(1);
});

test('reserve --over takes the place of a holder that has ended, and of no other', async () => {
  const { world, laptop, desk, bob } = await leadAndWorker();
  await bob.json('reserve src/api');
  const tryOver = () => laptop.run('reserve src/api/users.ts --over --as lead');
  expect(await tryOver()).toMatchObject({ code: 1, stderr: expect.stringContaining('send --to desk/bob') });

  await kill(bob);
  await desk.json('sync');
  expect(await laptop.run('reserve src/api/users.ts --as lead')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('reserve with --over'),
  });
  laptop.git(['remote', 'set-url', 'origin', `${world.remote}.gone`]);
  expect(await tryOver()).toMatchObject({ code: 3, stderr: expect.stringContaining('Nothing was reserved') });
  laptop.git(['remote', 'set-url', 'origin', world.remote]);
  expect((await tryOver()).code).toBe(0);

  await desk.json('sync');
  expect((await desk.json('board')).reservations).toMatchObject([
    { pattern: 'src/api/users.ts', holder: 'laptop/lead' },
  ]);
  expect(await unread(desk, 'bob')).toEqual(['You no longer hold src/api']);
});

test('a worker that starts after the tasks is pointed to take', async () => {
  const { laptop, desk } = await leadAndWorker();
  await laptop.send('lead', 'role:worker', 'Port the lexer', '--task');
  const { stdout, stderr } = await desk.run('register carol --role worker');
  expect(stdout).toContain('openTasks: 1');
  expect(stderr).toContain('mailbox take');
});

test('a task is held again when its agent is resumed, and is not stalled if a script took it after the agent had ended', async () => {
  const { laptop, desk, bob } = await leadAndWorker();
  for (const body of ['First', 'Second']) await laptop.send('lead', 'bob', body, '--task');
  const states = async () => (await laptop.json('board')).tasks.map(({ state }) => state);
  await bob.json('take');
  await kill(bob);
  await desk.json('take --as bob');
  expect(await states()).toEqual(['stalled', 'held']);
  await (await startAgent(desk, 'claude')).json('register bob');
  await desk.json('sync');
  expect(await states()).toEqual(['held', 'held']);
});

test('the courier gives a change that presses nobody a push of its own within five minutes, and no sooner', async () => {
  const world = useWorld();
  const [laptop, desk] = [await world.machine('laptop'), await world.machine('desk')];
  setClock(desk, 0);
  desk.env.MAILBOX_COURIER = 'on';
  const [bob, carol] = [await startAgent(desk, 'claude'), await startAgent(desk, 'claude')];
  await bob.json('register bob');
  await carol.json('register carol');
  await kill(bob);
  // The courier has looked since, once it has fetched this.
  await laptop.send('admin', 'desk/admin', 'Hello');
  await until(async () => (await desk.subjects('list --as admin --offline')).length > 0);
  expect(await rowOf(laptop, 'desk/bob')).toMatchObject({ state: 'running' });
  setClock(desk, 5 * MINUTE);
  await until(async () => (await rowOf(laptop, 'desk/bob')).state === 'ended');
});

test('two clones of one machine do not contradict each other about a seat', async () => {
  const { world, laptop, desk, bob, commits } = await leadAndWorker();
  await kill(bob);
  const second = world.clone('second', { machine: 'desk' });
  await second.json('init');
  await (await startAgent(second, 'claude')).json('register bob');
  for (const clone of [desk, second]) await clone.json('sync');
  const before = commits();
  for (const clone of [desk, second, desk]) await clone.json('sync');
  expect(commits()).toBe(before);
  for (const clone of [laptop, desk]) expect(await rowOf(clone, 'desk/bob')).toMatchObject({ state: 'running' });
});

test('an agent that moves to another seat has ended in the first', async () => {
  const { laptop, bob } = await leadAndWorker();
  await bob.json('register robert --take');
  const { seats } = await laptop.json('board');
  expect(seats.slice(0, 2)).toMatchObject([
    { seat: 'desk/robert', state: 'running' },
    { seat: 'desk/bob', state: 'ended' },
  ]);
});

test('uninstall leaves no agent of the clone looking alive', async () => {
  const { laptop, desk } = await leadAndWorker();
  await desk.json('register carol');
  await desk.json('uninstall');
  for (const seat of ['desk/bob', 'desk/carol']) expect(await rowOf(laptop, seat)).toMatchObject({ state: 'ended' });
});

test.skipIf(!findProgram('tmux'))('a dialog that no hook reports is seen in the pane, and so is its end', async () => {
  const world = useWorld();
  const [laptop, desk] = [await world.machine('laptop'), await world.machine('desk')];
  const bob = await new Tmux(world).agent(desk, { seat: 'bob', program: 'claude' });
  for (const [screen, state] of [
    ['dialog', 'blocked'],
    ['working', 'running'],
  ] as const) {
    await bob.set({ screen });
    await until(async () => (await desk.json('sync')) && (await rowOf(laptop, 'desk/bob')).state === state);
  }
  expect(world.inRemote('log --format=%s -2 mail').split('\n')).toEqual(['bob is running', 'bob is blocked']);
});

test('where repositories share a mailbox, seats and messages say which they are from', async () => {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'lead');
  const { id: first } = await laptop.send('lead', 'admin', 'Hello');
  expect(await laptop.json(`show ${first}`)).not.toHaveProperty('repository');
  const app = world.folder('App');
  app.git('init -b main');
  await app.json(['init', '--machine', 'desk', '--remote', world.remote]);
  await app.json('register bob');
  const { id } = await app.send('bob', 'lead', 'From the app');
  expect(await rowOf(laptop, 'desk/bob')).toMatchObject({ repository: 'app' });
  expect(await rowOf(app, 'laptop/lead', 'seats')).toMatchObject({ repository: 'remote' });
  expect((await laptop.json('inbox --as lead')).messages).toMatchObject([{ repository: 'app' }]);
  expect((await laptop.run(`read ${id} --as lead`)).stdout).toMatch(/^From: desk\/bob \(.*app/m);
});

test('on a terminal the board fits the screen, and says what it leaves out', async () => {
  const laptop = await useWorld().machine('laptop', 'lead');
  const mailbox = await openLibrary(laptop, 'lead');
  await Promise.all(Array.from({ length: 60 }, (_, n) => mailbox.send({ to: 'admin', task: true, body: `Task ${n}` })));
  await mailbox.close();
  const { stdout } = await laptop.run('board --format text');
  expect(stdout.split('\n')).toHaveLength(40);
  expect(stdout).toMatch(/^2 seats\n(.*\n){4}60 tasks, \d+ not shown/);
});
