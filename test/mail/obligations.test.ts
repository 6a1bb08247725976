import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oneMachine, twoMachines } from '../support/team.ts';

test('only done or refused closes an obligation', async () => {
  const { laptop, desk } = await twoMachines();
  await desk.json('register carol');
  const { id, thread } = await laptop.send('alice', 'bob,carol', 'Review', '--reply required');
  await laptop.send('alice', 'bob', 'For your information');
  const owedBy = async () => {
    await desk.json('sync');
    return (await laptop.json('tray --sent --as alice')).messages
      .flatMap((message: { owedBy: string[] }) => message.owedBy)
      .sort();
  };
  await desk.json(`ack ${id} --as bob`);
  await desk.send('bob', 'alice', 'Not an answer', `--reply-to ${id}`);
  const partial = await desk.json(`reply ${id} --as bob --resolution partial --body Half`);
  expect(partial).toMatchObject({ thread, subject: 'Re: Review', to: ['laptop/alice'] });
  expect(await desk.subjects('tray --as bob')).toEqual(['Review']);
  expect(await owedBy()).toEqual(['desk/bob', 'desk/carol']);

  await desk.json(`reply ${id} --as bob --body Done`);
  expect(await desk.json('status --as bob')).toMatchObject({ owed: 0, unread: 1 });
  expect(await owedBy()).toEqual(['desk/carol']);
  const refusal = await desk.json(`reply ${id} --as carol --resolution refused --body No`);
  expect(await owedBy()).toEqual([]);
  expect((await laptop.json(`reply ${refusal.id} --as alice --body Why`)).subject).toBe('Re: Review');

  await desk.json(`retract ${refusal.id} --as carol`);
  expect(await owedBy()).toEqual(['desk/carol']);
});

test('retiring refuses what is owed, and mail that crosses it counts as refused too', async () => {
  const { laptop, desk } = await twoMachines();
  const early = await laptop.send('alice', 'bob', 'Early', '--reply required');
  expect((await desk.json('retire bob')).refused).toEqual([early.id]);
  const late = await laptop.send('alice', 'bob', 'Late', '--reply required');
  expect((await laptop.json(`show ${early.id}`)).recipients).toMatchObject([
    { resolution: 'refused', reason: expect.stringContaining('retired') },
  ]);
  expect(await laptop.json(`await ${late.id} --as alice`)).toMatchObject({
    answers: [],
    recipients: [{ resolution: 'refused', reason: 'the seat retired' }],
  });
  expect(await laptop.subjects('tray --sent --as alice')).toEqual([]);
  expect((await desk.refusal('inbox --as bob')).code).toBe('no_seat');
  expect((await desk.refusal('retire admin')).code).toBe('not_allowed');
  expect((await desk.refusal('retire laptop/alice')).code).toBe('no_seat');
  expect(await desk.json('register bob')).toMatchObject({ unread: 1, owed: 1 });
});

test('each track has its own read state, and an ack with no track covers them all', async () => {
  const { laptop } = await oneMachine();
  const shared = await laptop.send('alice', 'bob', 'For the seat');
  expect((await laptop.refusal('send --as alice --to track:api --body x')).code).toBe('unknown_address');
  expect((await laptop.refusal(`ack ${shared.id} --as bob --track api`)).code).toBe('not_found');
  await laptop.json('inbox --as bob --track API');
  await laptop.json('register bob --track web');
  await laptop.send('alice', 'track:api', 'For api');
  const unread = () =>
    Promise.all(['', '--track api', '--track web'].map((track) => laptop.subjects(`list --as bob ${track}`)));
  expect(await unread()).toEqual([['For the seat'], ['For api', 'For the seat'], ['For the seat']]);
  expect((await laptop.run('list --as bob')).stderr).toContain('add --track api.');
  await laptop.json(`ack ${shared.id} --as bob --track api`);
  expect(await unread()).toEqual([['For the seat'], ['For api'], ['For the seat']]);
  await laptop.json(`ack ${shared.id} --as bob`);
  expect(await unread()).toEqual([[], ['For api'], []]);
});

test('replies come back to the track that sent, until it is released', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'Question', '--track api');
  const answer = await laptop.json(`reply ${id} --as bob --body Which --reply required`);
  expect(await laptop.subjects('inbox --as alice')).toEqual([]);
  expect(await laptop.subjects('tray --as alice --track api')).toEqual(['Re: Question']);

  expect((await laptop.json('track release api --as alice')).refused).toEqual([answer.id]);
  expect((await laptop.json('whoami --as alice')).tracks).toEqual([]);
  await laptop.json(`reply ${id} --as bob --body Anyway`);
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Re: Question']);
});

test('the roster shows roles and activity, and an ephemeral seat retires when its worktree goes', async () => {
  const { world, laptop } = await oneMachine();
  laptop.git('worktree add -b spike ../spike');
  const cwd = join(world.root, 'spike');
  await laptop.json('register temp --ephemeral --role Scout', { cwd });
  await laptop.json('send --as temp --to bob --body x', { cwd });
  laptop.git('worktree move ../spike ../moved');
  const temp = async () =>
    (await laptop.json('seats')).seats.find(({ seat }: { seat: string }) => seat === 'laptop/temp');
  expect(await temp()).toMatchObject({
    role: 'scout',
    ephemeral: true,
    codeBranch: 'spike',
    lastActive: expect.any(String),
  });
  rmSync(join(world.root, 'moved'), { recursive: true });
  expect(await temp()).toBeUndefined();
});
