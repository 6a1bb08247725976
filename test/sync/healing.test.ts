import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import type { World } from '../support/world.ts';
import { hostedLaptop } from './hosted.ts';
import { attempt, inMailRepository, placesHolding, refuseText, remoteHolds } from './tools.ts';

const GONE = 'zebrafinch';

const MISHAPS = {
  deleted: (world: World) => world.inRemote('update-ref -d refs/heads/mail'),
  rewound: (world: World) => world.inRemote('update-ref refs/heads/mail mail~1'),
  rewritten: (world: World) =>
    world.inRemote(`update-ref refs/heads/mail ${world.inRemote('commit-tree -m Squashed mail~1^{tree}')}`),
};

/** Both clones have a message, the remote loses it, and the laptop then sends another. */
async function afterA(mishap: keyof typeof MISHAPS) {
  const team = await hostedLaptop();
  const { world, laptop, desk } = team;
  const { id } = await laptop.send('alice', 'bob', GONE);
  await desk.json('sync');
  MISHAPS[mishap](world);
  world.inRemote('gc --prune=now');
  const sent = await attempt(laptop, 'send --as alice --to bob --body New');
  expect(sent).toMatchObject({ code: 0, sync: 'pushed', stderr: expect.stringContaining('sync --heal') });
  return { ...team, id };
}

const mishaps = Object.keys(MISHAPS) as (keyof typeof MISHAPS)[];

test.each(mishaps)('%s: nothing is lost or goes back by itself, and any clone can heal it', async (mishap) => {
  const { world, laptop, desk, id } = await afterA(mishap);
  expect(await desk.subjects('inbox --as bob')).toEqual([GONE, 'New']);
  await desk.json(`ack ${id} --as bob`);
  expect((await desk.json('sync')).lost).toBeGreaterThan(0);
  expect(remoteHolds(world, GONE)).toBe(false);

  expect(await desk.json('sync --heal')).toMatchObject({ sync: 'pushed', lost: 0 });
  expect(await laptop.json('sync --heal')).toMatchObject({ lost: 0, healed: 0 });
  const fresh = world.clone('fresh', { machine: 'desk' });
  await fresh.json('init');
  expect(await fresh.json('inbox --as bob')).toMatchObject({ total: 2, unread: 1 });
  expect(await fresh.json('doctor')).toMatchObject({ ok: true });
});

test.each(mishaps)('%s: accepting it erases the text, and keeps unpushed mail', async (mishap) => {
  const { world, laptop, desk, id } = await afterA(mishap);
  await world.offline(async () => {
    await desk.json(`ack ${id} --as bob`);
    await desk.send('bob', 'alice', 'Unpushed');
    expect(await attempt(desk, 'sync --accept-remote')).toMatchObject({ code: 3 });
  });
  for (const clone of [desk, laptop]) {
    expect(await clone.json('sync --accept-remote')).toMatchObject({ sync: 'pushed', lost: 0 });
    expect(placesHolding(clone, GONE)).toEqual([]);
    inMailRepository(clone, 'fsck --strict');
  }
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Unpushed']);
  expect(await desk.subjects('inbox --as bob')).toEqual(['New']);
  expect(remoteHolds(world, GONE)).toBe(false);
});

test('a reply to a lost message does not take its subject back', async () => {
  const { world, desk, id } = await afterA('rewound');
  await desk.json('sync');
  expect(await desk.json(`reply ${id} --as bob --body Noted`)).toMatchObject({ sync: 'pushed' });
  expect(remoteHolds(world, GONE)).toBe(false);
});

test.each(['deleted', 'rewound'] as const)('%s: a heal that is refused blocks nothing', async (mishap) => {
  const { world, laptop, desk } = await afterA(mishap);
  refuseText(world, GONE);
  const healing = await attempt(desk, 'sync --heal');
  expect(healing).toMatchObject({ code: 3, healed: 0, problem: { kind: 'content' } });
  expect(await desk.send('bob', 'alice', 'Still here')).toMatchObject({ sync: 'pushed' });
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Still here']);
  expect(await desk.subjects('inbox --as bob')).toEqual([GONE, 'New']);
  await desk.json('sync --accept-remote');
  expect(placesHolding(desk, GONE)).toEqual([]);
});

test('a branch that the admin puts back ends the loss', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', GONE);
  const tip = world.inRemote('rev-parse mail');
  MISHAPS.deleted(world);
  expect((await laptop.json('sync')).lost).toBeGreaterThan(0);
  world.inRemote(`update-ref refs/heads/mail ${tip}`);
  expect(await laptop.json('sync')).toMatchObject({ lost: 0, pushed: 0 });
  expect(laptop.tip()).toBe(tip);
});

test('typed mail is healed though its file name has been used again', async () => {
  const { world, desk } = await twoMachines();
  const person = world.mailCheckout();
  const type = (subject: string) => {
    person.commit({ 'messages/note.md': `---\nto: bob\nsubject: ${subject}\n---\nText\n` });
    person.git('push --force origin mail');
  };
  type('First');
  await desk.json('sync');
  person.git('reset --hard HEAD~1');
  type('Second');
  expect(await desk.json('sync')).toMatchObject({ lost: 1 });
  expect(await desk.json('sync --heal')).toMatchObject({ lost: 0, healed: 1 });
  const fresh = world.clone('fresh', { machine: 'desk' });
  await fresh.json('init');
  for (const clone of [desk, fresh])
    expect((await clone.subjects('inbox --as bob')).sort()).toEqual(['First', 'Second']);
});

test('commits and merges by hand on the branch break nothing, and the next push keeps them', async () => {
  const { world, laptop, desk } = await twoMachines();
  const person = world.mailCheckout();
  person.commit({ 'messages/hello.md': '---\nto: bob\nsubject: Typed\n---\nText\n', 'NOTES.txt': 'Mine' });
  await laptop.send('alice', 'bob', 'Before');
  await world.offline(() => laptop.send('alice', 'bob', 'Offline'));
  person.git('pull --no-rebase --no-edit origin mail');
  person.git('merge --allow-unrelated-histories -X ours --no-edit origin/main');
  person.git('rm -rq roster mailbox.json');
  person.commit({}, 'Tidy up');
  person.git('push origin mail');
  expect(await laptop.json('sync')).toMatchObject({ sync: 'pushed', lost: 0 });
  expect(world.inRemote('rev-parse mail~1')).toBe(person.git('rev-parse HEAD'));
  const fresh = world.clone('fresh', { machine: 'desk' });
  await fresh.json('init');
  for (const clone of [desk, fresh])
    expect((await clone.subjects('inbox --as bob')).sort()).toEqual(['Before', 'Offline', 'Typed']);
});

test('code that is pushed over the branch is left alone, and the mail is kept', async () => {
  const { world, laptop } = await twoMachines();
  laptop.commit({ 'code.js': '' });
  laptop.git('push --force origin main:mail');
  const sent = await attempt(laptop, 'send --as alice --to bob --body Kept');
  expect(sent).toMatchObject({ code: 3, sync: 'refused', problem: { kind: 'not_a_mailbox' } });
  expect(world.inRemote('rev-parse mail')).toBe(laptop.git('rev-parse main'));
  MISHAPS.deleted(world);
  expect(await laptop.json('sync --heal')).toMatchObject({ sync: 'pushed', lost: 0 });
  expect(remoteHolds(world, 'Kept')).toBe(true);
});
