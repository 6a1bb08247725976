import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { oneMachine, twoMachines, useWorld } from '../support/team.ts';

test('listings are ordered, filtered and limited, and change nothing', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol');
  const { id } = await laptop.send('alice', 'bob', 'One', '--thread t');
  await laptop.send('carol', 'bob', 'Two', '--thread t');
  await laptop.send('alice', 'bob', 'Three');
  await laptop.json(`read ${id} --as bob --ack`);
  const before = laptop.tip();

  const listing = await laptop.json('inbox --as bob');
  expect(listing).toMatchObject({
    total: 3,
    unread: 2,
    stale: false,
    messages: [{ id, from: 'laptop/alice', thread: 't', read: true }, {}, {}],
  });
  expect(await laptop.subjects('inbox --as bob --unread')).toEqual(['Two', 'Three']);
  expect(await laptop.subjects('list --as bob')).toEqual(['Three', 'Two']);
  expect(await laptop.json('inbox --as bob --from alice')).toMatchObject({ total: 2, unread: 1 });
  expect(await laptop.json('inbox --as bob --thread t --from carol')).toMatchObject({
    total: 1,
    messages: [{ subject: 'Two' }],
  });
  expect(await laptop.subjects('inbox --as bob --limit 2')).toEqual(['Two', 'Three']);
  expect((await laptop.run('inbox --as bob --limit 1')).stdout).toContain('2 not shown');
  await laptop.json(`read ${listing.messages[1].id} --as bob`);
  expect(await laptop.json('inbox --as bob --limit 0')).toEqual(listing);
  expect(laptop.tip()).toBe(before);
});

test('only a recipient can read, claim, ack, delete or reply', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol');
  const { id } = await laptop.send('alice', 'bob', 'x');
  const before = laptop.tip();
  for (const command of ['read', 'claim', 'ack', 'delete', 'reply --body y']) {
    expect((await laptop.refusal(`${command} ${id} --as carol`)).code).toBe('not_allowed');
  }
  expect((await laptop.refusal(`ack ${id} zzzz --as bob`)).code).toBe('not_found');
  expect(laptop.tip()).toBe(before);
});

test('an id that is here needs no remote, and one that is not does', async () => {
  const { world, laptop, desk } = await twoMachines();
  const here = await laptop.send('alice', 'bob', 'Fetched');
  await desk.json('sync');
  const away = await laptop.send('alice', 'bob', 'Not fetched');
  await world.offline(async () => {
    expect(await desk.run(`read ${here.id} --as bob`)).toMatchObject({ code: 0, stderr: '' });
    expect(await desk.run(`read ${away.id} --as bob`)).toMatchObject({ code: 3, stdout: '' });
  });
  expect((await desk.json('ack --all --as bob')).acked).toHaveLength(2);
});

test('of callers that race to claim, exactly one does', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'Yours');
  const claims = await Promise.all(Array.from({ length: 8 }, () => laptop.json(`claim ${id} --as bob`)));
  expect(claims.filter(({ claimed }) => claimed)).toHaveLength(1);
  expect(new Set(claims.map(({ body }) => body))).toEqual(new Set(['Yours']));
});

test('ack --all is one commit, and repeating an ack writes nothing', async () => {
  const { laptop } = await oneMachine();
  const sent = await Promise.all(['a', 'b', 'c'].map((body) => laptop.send('alice', 'bob', body)));
  const before = laptop.tip();
  expect((await laptop.json('ack --all --as bob')).acked).toHaveLength(3);
  expect((await laptop.json(`log ${before}..`)).commits).toMatchObject([{ subject: 'bob acked 3 messages' }]);
  const after = laptop.tip();
  expect((await laptop.json(`ack ${sent[0].id} ${sent[1].id} --as bob`)).acked).toEqual([]);
  expect(laptop.tip()).toBe(after);
});

test('read state outlives the clone', async () => {
  const { world, laptop, desk } = await twoMachines();
  await laptop.send('alice', 'bob', 'Kept');
  const { id } = await laptop.send('alice', 'bob', 'Deleted');
  expect(await desk.json(`delete ${id} --as bob`)).toMatchObject({ note: expect.stringContaining('History keeps it') });
  await desk.json('ack --all --as bob');
  await desk.json('sync');
  rmSync(desk.dir, { recursive: true });

  const again = world.clone('desk');
  expect((await again.json('init')).machine).toBe('desk');
  expect(await again.json('inbox --as bob')).toMatchObject({ total: 1, unread: 0 });
  expect((await again.refusal(`read ${id} --as bob`)).message).toContain('was deleted');
  expect(await again.subjects('history --as bob')).toEqual(['Kept', 'Deleted']);
});

test('show gives seen, acked and answered across machines', async () => {
  const { laptop, desk } = await twoMachines();
  await desk.json('register carol');
  const { id } = await laptop.send('alice', 'bob,carol', 'x', '--reply required');
  const rows = async () => {
    await desk.json('sync');
    return (await laptop.json(`show ${id} --as alice`)).recipients;
  };
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  await desk.json(`show ${id} --as bob`);
  expect(await rows()).toMatchObject([
    { seat: 'desk/bob', seen: null, acked: null, answered: null, resolution: null },
    { seat: 'desk/carol' },
  ]);
  await desk.json('inbox --as bob');
  const [{ seen }] = await rows();
  expect(seen).toEqual(time);
  await desk.json(`reply ${id} --as bob --body y --resolution refused`);
  expect(await rows()).toMatchObject([
    { seen, acked: time, answered: time, resolution: 'refused' },
    { seen: null, acked: null },
  ]);
  expect((await desk.json(`show ${id} --as carol`)).recipients).toMatchObject([
    { seat: 'desk/carol' },
    { seat: 'desk/bob' },
  ]);
  expect((await laptop.json('messages')).messages).toMatchObject([
    { id, to: 'desk/bob', mailbox: 'refused', sync: 'pushed', wake: 'remote' },
    { id, to: 'desk/carol', mailbox: 'unread' },
    { to: 'laptop/alice' },
  ]);
});

test("any seat reaches an owner's or a service's mailbox, and the receipt says who", async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'dana --standing', 'cron --service');
  const { id } = await laptop.send('cron', 'dana', 'Backup failed', '--reply required');
  expect(await laptop.subjects('list --as bob --owner dana')).toEqual(['Backup failed']);
  await laptop.json(`reply ${id} --as bob --owner dana --body Fixed`);
  expect((await laptop.json(`show ${id}`)).recipients).toMatchObject([
    { seat: 'laptop/dana', by: 'bob', resolution: 'done' },
  ]);
  expect((await laptop.json('inbox --as alice --owner cron')).messages).toMatchObject([{ from: 'laptop/dana' }]);
  expect((await laptop.refusal('inbox --as bob --owner alice')).code).toBe('not_allowed');
  expect((await laptop.refusal('register dana')).code).toBe('seat_taken');
});

test('history and search share their filters', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol --role qa');
  await laptop.send('alice', 'bob', 'Café schema one', '--thread t');
  laptop.git('checkout -b feature');
  await laptop.send('carol', 'alice', 'schema two');
  await laptop.send('bob', 'carol', 'schema three');
  await laptop.json('retire bob');
  for (const [filter, expected] of Object.entries({
    '--as alice': ['one', 'two'],
    '--as alice --with bob': ['one'],
    '--as alice --from carol': ['two'],
    '--as carol --thread t': [],
    '--all': ['one', 'two', 'three'],
    '--all --from bob': ['three'],
    '--all --role qa': ['two', 'three'],
    '--all --thread t': ['one'],
    '--all --code-branch feature': ['two', 'three'],
    '--as alice --code-branch feature --since 1h': ['two'],
    '--all --until 2020-01-01': [],
  })) {
    for (const command of ['history', 'search SCHEMA']) {
      const { messages, total } = await laptop.json(`${command} ${filter}`);
      const found = messages.map(({ subject }: { subject: string }) => subject.split(' ').at(-1));
      expect({ found: command === 'history' ? found : found.reverse(), total }, `${command} ${filter}`).toEqual({
        found: expected,
        total: expected.length,
      });
    }
  }
});

test('whatever is typed in a search is words to find', async () => {
  const { laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'Café NOT "ready": foo-bar C++ 日本語のテスト');
  await laptop.send('alice', 'bob', 'Other words');
  const found = async (words: string) => (await laptop.json(['search', '--as', 'bob', '--', words])).total;
  for (const words of ['cafe', 'NOT ready', '"ready', 'foo-bar', '-foo', 'ready:', 'C++', 'ready *', '(foo', '日本'])
    expect(await found(words), words).toBe(1);
  for (const words of ['ready OR other', 'text:other', 'o*', '"', 'NEAR(a b)', 'bob'])
    expect(await found(words), words).toBe(0);
});

test('--until a day includes that day, where the reader is', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'Hello');
  const sent = Date.parse((await laptop.json(`show ${id}`)).date);
  const day = (after: number) => new Date(sent + (14 + 24 * after) * 3_600_000).toISOString().slice(0, 10);
  const total = async (span: string) =>
    (await laptop.json(`history --all ${span}`, { env: { TZ: 'Etc/GMT-14' } })).total;
  expect(await total(`--since ${day(0)} --until ${day(0)}`)).toBe(1);
  expect(await total('--since yesterday --until today')).toBe(1);
  expect(await total(`--until ${day(-1)}`)).toBe(0);
  expect((await laptop.refusal('history --all --since 1h --until 2h')).message).toContain('Swap');
  expect((await laptop.refusal('history --all --until 2027-02-31')).message).toContain('not a time');
});
