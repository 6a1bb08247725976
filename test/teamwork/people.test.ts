import { expect, test } from 'vitest';
import { dumpIndex, dumpRebuiltIndex } from '../properties/dump-index.ts';
import { useWorld } from '../support/team.ts';
import { unread } from './crew.ts';

/** A lead on `cloud`, and an owner called ben on each of `desk` and `laptop`. */
async function twoBens() {
  const world = useWorld();
  const cloud = await world.machine('cloud', 'lead');
  const desk = await world.machine('desk', 'ben --standing');
  const laptop = await world.machine('laptop', 'ben --standing');
  const join = async () => {
    await laptop.json('register ben --standing --same-as desk/ben');
    return desk.json('register ben --standing --same-as Laptop/Ben');
  };
  const ask = async (to: string, body = 'May I?') => (await cloud.send('lead', to, body, '--reply required')).id;
  return { world, cloud, desk, laptop, join, ask };
}

test('two owners are one person once each has named the other, and are told both commands', async () => {
  const { cloud, desk, laptop, ask } = await twoBens();
  const commands = ['desk', 'laptop'].map((machine) => `mailbox register ben --standing --same-as ${machine}/ben`);
  const { stderr } = await laptop.run('register ben --standing');
  for (const command of commands) expect(stderr).toContain(command);

  await ask('desk/ben', 'Before');
  expect((await laptop.run('register ben --standing --same-as desk/ben')).stderr).toContain(commands[1]);
  expect(await unread(laptop, 'ben')).toEqual([]);
  expect(await cloud.refusal('send --as lead --to ben --body Hello')).toMatchObject({ code: 'ambiguous' });

  expect(await desk.json('register ben --standing --same-as laptop/ben')).toMatchObject({ sameAs: ['laptop/ben'] });
  await ask('ben', 'After');
  for (const clone of [desk, laptop]) expect(await unread(clone, 'ben')).toEqual(['After', 'Before']);
  expect(await laptop.subjects('history --as ben')).toEqual(['Before', 'After']);
  expect((await cloud.json('board')).owed).toHaveLength(2);
  for (const clone of [cloud, laptop]) expect(dumpIndex(clone)).toEqual(await dumpRebuiltIndex(clone));
});

test.each(['ben', 'desk/ben', 'laptop/ben'])('one ack or answer counts for both, for mail to %s', async (to) => {
  const { cloud, desk, laptop, join, ask } = await twoBens();
  await join();
  const id = await ask(to);
  await desk.json(`ack ${id} --as ben --require-sync`);
  expect(await unread(laptop, 'ben')).toEqual([]);
  expect(await laptop.subjects('tray --as ben')).toEqual(['May I?']);

  await laptop.json(`reply ${id} --as ben --body Yes`);
  expect(await desk.subjects('tray --as ben')).toEqual([]);
  expect(await cloud.subjects('tray --sent --as lead')).toEqual([]);
  const { answers, recipients, owedBy } = await cloud.json(`await ${id} --as lead`);
  expect({ answers, owedBy }).toMatchObject({ answers: [{ from: 'laptop/ben', body: 'Yes' }], owedBy: [] });
  for (const recipient of recipients)
    expect(recipient).toMatchObject({ resolution: 'done', acked: expect.any(String) });
});

test('a third ben that has named both gets nothing, and answers for nobody', async () => {
  const { world, cloud, join, ask } = await twoBens();
  await join();
  const id = await ask('ben');
  const third = await world.machine('third', 'ben --standing --same-as desk/ben,laptop/ben');
  expect(await unread(third, 'ben')).toEqual([]);
  for (const line of [`reply ${id} --body Yes`, `ack ${id}`])
    expect(await third.refusal(`${line} --as ben`)).toMatchObject({ code: 'not_allowed' });
  await cloud.json('sync');
  expect(await cloud.refusal('send --as lead --to ben --body Hello')).toMatchObject({ code: 'ambiguous' });
  expect(await cloud.subjects('tray --sent --as lead')).toEqual(['May I?']);
});

test('when one machine retires, what it answered stays answered, and the other still owes the rest', async () => {
  const { cloud, desk, laptop, join, ask } = await twoBens();
  await join();
  const [answered, open] = [await ask('desk/ben', 'First'), await ask('laptop/ben', 'Second')];
  await laptop.json(`reply ${answered} --as ben --body Yes`);
  expect(await laptop.json('retire ben')).toMatchObject({ refused: [] });
  expect(await desk.subjects('tray --as ben')).toEqual(['Second']);
  expect(await cloud.subjects('tray --sent --as lead')).toEqual(['Second']);
  expect(await desk.json('retire ben')).toMatchObject({ refused: [open] });
});

test('either machine does a task that was sent to one', async () => {
  const { cloud, laptop, join } = await twoBens();
  await join();
  const { id } = await cloud.send('lead', 'desk/ben', 'Sign the release', '--task');
  expect(await laptop.json(`reply ${id} --as ben --body Signed`)).toMatchObject({ task: 'done' });
});

test('either machine answers a task that the other took, and is not told that it lost it', async () => {
  const { cloud, desk, laptop, join } = await twoBens();
  await join();
  const { id } = await cloud.send('lead', 'ben', 'Sign the release', '--task');
  await desk.json(`take ${id} --as ben`);
  expect(await laptop.refusal(`take ${id} --as ben`)).toMatchObject({ code: 'taken' });
  expect(await laptop.json(`reply ${id} --as ben --body Signed`)).toMatchObject({ task: 'done' });
  await desk.json('sync');
  expect(await desk.subjects('inbox --as ben')).toEqual(['Sign the release']);
  expect(await cloud.json(`await ${id} --as lead`)).toMatchObject({ state: 'done' });
});

test('filters, waits and tray --sent cover what a person wrote on either machine', async () => {
  const { cloud, desk, laptop, join, ask } = await twoBens();
  await join();
  const id = await ask('desk/ben');
  await laptop.json('sync');
  await laptop.send('ben', 'lead', 'Which one?', `--reply required --thread ${id}`);
  expect(await cloud.json(`await ${id} --as lead --timeout 3s`)).toMatchObject({ owedBy: ['desk/ben'] });
  expect(await desk.subjects('tray --sent --as ben')).toEqual(['Which one?']);

  for (const [clone, body] of [
    [desk, 'Which desk'],
    [laptop, 'Which laptop'],
  ] as const) {
    await clone.send('ben', 'lead', body, '--thread topic');
    expect(await cloud.json('await --thread topic --from ben --as lead --timeout 3s')).toMatchObject({ body });
  }
  const written = ['Which one?', 'Which desk', 'Which laptop'];
  for (const listing of ['inbox --as lead', 'history --as lead', 'history --all'])
    expect(await cloud.json(`${listing} --from ben`)).toMatchObject({
      total: 3,
      messages: written.map((subject) => ({ subject })),
    });
  expect(await cloud.subjects('search which --from ben --all')).toEqual(written.toReversed());
  expect(await cloud.subjects('history --as lead --with ben')).toEqual(['May I?', ...written]);
  expect(await cloud.subjects('history --all --threads --with ben')).toEqual(['May I?', 'Which desk']);
});

test('either can withdraw, and then has only its own mail', async () => {
  const { desk, laptop, join, ask } = await twoBens();
  await join();
  await ask('desk/ben');
  expect(await unread(laptop, 'ben')).toHaveLength(1);
  expect(await desk.json('register ben --standing --same-as none')).toMatchObject({ sameAs: [] });
  expect(await unread(laptop, 'ben')).toEqual([]);
  expect(dumpIndex(laptop)).toEqual(await dumpRebuiltIndex(laptop));
});

test('--same-as takes only another owner, by its full name', async () => {
  const { laptop } = await twoBens();
  const causes = {
    'ben --same-as desk/ben': 'needs --standing',
    'ben --standing --same-as ben': 'full name',
    'ben --standing --same-as laptop/ben': 'this very seat',
    'ben --standing --same-as cloud/lead': 'only owners',
    'ben --standing --same-as dsek/ben': 'Did you mean desk/ben',
  };
  for (const [line, cause] of Object.entries(causes))
    expect((await laptop.refusal(`register ${line}`)).message).toContain(cause);
});

test("init offers an owner named from git's config, until there is one", async () => {
  const world = useWorld();
  const offerOn = async (machine: string, name: string) => {
    const clone = world.clone(machine);
    clone.git(['config', 'user.name', name]);
    clone.git(['config', 'user.email', '123+bhx@users.noreply.example.com']);
    return { clone, offer: (await clone.json(`init --machine ${machine}`)).offer };
  };
  const { clone: desk, offer } = await offerOn('desk', 'Bén Hox');
  expect(offer).toBe('mailbox register ben --standing');
  await desk.json('register ben --standing');
  expect(await desk.json('init')).not.toHaveProperty('offer');
  expect((await offerOn('laptop', 'Ben')).offer).toBe('mailbox register ben --standing --same-as desk/ben');
  expect((await offerOn('home', '本')).offer).toBe('mailbox register bhx --standing');
});
