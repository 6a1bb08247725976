import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { generateKey } from '../../src/mail/signatures.ts';
import { changeByHand, keyOf, pathOf, recordFile, seatId } from '../support/by-hand.ts';
import { twoMachines, useWorld } from '../support/team.ts';

const eve = generateKey();
const claimDesk = {
  ...recordFile(eve, { kind: 'machine', from: 'desk/admin', counter: 99 }, 'roster'),
  ...recordFile(eve, { kind: 'seat', from: 'desk/bob', counter: 99, type: 'agent' }, 'roster'),
};

test('nobody can speak, ack, answer, retract or retire for another machine', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Pay 10', '--reply required');
  const toAlice = { to: ['laptop/alice'], recipients: [seatId(keyOf(laptop), 'alice')] };
  changeByHand(world, {
    ...recordFile(eve, {
      kind: 'message',
      from: 'desk/bob',
      ...toAlice,
      subject: 'Forged',
      replyTo: id,
      resolution: 'done',
      body: 'x',
    }),
    ...recordFile(eve, { kind: 'receipt', from: 'desk/bob', acked: [id], deleted: [id] }, 'receipts'),
    ...recordFile(eve, { kind: 'retraction', from: 'laptop/alice', message: id }, 'receipts'),
    ...recordFile(eve, { kind: 'seat', from: 'desk/bob', counter: 9, type: 'agent', retired: true }, 'roster'),
    'messages/changed.md': world.inRemote(['show', `mail:${pathOf(world, id)}`]).replaceAll('Pay 10', 'Pay 99'),
  });
  expect(await desk.json('tray --as bob')).toMatchObject({ unread: 1, messages: [{ subject: 'Pay 10' }] });
  expect((await laptop.json(`show ${id}`)).recipients).toMatchObject([{ acked: null, answered: null }]);
  expect((await laptop.json('inbox --as alice')).messages).toMatchObject([
    { from: `desk~${eve.publicKey.slice(0, 12)}/bob` },
  ]);
  expect((await laptop.send('alice', 'desk/bob', 'Still there')).to).toEqual(['desk/bob']);
  expect((await desk.json('sync')).setAside).toMatchObject([
    { path: 'messages/changed.md', cause: expect.stringContaining('signature') },
  ]);
});

test('a record that is copied, edited, moved or removed counts once, as it was', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Deploy');
  await desk.json(`claim ${id} --as bob --require-sync`);
  const path = pathOf(world, id);
  changeByHand(world, (checkout) => checkout.write('messages/again.md', readFileSync(join(checkout.dir, path))));
  changeByHand(world, { [path]: '---\nto: bob\n---\nDestroy\n' });
  changeByHand(world, (checkout) => checkout.git(`mv ${path} messages/moved.md`));
  changeByHand(world, (checkout) => checkout.git('rm -r receipts roster'));

  const fresh = world.clone('fresh', { machine: 'desk' });
  await fresh.json('init');
  for (const clone of [desk, fresh]) {
    expect(await clone.json('inbox --as bob')).toMatchObject({
      total: 1,
      unread: 0,
      messages: [{ subject: 'Deploy' }],
    });
    const { stdout } = await clone.run('doctor');
    expect(stdout).toContain('messages/again.md is set aside: it is a duplicate');
    expect(stdout).toMatch(/receipts\/\S+: it was removed/);
  }
});

test("claiming a machine's name from the root, with an early date, wins none of its mail", async () => {
  const { world, laptop, desk } = await twoMachines();
  const question = await desk.send('bob', 'alice', 'Question');
  changeByHand(world, (checkout) => {
    checkout.git(['checkout', '-b', 'early', checkout.git('rev-list --max-parents=0 HEAD')]);
    checkout.commit(claimDesk);
    checkout.git('merge --no-edit mail');
  });
  changeByHand(
    world,
    recordFile(eve, { kind: 'gone', from: 'desk/admin', machine: seatId(keyOf(desk), '').slice(0, -1) }, 'roster'),
  );
  const real = `desk~${keyOf(desk).publicKey.slice(0, 12)}`;
  const fresh = await world.machine('fresh');
  await laptop.json('sync');
  for (const [clone, address] of [
    [laptop, 'desk/bob'],
    [laptop, 'bob'],
    [fresh, 'desk/bob'],
  ] as const) {
    const refusal = await clone.refusal(`send --as admin --to ${address} --body x`);
    expect(refusal).toMatchObject({ code: 'ambiguous', message: expect.stringContaining(real) });
    expect(refusal.candidates).toHaveLength(2);
  }
  await desk.json('init');
  await laptop.json(`reply ${question.id} --as alice --body Answer`);
  await laptop.send('alice', `${real}/bob`, 'By key');
  expect(await desk.subjects('inbox --as bob')).toEqual(['Re: Question', 'By key']);
});

test('two machines that choose one name offline are told, and lose nothing', async () => {
  const world = useWorld();
  const [one, two] = [world.clone('one'), world.clone('two')];
  await world.offline(async () => {
    for (const clone of [one, two]) {
      await clone.json('init --machine laptop');
      await clone.send('admin', 'admin', `Note on ${clone.dir.slice(-3)}`);
    }
  });
  for (const clone of [one, two, one]) await clone.json('sync');
  expect((await one.run('doctor')).stdout).toContain('Another key claims the name laptop');
  expect((await world.clone('three').refusal('init --machine laptop')).code).toBe('seat_taken');

  await two.json('init --machine studio');
  await two.send('admin', 'laptop/admin', 'Settled');
  expect(await one.subjects('inbox --as admin')).toEqual(['Note on one', 'Settled']);
  expect(await two.subjects('inbox --as admin')).toEqual(['Note on two']);
});

test('a revoked key keeps what it listed, and signs nothing more whatever the date', async () => {
  const { world, laptop, desk } = await twoMachines();
  const stolen = keyOf(laptop);
  const forge = (subject: string) =>
    recordFile(stolen, {
      kind: 'message',
      from: 'laptop/alice',
      to: ['desk/bob'],
      recipients: [seatId(keyOf(desk), 'bob')],
      subject,
      body: 'x',
    });
  await laptop.send('alice', 'bob', 'Honest');
  changeByHand(world, forge('Before'));
  const [before] = (await desk.json('inbox --as bob')).messages;

  expect(await laptop.json(`key revoke --except ${before.id}`)).toMatchObject({ result: 'revoked', sync: 'pushed' });
  expect(await desk.subjects('inbox --as bob')).toEqual(['Honest']);
  changeByHand(world, forge('Backdated'));
  expect((await desk.json('inbox --as bob')).messages).toMatchObject([{ subject: 'Honest', verified: true }]);
  expect((await desk.refusal('send --as bob --to alice --body x')).code).toBe('unknown_address');
  expect((await laptop.refusal('send --as alice --to bob --body x')).code).toBe('bad_key');

  // The thief revokes it too, to have old mail dropped. It stays, but nobody vouches for it.
  changeByHand(world, recordFile(stolen, { kind: 'revocation', from: 'laptop/admin', trusted: [] }, 'roster'));
  expect((await desk.json('inbox --as bob')).messages).toMatchObject([{ subject: 'Honest', verified: false }]);

  await laptop.json('key import --replace', { input: (await laptop.run('key new')).stdout });
  expect((await laptop.refusal('init --machine laptop')).code).toBe('seat_taken');
  await laptop.json('init --machine laptop2');
  await laptop.send('admin', 'bob', 'New key');
  expect(await desk.subjects('inbox --as bob')).toEqual(['Honest', 'New key']);
});

test('an owner marks a lost machine as gone, in sight of all, and the machine can undo it', async () => {
  const { world, laptop, desk } = await twoMachines();
  expect((await laptop.refusal('key revoke desk --as alice')).code).toBe('not_allowed');
  expect(await laptop.json('key revoke desk')).toMatchObject({ result: 'gone' });
  expect((await laptop.refusal('send --as alice --to bob --body x')).code).toBe('unknown_address');
  expect((await desk.json('seats')).seats).toContainEqual(
    expect.objectContaining({ seat: 'desk/bob', status: 'gone', goneBy: 'laptop/admin' }),
  );
  expect((await world.clone('new').refusal('init --machine desk')).code).toBe('seat_taken');
  expect((await desk.run('inbox --as bob')).stderr).toContain('marked as gone');
  await desk.json('init');
  expect((await laptop.send('alice', 'bob', 'x')).to).toEqual(['desk/bob']);
});

test('a key is readable by its owner only', async () => {
  const laptop = await useWorld().machine('laptop');
  const path = join(laptop.env.HOME as string, '.config/git-mailbox/key');
  expect([path, dirname(path)].map((entry) => statSync(entry).mode & 0o777)).toEqual([0o600, 0o700]);
});
