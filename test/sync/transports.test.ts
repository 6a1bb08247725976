import { expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { CREDENTIALS, serveHttp, serveSsh } from '../support/remotes.ts';
import { useWorld } from '../support/team.ts';
import type { Env, World } from '../support/world.ts';

async function converse(world: World, remote: { url: string; env?: Env }) {
  const [laptop, desk] = [world.clone('laptop', remote), world.clone('desk', remote)];
  await laptop.json('init --machine laptop');
  await desk.json('init --machine desk');
  const sent = await laptop.send('admin', 'desk/admin', 'Ready?');
  expect(sent.sync).toBe('pushed');
  expect(await desk.json(`reply ${sent.id} --as admin --body Yes`)).toMatchObject({ sync: 'pushed' });
  expect(await laptop.subjects('inbox --as admin')).toEqual(['Re: Ready?']);
  return laptop;
}

test('a bare repository on disk, by a relative path', async () => {
  const world = useWorld();
  const laptop = await converse(world, { url: world.remote });
  laptop.git('remote set-url origin ../remote.git');
  laptop.write('deep/file', '');
  const sent = await laptop.json('send --as admin --to desk/admin --body Again', { cwd: `${laptop.dir}/deep` });
  expect(sent.sync).toBe('pushed');
});

test('http with a password, where a send is one push and a read is one fetch', async () => {
  const world = useWorld();
  const server = await serveHttp(world);
  const laptop = await converse(world, server);
  const { fetches, pushes } = server.counts();
  await laptop.send('admin', 'desk/admin', 'Again');
  expect(server.counts()).toMatchObject({ fetches, pushes: pushes + 1 });
  await laptop.json('inbox --as admin');
  expect(server.counts()).toMatchObject({ fetches: fetches + 1, pushes: pushes + 1 });
});

test("the user's credential helper and insteadOf rules apply", async () => {
  const world = useWorld();
  const server = await serveHttp(world);
  const laptop = world.clone('laptop');
  const [username, password] = CREDENTIALS.split(':');
  const helper = `!f() { echo username=${username}; echo password=${password}; }; f`;
  laptop.git(['config', '--global', 'credential.helper', helper]);
  laptop.git(['config', `url.${server.urlOf('', '')}.insteadOf`, 'team:']);
  laptop.git('remote set-url origin team:remote.git');
  expect(await laptop.json('init')).toMatchObject({ sync: 'pushed' });
});

test.skipIf(!findProgram('sshd'))('ssh with a key from GIT_SSH_COMMAND, and with the wrong key', async () => {
  const world = useWorld();
  const server = await serveSsh(world);
  const laptop = await converse(world, server);
  const env = server.envWith('stranger');
  const refused = await laptop.run('send --json --as admin --to desk/admin --body Again', { env });
  expect(refused.code).toBe(3);
  expect(JSON.parse(refused.stdout)).toMatchObject({ sync: 'refused', problem: { kind: 'credentials' } });
  expect(await laptop.json('sync')).toMatchObject({ sync: 'pushed' });
});
