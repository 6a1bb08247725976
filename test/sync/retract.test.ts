import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { hostedLaptop } from './hosted.ts';
import { attempt, newRemote, placesHolding, refuseText, remoteHolds, setPreReceive } from './tools.ts';

const REGRET = 'zebrafinch';
const SEND = `send --as alice --to bob --body ${REGRET}`;

test('what never left is erased from every file, and the mail around it goes', async () => {
  const { world, laptop, desk } = await twoMachines();
  const file = laptop.write('notes.txt', REGRET);
  await world.offline(async () => {
    await laptop.send('alice', 'bob', 'Before');
    const { id } = await laptop.json(`${SEND} --attach ${file}`);
    await laptop.send('alice', 'bob', 'After');
    expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'erased', sync: 'queued' });
  });
  expect(placesHolding(laptop, REGRET)).toEqual([]);
  await laptop.json('sync');
  expect(await desk.subjects('inbox --as bob')).toEqual(['Before', 'After']);
  expect(remoteHolds(world, REGRET)).toBe(false);
});

test('what was pushed is hidden from every listing, search and hook, and owes no answer', async () => {
  const { laptop, desk } = await twoMachines();
  const { id } = await laptop.json(`${SEND} --reply required`);
  expect(await desk.subjects('tray --as bob')).toEqual([REGRET]);
  expect(await desk.refusal(`retract ${id} --as bob`)).toMatchObject({ code: 'not_allowed' });
  expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'hidden', sync: 'pushed' });
  const tip = laptop.tip();
  expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'hidden' });
  expect(laptop.tip()).toBe(tip);
  const reads = ['inbox', 'list', 'tray', 'history --all', 'messages', 'search zebrafinch', 'hook'];
  for (const words of [...reads, `read ${id}`, `show ${id}`, `claim ${id}`]) {
    const { stdout } = await desk.run(words, { env: { MAILBOX_SEAT: 'bob' } });
    expect(stdout, words).not.toContain(REGRET);
  }
});

test.each(['kept', 'deleted'])('the server dies just after it takes a push, and local state is %s', async (state) => {
  const { world, server, laptop, desk } = await hostedLaptop();
  server.set({ mood: 'dies after a push' });
  const { id, sync } = await laptop.json(SEND);
  expect(sync).toBe('queued');
  server.set({ mood: 'down' });
  expect(await desk.subjects('inbox --as bob')).toEqual([REGRET]);
  if (state === 'deleted') rmSync(join(laptop.store, 'state.db'));
  await laptop.run('sync');
  expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'hidden' });
  server.set({ mood: 'fine' });
  await laptop.json('sync');
  expect(world.inRemote('log --format=%s mail -- messages')).toBe(`alice → bob: ${REGRET}`);
  expect(await desk.subjects('inbox --as bob')).toEqual([]);
});

test('it frees a queue that one refused message blocks', async () => {
  const { world, laptop, desk } = await twoMachines();
  refuseText(world, REGRET);
  const blocker = await attempt(laptop, SEND);
  expect(blocker).toMatchObject({ code: 3, sync: 'refused', problem: { kind: 'content' } });
  expect(blocker.stderr).toContain('mailbox retract');
  expect(await attempt(laptop, 'send --as alice --to bob --body Behind')).toMatchObject({ sync: 'refused' });
  expect(await laptop.json(`retract ${blocker.id} --as alice`)).toMatchObject({ result: 'erased', sync: 'pushed' });
  expect(await desk.subjects('inbox --as bob')).toEqual(['Behind']);
});

test('a refused message that a local seat has acked leaves too, with the quote in its ack', async () => {
  const { world, laptop } = await twoMachines();
  refuseText(world, REGRET);
  const { id } = await attempt(laptop, `send --as alice --to bob,admin --body ${REGRET}`);
  await laptop.json(`ack ${id} --as admin`);
  expect(await laptop.json(`retract ${id} --as alice`)).toMatchObject({ result: 'hidden', sync: 'pushed' });
  expect(placesHolding(laptop, REGRET)).toEqual([]);
});

test("the server's words about an erased message go with it", async () => {
  const { world, laptop } = await twoMachines();
  refuseText(world, REGRET);
  const { id } = await attempt(laptop, SEND);
  await laptop.json(`retract ${id} --as alice`);
  expect(placesHolding(laptop, REGRET)).toEqual([]);
  expect((await laptop.run('send --as alice --to admin --body Next')).stderr).not.toContain('not pushed');
});

test('what an earlier remote had is not called erased while it waits for the next', async () => {
  const { world, laptop } = await twoMachines();
  const { id } = await laptop.json(SEND);
  const next = newRemote(world, 'next.git');
  setPreReceive(next, 'exit 1');
  expect(await attempt(laptop, `init --remote ${next}`)).toMatchObject({ sync: 'refused' });
  expect(await attempt(laptop, `retract ${id} --as alice`)).toMatchObject({ result: 'hidden' });
});
