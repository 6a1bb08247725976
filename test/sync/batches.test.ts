import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { type Env, until } from '../support/world.ts';
import { COURIER_ON } from './tools.ts';

/** Each of the laptop's next pushes finds that the remote has just moved. */
async function losing(races: number, env: Env = COURIER_ON) {
  const team = await twoMachines();
  const { world, laptop } = team;
  const tries = join(world.root, 'tries');
  const git = `git --git-dir ${world.remote} -c user.name=Rival -c user.email=rival@example.com`;
  const rival = `${git} update-ref refs/heads/mail $(${git} commit-tree -p mail -m Rival mail^{tree})`;
  const script = `echo >> ${tries}; [ $(wc -l < ${tries}) -gt ${races} ] || ${rival}; exec git-receive-pack "$@"`;
  writeFileSync(`${tries}.sh`, script);
  laptop.git(['config', 'remote.origin.receivepack', `sh ${tries}.sh`]);
  Object.assign(laptop.env, env);
  return { ...team, tries: () => (existsSync(tries) ? readFileSync(tries, 'utf8').length : 0) };
}

test('a send that keeps losing is queued, and the courier pushes it with those that follow', async () => {
  const { world, laptop, desk, tries } = await losing(2);
  const first = await laptop.run('send --as alice --to bob --body 0 --json');
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('need not be repeated') });
  expect(JSON.parse(first.stdout)).toMatchObject({ sync: 'queued', problem: { kind: 'race' } });
  const bodies = ['1', '2', '3', '4', '5'];
  for (const body of bodies) expect(await laptop.send('alice', 'bob', body)).toMatchObject({ sync: 'queued' });
  expect(await laptop.json('status --offline')).toMatchObject({ problem: null });
  await until(async () => (await laptop.json('status --offline')).unpushed === 0, 60_000);
  expect((await desk.subjects('inbox --as bob')).sort()).toEqual(['0', ...bodies]);
  expect(world.inRemote('rev-list --count mail -- messages')).toBe('6');
  expect(tries() - 2).toBeLessThan(6);
});

test('one lost race is no reason to wait', async () => {
  const { laptop } = await losing(1);
  for (const body of ['One', 'Two']) expect(await laptop.send('alice', 'bob', body)).toMatchObject({ sync: 'pushed' });
});

test.each<[string, Env, string]>([
  ['--require-sync', COURIER_ON, '--require-sync'],
  ['CI', { ...COURIER_ON, CI: 'true' }, ''],
  ['a clone with no courier', {}, ''],
])('%s waits through its races, and so does the send after it', async (_, env, flags) => {
  const { laptop } = await losing(3, env);
  for (const body of ['One', 'Two'])
    expect(await laptop.send('alice', 'bob', body, flags)).toMatchObject({ sync: 'pushed' });
});

test('a checkout that has only a key waits, since its courier might not outlive it', async () => {
  const { laptop } = await losing(3);
  const MAILBOX_KEY = (await laptop.run('key export')).stdout.trim();
  const sent = await laptop.json('send --as alice --to bob --body One', { env: { MAILBOX_KEY } });
  expect(sent).toMatchObject({ sync: 'pushed' });
});

test('a hold waits for the remote, and takes the batch along', async () => {
  const { laptop, desk } = await losing(4);
  expect(await laptop.send('alice', 'bob', 'Queued')).toMatchObject({ sync: 'queued' });
  expect(await laptop.json('reserve src --as alice')).toMatchObject({ confirmed: true });
  expect(await desk.subjects('inbox --as bob')).toEqual(['Queued']);
});
