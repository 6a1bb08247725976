import { expect, test } from 'vitest';
import { oneMachine, useWorld } from '../support/team.ts';
import { attempt, DAY, setClock, setPreReceive } from '../sync/tools.ts';
import { crew, unread } from './crew.ts';

test('one worker takes a task, it leaves the others, and its answer ends the wait', async () => {
  const { world, laptop, desk, cloud, post } = await crew();
  const id = await post('Port the parser');
  expect((await cloud.run(`claim ${id} --as carol`)).stdout).toContain(
    `Before you start: mailbox take ${id} --as carol`,
  );
  expect(await desk.json('take --as bob')).toMatchObject({
    id,
    body: 'Port the parser',
    holder: 'desk/bob',
    task: 'held',
  });
  const tip = world.inRemote('rev-parse mail');
  expect(await desk.json(`take ${id} --as bob`)).toMatchObject({ holder: 'desk/bob' });
  expect(world.inRemote('rev-parse mail')).toBe(tip);

  expect(await cloud.refusal(`take ${id} --as carol`)).toMatchObject({ code: 'taken', candidates: ['desk/bob'] });
  expect(await cloud.refusal('take --as carol')).toMatchObject({ code: 'nothing_to_take' });
  expect(await cloud.refusal(`reply ${id} --as carol --body Mine`)).toMatchObject({ code: 'taken' });
  for (const view of ['inbox', 'tray']) expect(await cloud.subjects(`${view} --as carol`)).toEqual([]);
  expect(await desk.subjects('tray --as bob')).toEqual(['Port the parser']);
  expect((await laptop.json('tray --sent --as lead')).messages).toMatchObject([{ id, owedBy: ['desk/bob'] }]);
  expect((await laptop.json('board')).tasks).toMatchObject([{ id, state: 'held', holder: 'desk/bob' }]);

  await cloud.json(`reply ${id} --as carol --resolution partial --body Which?`);
  const waiting = laptop.json(`await ${id} --as lead`);
  expect(await desk.json(`reply ${id} --as bob --body Ported`)).toMatchObject({ task: 'done' });
  expect(await waiting).toMatchObject({ state: 'done', answers: [{ body: 'Which?' }, { body: 'Ported' }] });
  expect(await laptop.json('board')).toMatchObject({ tasks: [], owed: [] });
  expect(await desk.subjects('tray --as bob')).toEqual([]);
  expect(world.inRemote(`log --reverse --format=%s mail --grep ${id} --author=lead --author=bob`).split('\n')).toEqual([
    'lead posted a task for role:worker: Port the parser',
    'bob took: Port the parser',
    'bob finished: Port the parser — Ported',
  ]);
});

test('racing workers share the tasks out, each to exactly one', async () => {
  const { laptop, desk, cloud, post } = await crew();
  await desk.json('register dave --role worker');
  const posted = [];
  for (let n = 0; n < 5; n++) posted.push(await post(`Task ${n}`));
  const drain = async ([clone, seat]) => {
    const ids = [];
    for (
      let taken = await attempt(clone, `take --as ${seat}`);
      taken.id;
      taken = await attempt(clone, `take --as ${seat}`)
    )
      ids.push(taken.id);
    return ids;
  };
  const taken = await Promise.all(
    [
      [desk, 'bob'],
      [desk, 'dave'],
      [cloud, 'carol'],
    ].map(drain),
  );
  expect(taken.flat().sort()).toEqual(posted.sort());
  expect((await laptop.json('board')).tasks.map(({ state }) => state)).toEqual(Array(5).fill('held'));
});

test('high salience goes first, then the oldest, and what a seat gave back goes last', async () => {
  const { desk, cloud, post } = await crew();
  const [old, young, urgent] = [await post('Old'), await post('Young'), await post('Urgent', '--salience high')];
  expect((await desk.json('take --as bob')).id).toBe(urgent);
  expect(await cloud.refusal(`release ${urgent} --as carol`)).toMatchObject({ code: 'not_allowed' });
  expect(await desk.json(['release', urgent, '--as', 'bob', '--body', 'No database'])).toMatchObject({
    released: [urgent],
    sync: 'pushed',
  });
  expect((await desk.json('take --as bob')).id).toBe(old);
  expect((await cloud.run(`show ${urgent}`)).stdout).toContain('desk/bob gave it back: "No database"');
  expect((await cloud.json('take --as carol')).id).toBe(urgent);
  // Closing an open task takes it first.
  expect(await cloud.json(`reply ${young} --as carol --resolution refused --body No`)).toMatchObject({
    task: 'refused',
  });
  expect(await desk.refusal(`take ${young} --as bob`)).toMatchObject({ code: 'taken' });
});

test('a task waits for a role that nobody has yet, and follows whoever has it', async () => {
  const { world, laptop, desk } = await crew();
  const sent = await attempt(laptop, 'send --as lead --task --to role:tester --body Test');
  expect(sent).toMatchObject({
    code: 0,
    to: ['role:tester'],
    sync: 'pushed',
    stderr: expect.stringContaining('fits role:tester yet'),
  });
  expect(await laptop.subjects('tray --sent --as lead')).toEqual(['Test']);
  expect(await laptop.refusal(`await ${sent.id} --as lead --timeout 200ms`)).toMatchObject({ code: 'timeout' });
  expect(await desk.refusal(`take ${sent.id} --as bob`)).toMatchObject({ code: 'not_allowed' });
  const late = await world.machine('late', 'erin --role tester');
  expect(await unread(late, 'erin')).toEqual(['Test']);
  expect((await late.json('take --as erin')).id).toBe(sent.id);

  await late.json('retire erin');
  await desk.json('register bob --role tester');
  expect(await desk.json('take --as bob')).toMatchObject({ id: sent.id });
});

test('without the remote nothing is taken, but for a task of this clone alone', async () => {
  const { world, laptop, desk, post } = await crew();
  await laptop.json('register near --role worker');
  const [shared, here] = [await post('Shared'), await post('Here', '--here')];
  await laptop.json('sync');
  expect(await desk.refusal(`take ${here} --as bob`)).toMatchObject({ code: 'not_allowed' });
  expect(await desk.subjects('inbox --as bob')).toEqual(['Shared']);
  await world.offline(async () => {
    for (const line of [`take ${shared}`, `reply ${shared} --body Done`])
      expect((await laptop.run(`${line} --as near`)).code).toBe(3);
    expect(await laptop.json('take --as near')).toMatchObject({ id: here, holder: 'laptop/near' });
    expect((await laptop.run('take --as near')).code).toBe(3);
  });
  await laptop.json('sync');
  expect((await desk.json('board')).tasks).toMatchObject([
    { id: shared, state: 'open' },
    { id: here, state: 'held' },
  ]);
});

test("with no remote, the clone's lock decides", async () => {
  const alone = useWorld().folder('alone');
  alone.git('init');
  await alone.json('init');
  const seats = ['one', 'two', 'three'];
  for (const seat of seats) await alone.json(`register ${seat}`);
  const { id } = await alone.json('send --as admin --all --task --body Work');
  const results = await Promise.all(seats.map((seat) => alone.run(`take ${id} --as ${seat}`)));
  expect(results.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
});

test('only a stalled task is taken over, its holder is told, and a late answer closes nothing', async () => {
  const { laptop, desk, cloud, post } = await crew();
  const id = await post('Long job');
  await desk.json('take --as bob');
  expect((await cloud.refusal(`take ${id} --over --as carol`)).message).toContain('not stalled');
  for (const clone of [laptop, desk, cloud]) setClock(clone, DAY / 8);
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'stalled', holder: 'desk/bob' }]);
  expect(await cloud.refusal('take --as carol')).toMatchObject({ code: 'nothing_to_take' });
  expect(await cloud.json(`take ${id} --over --as carol`)).toMatchObject({ holder: 'cloud/carol' });

  expect(await desk.json(`reply ${id} --as bob --body Finished`)).toMatchObject({ late: true, task: 'held' });
  expect(await unread(desk, 'bob')).toEqual([`You no longer hold the task ${id} (Long job)`]);
  const [answer] = (await laptop.json('list --as lead')).messages;
  expect((await laptop.run(`read ${answer.id} --as lead`)).stdout).toContain('Late:');
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'held', holder: 'cloud/carol' }]);
});

test('cancelling closes a task or a request, and tells whoever holds or has read it', async () => {
  const { world, laptop, desk, cloud, post } = await crew();
  const [held, read, crossed] = [await post('Held'), await post('Read'), await post('Crossed')];
  await desk.json(`take ${held} --as bob`);
  await cloud.json(`read ${read} --as carol`);
  expect(await desk.refusal(`cancel ${held} --as bob`)).toMatchObject({ code: 'not_allowed' });
  expect(await laptop.json(`cancel ${held} --as lead --body Obsolete`)).toMatchObject({ told: ['desk/bob'] });
  await laptop.json(`cancel ${read} --as lead`);
  await world.offline(() => laptop.json(`cancel ${crossed} --as lead`));
  await desk.json(`take ${crossed} --as bob`);
  await laptop.json('sync');
  expect((await unread(desk, 'bob')).sort()).toEqual(['Cancelled: Crossed', 'Cancelled: Held']);
  expect(await unread(cloud, 'carol')).toEqual(['Cancelled: Read']);
  expect(await laptop.json(`await ${held} --as lead`)).toMatchObject({ state: 'cancelled' });
  expect(await desk.json(`reply ${held} --as bob --body Done`)).toMatchObject({ late: true, task: 'cancelled' });

  const { id } = await laptop.send('lead', 'bob', 'Question', '--reply required');
  expect((await laptop.json('board')).owed).toMatchObject([{ id, from: 'laptop/lead', by: 'desk/bob' }]);
  for (const told of [['desk/bob'], []]) expect(await laptop.json(`cancel ${id} --as lead`)).toMatchObject({ told });
  expect(await desk.subjects('tray --as bob')).toEqual([]);
  expect((await laptop.run(`await ${id} --as lead`)).stdout).toContain('cancelled');
  expect(await laptop.json('board')).toMatchObject({ tasks: [], owed: [] });
});

test('take --wait takes what comes, and pauses and times out as await does', async () => {
  const { desk, post } = await crew();
  expect(await desk.run('take --wait --as bob --max-wait 200ms')).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('waiting'),
  });
  expect(await desk.refusal('take --wait --as bob --timeout 200ms')).toMatchObject({ code: 'timeout' });
  const waiting = desk.json('take --wait --as bob');
  const id = await post('Now');
  expect(await waiting).toMatchObject({ id, holder: 'desk/bob' });
});

test('a healed history that has two holds gives the task to the earlier, and the loser is told', async () => {
  const { world, laptop, desk, cloud, post } = await crew();
  const id = await post('Twice');
  await desk.json('take --as bob');
  await desk.json('reserve src --as bob');
  world.inRemote('update-ref refs/heads/mail mail~2');
  await cloud.json('take --as carol');
  await cloud.json('reserve src/a.ts docs --as carol');
  await desk.json('sync --heal');
  for (const clone of [laptop, desk, cloud]) {
    const { tasks, reservations } = await clone.json('board');
    expect(tasks).toMatchObject([{ id, holder: 'desk/bob' }]);
    expect(reservations.map(({ pattern, holder }) => `${pattern} ${holder}`)).toEqual([
      'src desk/bob',
      'docs cloud/carol',
    ]);
  }
  expect((await unread(cloud, 'carol')).sort()).toEqual([
    'You no longer hold src/a.ts',
    `You no longer hold the task ${id} (Twice)`,
  ]);
  await cloud.json('sync');
  await desk.json(`release ${id} --as bob`);
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'open' }]);
});

test('a remote that refuses the push gives no hold, now or with later mail', async () => {
  const { world, laptop, desk, post } = await crew();
  await post('Refused');
  setPreReceive(world.remote, 'exit 1');
  expect((await desk.run('take --as bob')).code).toBe(3);
  setPreReceive(world.remote, 'exit 0');
  await desk.send('bob', 'lead', 'Hello');
  expect((await laptop.json('board')).tasks).toMatchObject([{ state: 'open' }]);
});

test('what cannot be meant is refused by name', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'Plain');
  const causes = {
    'send --to bob --here --body x': '--task',
    'send --to bob --task --reply none --body x': 'always needs an answer',
    [`take ${id}`]: 'not a task',
    [`cancel ${id}`]: 'nothing to cancel',
    'take --over': 'needs the id',
    release: 'Say what to release',
  };
  for (const [line, cause] of Object.entries(causes))
    expect((await laptop.refusal(`${line} --as alice`)).message).toContain(cause);
});

test('a question about a task neither takes nor closes it', async () => {
  const laptop = await useWorld().machine('laptop', 'lead', 'bob --role worker');
  const { id } = await laptop.send('lead', 'role:worker', 'Port the parser', '--task');
  const stateAfter = async (flags: string[]) => {
    await laptop.json(['reply', id, '--as', 'bob', '--body', 'Which?', '--reply', 'required', ...flags]);
    return (await laptop.json('board')).tasks.map(({ state }) => state);
  };
  expect(await stateAfter([])).toEqual(['open']);
  await laptop.json('take --as bob');
  expect(await stateAfter([])).toEqual(['held']);
  expect(await stateAfter(['--resolution', 'done'])).toEqual([]);
});
