import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oneMachine, useWorld } from '../support/team.ts';

const bodiesIn = (text: string) => text.match(/(?<=^\| ).*/gm) ?? [];

test("show --thread prints anyone's conversation in order, and marks nothing", async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol');
  const { id } = await laptop.send('alice', 'bob', 'Well?', '--thread plan');
  const answer = await laptop.json(`reply ${id} --as bob --body Yes`);
  const slip = await laptop.send('alice', 'bob', 'Oops', '--thread plan');
  await laptop.json('sync');
  await laptop.json(`retract ${slip.id} --as alice`);
  await laptop.send('alice', 'bob', 'Elsewhere');
  for (const line of ['show --thread plan', `show --thread ${answer.id.slice(0, 6)} --as carol`]) {
    const { stdout } = await laptop.run(line);
    expect(bodiesIn(stdout)).toEqual(['Well?', 'Yes']);
    expect(stdout).toMatch(/the end of the thread, which has 2 messages.\n$/);
    expect(stdout).not.toContain('To answer');
  }
  expect((await laptop.run('show --thread plan --as alice')).stdout).toContain(`mailbox reply ${answer.id}`);
  expect((await laptop.json(`show ${answer.id}`)).recipients).toMatchObject([{ seen: null, acked: null }]);
  expect(await laptop.json('show --thread plan --limit 1')).toMatchObject({ total: 2, remaining: 1 });
  expect(await laptop.json(`show --thread plan --after ${slip.id}`)).toMatchObject({ messages: [], remaining: 0 });
  expect((await laptop.refusal('show --thread nothing')).code).toBe('not_found');
  for (const line of ['', `${id} --thread plan`, `${id} --limit 1`, '--thread plan --save got'])
    expect((await laptop.refusal(`show ${line}`)).code).toBe('usage');
});

test('a long thread comes in parts, each ending with the command for the next', async () => {
  const { laptop } = await oneMachine();
  const bodies = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(letter === 'd' ? 40_000 : 10_000));
  for (const body of bodies) await laptop.send('alice', 'bob', body, '--thread long --subject Part');
  const parts: string[] = [];
  for (let line = 'show --thread long'; line; line = /For the next: mailbox (.*)/.exec(parts.at(-1) ?? '')?.[1] ?? '')
    parts.push((await laptop.run(line)).stdout);
  expect(parts.map((part) => bodiesIn(part).map((body) => body[0]))).toEqual([['a', 'b'], ['c'], ['d']]);
  for (const part of parts) expect(part.length).toBeLessThan(25_000);
  expect(parts.at(-1)).toMatch(/Cut short.* For the rest: mailbox show \w+\n/);
  expect(bodiesIn((await laptop.run('show --thread long --limit 0')).stdout)).toEqual(bodies);
});

test('a request needs a reply only while someone who can answer still owes one', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol');
  const ask = async (to: string, body: string) => (await laptop.send('alice', to, body, '--reply required')).id;
  const needing = async (line: string) =>
    (await laptop.run(`${line} --format text`)).stdout.match(/(?<=needs reply +)\w+/g) ?? [];
  await laptop.json(`reply ${await ask('bob', 'Answered')} --as bob --body Yes`);
  await laptop.json(`reply ${await ask('bob', 'Partly')} --as bob --body Some --resolution partial`);
  await laptop.json(`cancel ${await ask('bob', 'Cancelled')} --as alice`);
  await laptop.json(`reply ${await ask('bob,carol', 'Both')} --as bob --body Yes`);
  expect(await needing('history --as alice')).toEqual(['Partly', 'Both']);
  expect(await needing('history --all --threads')).toEqual(['Partly', 'Both']);
  expect(await needing('inbox --as bob')).toEqual(['Partly']);
  await laptop.json('retire carol');
  expect(await needing('history --all')).toEqual(['Partly']);
});

test('history --threads has a row for each thread, under its first subject', async () => {
  const { laptop } = await oneMachine();
  const first = await laptop.send('alice', 'bob', 'First');
  await laptop.send('alice', 'admin', 'Second');
  const answer = await laptop.json(`reply ${first.id} --as bob --body Yes`);
  expect(await laptop.json('history --all --threads --limit 0')).toMatchObject({
    messages: [
      { subject: 'Second', messages: 1 },
      { id: answer.id, thread: first.id, subject: 'First', messages: 2 },
    ],
    more: false,
  });
  expect(await laptop.subjects('history --as bob --threads')).toEqual(['First']);
  expect((await laptop.run('history --all --threads --limit 1')).stdout).toContain('older ones not shown');
});

test('show saves attachments for anyone, gives every row, and offers only what its caller may do', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob --role worker', 'carol', 'dave');
  const { id } = await laptop.send('alice', 'bob,carol', 'Look', '--attach README.md');
  const offers = async (id: string, seat: string) =>
    (await laptop.run(`show ${id} --as ${seat}`)).stdout.match(/(?<=mailbox )(reply|take)/g) ?? [];
  expect((await laptop.json(`show ${id} --as bob`)).recipients).toHaveLength(2);
  await laptop.json(`show ${id} --as dave --save got`);
  expect(readFileSync(join(laptop.dir, 'got/README.md'), 'utf8')).toBe('The code.\n');
  expect([await offers(id, 'bob'), await offers(id, 'alice'), await offers(id, 'dave')]).toEqual([['reply'], [], []]);

  const task = await laptop.send('alice', 'role:worker', 'Do it', '--task');
  expect([await offers(task.id, 'bob'), await offers(task.id, 'carol')]).toEqual([['take'], []]);
  await laptop.json('take --as bob');
  expect([await offers(task.id, 'bob'), await offers(task.id, 'carol')]).toEqual([['reply'], []]);
});
