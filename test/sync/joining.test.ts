// How a clone that joins a large mailbox gets the rest of it. partial-history.test.ts has what it does meanwhile.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeHistory } from '../bench/history.ts';
import { dumpIndex } from '../properties/dump-index.ts';
import { bury } from '../support/bury.ts';
import { changeByHand } from '../support/by-hand.ts';
import { serveHttp } from '../support/remotes.ts';
import { twoMachines } from '../support/team.ts';
import { type Clone, until, World } from '../support/world.ts';
import { killEverywhere } from './kill-everywhere.ts';
import { attempt, COURIER_ON, inMailRepository, isPartial, newRemote, placesHolding } from './tools.ts';

const OLD = 'zebrafinch';

/** Bob's only message is behind the latest commits. */
async function withOldMail(commits?: number) {
  const team = await twoMachines();
  const old = await team.laptop.send('alice', 'bob', OLD);
  bury(team.world, commits);
  return { ...team, old };
}

async function newcomer(world: World, options = {}) {
  const clone = world.clone('new', { machine: 'desk', flags: '--single-branch --no-local', ...options });
  await clone.json('init');
  return clone;
}

async function expectWhole(clone: Clone, subjects = [OLD]) {
  expect(await isPartial(clone)).toBe(false);
  expect(await clone.subjects('inbox --as bob')).toEqual(subjects);
  expect(inMailRepository(clone, 'rev-parse --is-shallow-repository')).toBe('false');
  inMailRepository(clone, 'fsck --strict');
}

test('a small mailbox is whole at once, up to the last commit that fits', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', OLD);
  bury(world, 1000 - Number(world.inRemote('rev-list --count mail')));
  await expectWhole(await newcomer(world));
});

test('sync brings the rest in steps, and the index is then what a clone that had it all along has', async () => {
  const world = new World();
  onTestFinished(() => world.close());
  const witness = await world.machine('witness');
  const seed = newRemote(world, 'generated.git');
  await writeHistory(seed, { messages: 1600, seats: 10, withTeamwork: true });
  witness.git(['--git-dir', seed, 'push', '--force', world.remote, 'mail']);
  await witness.json('sync --accept-remote');
  changeByHand(world, {
    'messages/typed.md': '---\nto: agent0\nsubject: Typed\n---\nText\n',
    'messages/bad.md': 'Bad',
  });
  changeByHand(world, (checkout) => checkout.git('rm -r receipts'));
  bury(world);

  const late = world.clone('late');
  await late.json('init');
  expect(await isPartial(late)).toBe(true);
  expect((await late.json('seats')).seats.length).toBeGreaterThan(10);
  expect(late.git('for-each-ref refs/remotes/mail')).toBe('');
  expect(await late.json('sync')).toMatchObject({ sync: 'pushed', received: 0 });
  await witness.json('sync');
  expect(dumpIndex(late)).toEqual(dumpIndex(witness));
  expect(
    readdirSync(join(late.store, 'mail.git/objects/pack')).filter((name) => /^history.*pack$/.test(name)),
  ).toHaveLength(2);
  expect(existsSync(join(late.store, 'history.git'))).toBe(false);
  expect(late.git('rev-list --count mail')).toBe(world.inRemote('rev-list --count mail'));
  expect(late.git('rev-parse --is-shallow-repository')).toBe('false');
  inMailRepository(late, 'fsck --strict');
});

test('the courier brings the rest unasked, and then stops', async () => {
  const { world } = await withOldMail();
  const clone = await newcomer(world, { env: COURIER_ON });
  await until(async () => !(await isPartial(clone)), 60_000);
  await expectWhole(clone);
  await until(async () => (await clone.json('status')).courier.state === 'idle');
});

test('a courier that is already at a low priority fetches the rest without an error', async () => {
  const { world } = await withOldMail();
  const clone = await newcomer(world);
  const env = { ...clone.env, ...COURIER_ON };
  // Root may raise a priority, so it gives up that capability.
  const asUser = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-sys_nice'] : [];
  execFileSync('nice', ['-n', '15', ...asUser, process.execPath, clone.command, 'status'], {
    cwd: clone.dir,
    env,
    stdio: 'ignore',
  });
  await until(async () => !(await isPartial(clone)), 60_000);
  expect(readFileSync(join(clone.store, 'courier.log'), 'utf8')).not.toContain('failed');
});

test('a CI job that only sends fetches nothing more, a repeated key is one message, and a job that reads waits', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { key } = await laptop.json('key new');
  const job = (name: string) => world.clone(name, { env: { ...COURIER_ON, CI: 'true', MAILBOX_KEY: key } });
  const line = 'send --to desk/bob --body Built --key build-7';
  const { id } = await job('first').json(line);
  await desk.json(`ack ${id} --as bob --require-sync`);
  bury(world);

  const second = job('second');
  expect(await second.json(line)).toMatchObject({ id, sync: 'pushed' });
  expect(await second.json('status')).toMatchObject({ partialHistory: true, courier: { state: 'idle' } });
  expect(existsSync(join(second.store, 'history.git'))).toBe(false);
  expect(await desk.json('inbox --as bob')).toMatchObject({ total: 1, unread: 0 });

  const listing = await second.json('history --all');
  expect(listing).toMatchObject({ total: 1 });
  expect(listing).not.toHaveProperty('partialHistory');
});

test('a kill at any step of joining loses nothing', async () => {
  const { world } = await withOldMail();
  const clone = world.clone('new', { machine: 'desk' });
  await killEverywhere(clone, 'init', async () => {
    await clone.json('init');
    expect(await isPartial(clone)).toBe(true);
    expect(await clone.json('send --as bob --to alice --body Hello')).toMatchObject({ sync: 'pushed' });
  });
}, 300_000);

test('a kill at any step of catching up never leaves part of the history passing for all of it', async () => {
  const { world } = await withOldMail(2500);
  const clone = await newcomer(world);
  await killEverywhere(clone, 'sync', async () => {
    const { partialHistory, total } = await clone.json('inbox --as bob');
    expect(total).toBe(partialHistory ? 0 : 1);
    await clone.json('sync');
    await expectWhole(clone);
  });
}, 600_000);

test('an outage costs only the step that was under way', async () => {
  const { world } = await withOldMail(6500);
  const server = await serveHttp(world);
  const clone = await newcomer(world, { url: server.url });
  server.set({ delayMs: 150 });
  const syncing = attempt(clone, 'sync');
  const fetched = join(clone.store, 'history.git/objects/pack');
  await until(() => existsSync(fetched) && readdirSync(fetched).length > 0, 60_000);
  server.set({ mood: 'down' });
  expect(await syncing).toMatchObject({ code: 3, partialHistory: true, problem: { kind: 'offline' } });
  server.set({ mood: 'fine' });
  expect((await attempt(clone, 'doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'history', ok: false }),
  );
  const steps = readdirSync(fetched).filter((name) => name.endsWith('.pack')).length;

  server.set({ delayMs: 0 });
  const before = server.counts().fetches;
  await clone.json('sync');
  // Two ask for new mail, and the history takes three steps in all.
  expect(server.counts().fetches - before).toBe(2 + 3 - steps);
  await expectWhole(clone);
});

test('a SHA-256 mailbox is joined from its tip too', async () => {
  const world = new World();
  onTestFinished(() => world.close());
  const remote = newRemote(world, 'mail.git', '--object-format=sha256');
  const code = world.folder('code');
  code.git('init -b main --object-format=sha256');
  code.commit({ 'README.md': 'The code.\n' });
  code.git(['push', remote, 'main']);
  const desk = world.clone('desk', { url: remote });
  await desk.json('init');
  await desk.json('register bob');
  await desk.send('admin', 'bob', OLD, '--require-sync');
  bury(world, undefined, remote);
  const clone = await newcomer(world, { url: remote });
  expect(await isPartial(clone)).toBe(true);
  await clone.json('sync');
  await expectWhole(clone);
});

test('a server that refuses shallow fetches gives the whole branch instead, at the join or afterwards', async () => {
  const { world } = await withOldMail();
  const server = await serveHttp(world);
  const early = world.clone('early', { machine: 'desk', url: server.url });
  await early.json('init');
  server.set({ mood: 'refuses shallow fetches' });
  await expectWhole(await newcomer(world, { url: server.url }));
  expect(await isPartial(early)).toBe(true);
  await early.json('sync');
  await expectWhole(early);
});

test("git's older protocol, which gives no commit by its id, brings the rest in one step", async () => {
  const { world } = await withOldMail(2500);
  const clone = world.clone('new', { machine: 'desk' });
  clone.git('config protocol.version 0');
  await clone.json('init');
  expect(await isPartial(clone)).toBe(true);
  await clone.json('sync');
  await expectWhole(clone);
});

test('a branch with merges, and no mailbox.json at its tip, is joined whole', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', OLD);
  const side = world.mailCheckout('side');
  bury(world);
  side.commit({ 'messages/side.md': '---\nto: bob\nsubject: Merged\n---\nText\n' });
  side.git('pull --no-rebase --no-edit');
  side.git('push');
  bury(world, 998);
  const merged = await newcomer(world);
  expect(await isPartial(merged)).toBe(true);
  await merged.json('sync');
  expect((await merged.subjects('inbox --as bob')).sort()).toEqual(['Merged', OLD]);
  inMailRepository(merged, 'fsck --strict');

  changeByHand(world, (checkout) => checkout.git('rm mailbox.json'));
  bury(world);
  const unnamed = world.clone('unnamed', { machine: 'desk' });
  await unnamed.json('init');
  expect(await isPartial(unnamed)).toBe(false);
  expect((await unnamed.json('inbox --as bob')).total).toBe(2);
});

test('a clone that began offline joins from the tip, and its mail follows', async () => {
  const { world, laptop } = await withOldMail();
  const clone = world.clone('new');
  await world.offline(() => attempt(clone, 'init --machine new'));
  await clone.send('admin', 'admin', 'Early', '--require-sync');
  expect(await isPartial(clone)).toBe(true);
  expect(await laptop.subjects('history --all')).toEqual([OLD, 'Early']);
});

test('a clone that has never fetched revokes nothing, even with --offline', async () => {
  const { world } = await withOldMail(10);
  const clone = world.clone('again', { machine: 'laptop' });
  await world.offline(() => attempt(clone, 'init'));
  expect(await clone.run('key revoke --offline')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('never fetched'),
  });
});

test('a revocation counts whether it is old or new, and even once its file has left the tree', async () => {
  const { world, laptop, old } = await withOldMail(10);
  await laptop.send('alice', 'bob', 'Honest');
  await laptop.json(`key revoke --except ${old.id}`);
  bury(world);
  const first = await newcomer(world);
  expect((await first.refusal('send --as bob --to laptop/alice --body Hello')).code).toBe('unknown_address');
  await first.json('sync');
  await expectWhole(first, ['Honest']);

  const path = world.inRemote('grep -l revocation mail -- roster').replace('mail:', '');
  changeByHand(world, (checkout) => checkout.git(`rm ${path}`));
  const second = world.clone('second', { machine: 'desk' });
  await second.json('init');
  await second.json('sync');
  await expectWhole(second, ['Honest']);
});

test('after a purge of mail that it never fetched, a clone is whole, and has none of it', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', 'Kept');
  const clean = world.inRemote('rev-parse mail');
  await laptop.send('alice', 'bob', OLD);
  bury(world);
  const clone = await newcomer(world);
  world.inRemote(`update-ref refs/heads/mail ${clean}`);
  expect(await clone.json('sync --accept-remote')).toMatchObject({ lost: 0 });
  await expectWhole(clone, ['Kept']);
  expect(placesHolding(clone, OLD)).toEqual([]);
});

test('a rewind within the latest commits is healed in full', async () => {
  const { world, laptop } = await withOldMail();
  await laptop.send('alice', 'bob', 'Recent');
  const clone = await newcomer(world);
  world.inRemote('update-ref refs/heads/mail mail~1');
  expect(await clone.json('sync --heal')).toMatchObject({ healed: 1, lost: 0 });
  await expectWhole(clone, [OLD, 'Recent']);
});

test('when the branch is deleted, a partial clone heals what it has, says that there is more, and another heals that', async () => {
  const { world, laptop } = await withOldMail();
  await laptop.send('alice', 'bob', 'Recent');
  const clone = await newcomer(world);
  world.inRemote('update-ref -d refs/heads/mail');
  expect(await attempt(clone, 'sync --heal')).toMatchObject({
    sync: 'pushed',
    stderr: expect.stringContaining('other clones may hold more'),
  });
  await expectWhole(clone, ['Recent']);
  await laptop.json('sync --heal');
  await expectWhole(clone, [OLD, 'Recent']);
  world.inRemote('fsck --strict');
});

test('a move takes the whole history along, or what there is if the old place has gone', async () => {
  const { world, laptop } = await withOldMail();
  await laptop.send('alice', 'bob', 'Recent');
  const [first, second] = [await newcomer(world), world.clone('second', { machine: 'desk' })];
  await second.json('init');
  await first.json(['init', '--remote', newRemote(world, 'first.git')]);
  await expectWhole(first, [OLD, 'Recent']);

  const moved = await world.offline(() => attempt(second, `init --remote ${newRemote(world, 'second.git')}`));
  expect(moved).toMatchObject({ sync: 'pushed', stderr: expect.stringContaining('only the latest mail') });
  await expectWhole(second, ['Recent']);
});

test('past 50 MB, doctor suggests a separate remote, and a clone that left the branch out is not given it', async () => {
  const { world, laptop } = await twoMachines();
  const sizeCheck = async () =>
    (await laptop.json('doctor')).checks.find(({ name }: { name: string }) => name === 'size');
  expect(await sizeCheck()).toBeUndefined();
  changeByHand(world, { 'attachments/large.bin': randomBytes(51 * 2 ** 20) });
  await laptop.json('sync');
  expect(await sizeCheck()).toMatchObject({ ok: true, detail: expect.stringContaining('init --remote') });
  const clone = await newcomer(world);
  await clone.json('sync');
  expect(clone.git('for-each-ref refs/remotes/mail')).toBe('');
});
