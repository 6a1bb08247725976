import { expect, test } from 'vitest';
import { connectAsModel, idIn } from '../support/mcp.ts';
import { oneMachine, twoMachines, useWorld } from '../support/team.ts';
import type { Clone } from '../support/world.ts';

const seated = async (clone: Clone, seat: string) => (await connectAsModel(clone, ['--as', seat])).ask;

test('a send reads as success, and a claim is an envelope and no more', async () => {
  const { laptop } = await oneMachine();
  const [alice, bob] = [await seated(laptop, 'alice'), await seated(laptop, 'bob')];
  const sent = await alice('send', { to: 'bob', body: '0123456789', reply: 'required' });
  const id = idIn(sent);
  expect(sent).toBe(`Sent ${id} to laptop/bob.`);
  expect(await bob('inbox')).toBe(
    `${id} from laptop/alice, just now, unread, needs reply: 0123456789\n1 message, 1 unread.`,
  );
  const claimed = await bob('claim', { id });
  expect(claimed).toMatch(/^=== message .*Reply: required. To answer: reply\(.*\n\| 0123456789\n=== end .*order ===$/s);
  expect(claimed.length).toBeLessThanOrEqual(300);
  expect(await bob('claim', { id })).toMatch(/===\nIt had been read before.$/);

  const question = idIn(await bob('reply', { id, body: 'Which one?', resolution: 'partial', reply: 'required' }));
  expect(await alice('await', { id })).toContain(`A recipient has asked you a question, in ${question}`);
  expect(await alice('inbox', { owed: 'by-me' })).toContain(`${question} from laptop/bob`);
  expect(await alice('show', { id })).toMatch(/\nlaptop\/bob: read just now, answered just now as partial$/);
  expect(await alice('search', { words: 'which' })).toContain('Re: 0123456789 | Which one?\n1 message.');
});

test('a send that is not pushed says so, and says that mail is local only once', async () => {
  const { world, laptop } = await twoMachines();
  const alice = await seated(laptop, 'alice');
  expect(await world.offline(() => alice('send', { to: 'bob', body: 'Hello' }))).toMatch(
    /^Queued \w+ for desk\/bob.\nNot pushed. It is kept/,
  );
  const alone = world.folder('alone');
  alone.git('init');
  await alone.json('init');
  const admin = await seated(alone, 'admin');
  expect(await admin('inbox')).toContain('Mail is local');
  expect(await admin('inbox')).toBe('0 messages, 0 unread.');
});

test('the roster is a line for each seat, and marks the caller', async () => {
  const laptop = await useWorld().machine('laptop');
  const { ask } = await connectAsModel(laptop);
  for (let at = 1; at < 24; at++) await ask('register', { identity: `worker-${at}`, role: 'worker', take: true });
  const roster = await ask('seats');
  expect(roster.split('\n')).toHaveLength(24);
  expect(roster).toContain('laptop/admin owner\n');
  expect(roster).toContain('laptop/worker-23 (you) role:worker');
  expect(roster.length).toBeLessThanOrEqual(1200);
  expect(await ask('seats', { limit: 1 })).toContain('23 more not shown');
});

test('a task goes from posted to done in a few words', async () => {
  const { laptop } = await oneMachine();
  const [alice, bob] = [await seated(laptop, 'alice'), await seated(laptop, 'bob')];
  const id = idIn(await alice('send', { to: 'all', task: true, body: 'Port it' }));
  expect(await bob('take')).toMatch(/\| Port it\n.*\nThe task is yours.$/);
  expect(await bob('reserve', { paths: 'src', task: id })).toContain('reserved src');
  expect(await alice('board')).toMatch(new RegExp(`${id},.*held,laptop/bob`));
  expect(await bob('release', { what: 'src' })).toBe('Released src.');
  expect(await bob('reply', { id, body: 'Ported' })).toMatch(/^Sent \w+ to laptop\/alice. The task is done.$/);
  const other = idIn(await alice('send', { to: 'bob', reply: 'required', body: 'And this?' }));
  expect(await alice('cancel', { id: other })).toBe(`Cancelled ${other}, and told laptop/bob.`);
});

test('a long body comes in parts that join up exactly', async () => {
  const { laptop } = await oneMachine();
  const body = Array.from({ length: 9000 }, (_, at) => `${at}😀`).join('');
  const { id } = await laptop.json('send --as alice --to bob --body -', { input: body });
  const bob = await seated(laptop, 'bob');
  const parts = [await bob('claim', { id })];
  while (parts.length < 3) parts.push(await bob('show', { id, offset: /offset: (\d+)/.exec(parts.at(-1) ?? '')?.[1] }));
  expect(parts.at(-1)).not.toContain('Cut short');
  for (const part of parts) expect(part.length).toBeLessThan(25_000);
  expect(parts.map((part) => /^\| (.*)$/m.exec(part)?.[1]).join('')).toBe(body);
});

test('answers that do not fit are neither printed nor acked, and the next wait brings them', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol');
  const alice = await seated(laptop, 'alice');
  const id = idIn(await alice('send', { to: 'all', body: 'Report', reply: 'required' }));
  for (const seat of ['bob', 'carol']) await laptop.json(`reply ${id} --as ${seat} --body ${seat.repeat(5000)}`);
  for (const [seat, unread] of [
    ['bob', 1],
    ['carol', 0],
  ]) {
    const text = await alice('await', { id });
    expect(text.match(/^From: \S+/gm)).toEqual([`From: laptop/${seat}`]);
    expect(text).toContain('no room for 1 more answer');
    expect(await alice('inbox')).toContain(`${unread} unread.`);
  }
});

test("an agent with no seat goes through an owner's mail, and the receipt says that it did", async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'admin', 'May I?', '--reply required');
  const { ask } = await connectAsModel(laptop);
  expect(await ask('inbox', { owner: 'admin', owed: 'by-me' })).toContain(id);
  expect(await ask('show', { id, owner: 'admin' })).toContain('reply({id, body, owner: "admin"})');
  expect(await laptop.subjects('list --owner admin')).toEqual(['May I?']);
  await ask('claim', { id, owner: 'admin' });
  const answer = idIn(await ask('reply', { id, owner: 'admin', body: 'Yes' }));
  expect(await laptop.json(`show ${answer}`)).toMatchObject({ from: 'laptop/admin', by: expect.any(String) });
  expect((await laptop.json(`show ${id}`)).recipients).toMatchObject([{ by: expect.any(String), resolution: 'done' }]);
  const question = idIn(await ask('send', { owner: 'admin', to: 'alice', body: 'When?', reply: 'required' }));
  await laptop.json(`reply ${question} --as alice --body Tomorrow`);
  expect(await ask('await', { id: question, owner: 'admin' })).toContain('Tomorrow');
  const task = await laptop.send('alice', 'admin', 'Sign it', '--task');
  await ask('take', { id: task.id, owner: 'admin' });
  expect(await ask('release', { what: task.id, owner: 'admin' })).toBe(`Released ${task.id}.`);
  expect(await ask('inbox', { owner: 'bob' })).toContain('bob is an agent');
  expect(await ask('inbox')).toMatch(/^no_seat/);
});
