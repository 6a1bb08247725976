import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CREDENTIALS, serveHttp } from '../support/remotes.ts';
import { twoMachines, useWorld } from '../support/team.ts';
import type { Env, World } from '../support/world.ts';
import { attempt, newRemote } from './tools.ts';

type Server = Awaited<ReturnType<typeof serveHttp>>;

/** As a CI service makes one: a single commit, a detached head, and the token in a file that the config includes. */
function checkout(world: World, server: Server, name: string, env: Env) {
  const job = world.folder(name);
  Object.assign(job.env, { CI: 'true', ...env });
  const tokenFile = `${job.env.HOME}/token.config`;
  job.git('init');
  job.git(['remote', 'add', 'origin', server.urlOf('remote.git', '')]);
  const header = `Authorization: Basic ${btoa(CREDENTIALS)}`;
  job.git(['config', '--file', tokenFile, `http.${server.urlOf('', '')}.extraheader`, header]);
  job.git(['config', `includeIf.gitdir:${job.dir}/.git.path`, tokenFile]);
  job.git('fetch --depth 1 origin main');
  job.git('checkout --detach FETCH_HEAD');
  return job;
}

test('each CI job sends with one command, as the same service', async () => {
  const { world, laptop, desk } = await twoMachines();
  const server = await serveHttp(world);
  const env = { MAILBOX_KEY: (await laptop.run('key new --machine builder')).stdout };
  const jobs = ['one', 'two'].map((name) => checkout(world, server, name, env));
  for (const sent of await Promise.all(jobs.map((job) => job.json('send --to bob --body Failed'))))
    expect(sent.sync).toBe('pushed');
  const { messages } = await desk.json('inbox --as bob');
  expect(messages.map(({ from }) => from)).toEqual(['builder/ci', 'builder/ci']);

  const job = checkout(world, server, 'three', env);
  const commits = Number(world.inRemote('rev-list --count mail'));
  await job.json('send --to desk/admin --body Passed');
  expect(Number(world.inRemote('rev-list --count mail'))).toBe(commits + 1);
  expect([job.git('status --porcelain'), job.git('rev-list --count --all')]).toEqual(['', '1']);
  expect((await job.refusal('send --to admin --body Passed')).message).toContain('<machine>/admin');
  server.set({ mood: 'down' });
  expect(await attempt(job, 'send --to bob --body Lost')).toMatchObject({ code: 3, sync: 'queued' });
});

test('MAILBOX_REMOTE names a separate remote, may change its token, and moves nothing by itself', async () => {
  const world = useWorld();
  const server = await serveHttp(world);
  const laptop = world.clone('laptop');
  await laptop.json(`init --machine laptop --remote ${newRemote(world, 'private.git')}`);
  const job = world.clone('job', { env: { CI: 'true', MAILBOX_KEY: (await laptop.json('key new')).key } });
  job.git(['config', 'http.extraHeader', `Authorization: Basic ${btoa('job:for-the-code-alone')}`]);
  const send = (MAILBOX_REMOTE: string) =>
    attempt(job, 'send --to laptop/admin --body Built', { env: { MAILBOX_REMOTE } });
  expect(await send(server.urlOf('private.git', 'dana:expired'))).toMatchObject({ code: 1 });
  expect(await send(server.urlOf('private.git'))).toMatchObject({ code: 0, sync: 'pushed' });
  expect(await send(server.urlOf('remote.git'))).toMatchObject({ code: 1 });
  expect(await laptop.subjects('inbox --as admin')).toEqual(['Built']);
  expect(world.inRemote('branch --list mail')).toBe('');
});

test('a CI job starts no mailbox on a public remote', async () => {
  const world = useWorld();
  const server = await serveHttp(world, { isPublic: true });
  const job = checkout(world, server, 'job', { MAILBOX_KEY: (await world.folder('a').json('key new')).key });
  expect(await attempt(job, 'send --to ci --body Built')).toMatchObject({ code: 3, problem: { kind: 'public' } });
  expect(world.inRemote('branch --list mail')).toBe('');
});

test('a new laptop with the exported key has the seats and their read state', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await desk.send('bob', 'alice', 'Read');
  await desk.send('bob', 'alice', 'Unread');
  await laptop.json(`ack ${id} --as alice --require-sync`);
  const next = world.clone('next');
  const { path } = await next.json('key import', { input: (await laptop.run('key export')).stdout });
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await next.json('init')).toMatchObject({ machine: 'laptop' });
  expect(await next.subjects('list --as alice')).toEqual(['Unread']);
});

test('an import replaces a key only when told to, and keeps the old one', async () => {
  const laptop = await useWorld().machine('laptop');
  const old = await laptop.json('key export');
  const input = (await laptop.json('key new')).key;
  expect((await laptop.refusal('key import', { input })).message).toContain('--replace');
  expect(await laptop.refusal('key import --replace', { input: input.slice(0, 30) })).toMatchObject({
    code: 'bad_key',
  });
  expect(await laptop.json('key export')).toEqual(old);
  const { backup } = await laptop.json('key import --replace', { input });
  await laptop.json(`key import --replace ${backup}`);
  expect(await laptop.json('key export')).toEqual(old);
});

test('an agent that may push only its own branch of the code mails through a separate remote', async () => {
  const world = useWorld();
  const laptop = world.clone('laptop');
  const MAILBOX_REMOTE = newRemote(world, 'private.git');
  await laptop.json('init --machine laptop', { env: { MAILBOX_REMOTE } });
  const MAILBOX_KEY = (await laptop.json('key new --machine cloud')).key;
  const agent = world.clone('agent', { env: { MAILBOX_KEY, MAILBOX_REMOTE } });
  await agent.json('register helper');
  await laptop.send('admin', 'helper', 'Go');
  expect(await agent.subjects('inbox --as helper')).toEqual(['Go']);
  expect(world.inRemote('branch --list mail')).toBe('');
});
