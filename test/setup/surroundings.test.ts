// Where the command finds itself: other people's clones, submodules, sparse checkouts, dotfiles and CI.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { oneMachine, useWorld } from '../support/team.ts';
import { COMMAND, PACKAGE_ROOT } from '../support/world.ts';

test("a dotfiles repository does not take in the machine's key, or one that was replaced", async () => {
  const { laptop } = await oneMachine();
  await laptop.json('key import --replace', { input: (await laptop.json('key new')).key });
  const cwd = join(laptop.env.HOME as string, '.config');
  for (const line of ['init', 'add -A']) laptop.git(line, { cwd });
  expect(laptop.git('ls-files', { cwd })).toBe('');
  expect(laptop.git('ls-files --others', { cwd })).toMatch(/\/key\n.*\.old/);
});

test("the documented CI step runs the project's own copy, and nothing else when that is missing", async () => {
  const { world, laptop } = await oneMachine();
  await laptop.json('register lead --role maintainer --require-sync');
  const workflow = /```yaml\n(.*?)```/s.exec(readFileSync(join(PACKAGE_ROOT, 'docs/ci.md'), 'utf8'))?.[1] ?? '';
  const step = parse(workflow).jobs.test.steps.at(-1).run;
  const job = world.clone('job', { env: { CI: 'true', MAILBOX_KEY: (await laptop.json('key new')).key } });
  for (const name of ['npx', 'npm']) job.write(`bin/${name}`, '#!/bin/sh\necho fetched\n', 0o755);
  const env = { ...job.env, PATH: `${job.dir}/bin:${job.env.PATH}`, GITHUB_SHA: 'abc', GITHUB_RUN_ID: '1' };
  const run = () => spawnSync('sh', ['-c', step], { cwd: job.dir, env, encoding: 'utf8' });
  expect(run()).toMatchObject({ status: 127, stdout: '' });

  mkdirSync(join(job.dir, 'node_modules/.bin'), { recursive: true });
  symlinkSync(COMMAND, join(job.dir, 'node_modules/.bin/mailbox'));
  expect(run().status).toBe(0);
  await laptop.json('sync');
  expect(await laptop.subjects('inbox --as lead')).toEqual(['Tests failed at abc']);
});

test("a repository that git will not open is refused in git's words, with no advice to start another", async () => {
  const { world, laptop } = await oneMachine();
  const messageOf = async (options: object) => {
    const { message } = await laptop.refusal('inbox --as bob', options);
    expect(message).not.toMatch(/(git|mailbox) init/);
    return message;
  };
  // Git's own switch for testing this. GIT_CEILING_DIRECTORIES has the command ask git, as another owner does.
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', GIT_CEILING_DIRECTORIES: world.root };
  expect(await messageOf({ env })).toMatch(/dubious ownership.*git config --global --add safe\.directory \S+laptop/);
  expect(await messageOf({ env: { MAILBOX_REPO: 'mistyped' } })).toContain('mistyped does not exist');

  laptop.git('worktree add ../feature');
  renameSync(join(laptop.dir, '.git/worktrees'), join(laptop.dir, '.git/moved'));
  // Git 2.39 names the missing folder, and 2.56 the file that points to it.
  expect(await messageOf({ cwd: join(world.root, 'feature') })).toMatch(/worktrees\/feature|feature\/\.git/);
  renameSync(join(laptop.dir, '.git/HEAD'), join(laptop.dir, '.git/HEAD.lost'));
  expect(await messageOf({})).toContain(join(laptop.dir, '.git'));
});

test('a mailbox that cannot be read is not taken for none', async () => {
  const { world, laptop } = await oneMachine();
  const { store } = laptop;
  laptop.git('config --global safe.directory *');
  chmodSync(world.root, 0o755);
  chmodSync(store, 0);
  world.onClose(() => chmodSync(store, 0o700));
  // Root reads every folder, so it becomes another user once the command has loaded.
  const asNobody = `const { dlopen } = process;
    process.dlopen = (...args) => { dlopen(...args); if (process.getuid() === 0) process.setuid(65534); };`;
  const env = { NODE_OPTIONS: `--require ${laptop.write('as-nobody.cjs', asNobody)}` };
  expect((await laptop.refusal('inbox --as bob', { env })).message).toContain(`you may not read ${store}`);
});

test("submodules at any depth have the project's mailbox, and a repository that only lies inside it does not", async () => {
  const { world, laptop } = await oneMachine();
  const add = (path: string, cwd = laptop.dir) =>
    laptop.git(['-c', 'protocol.file.allow=always', 'submodule', 'add', world.remote, path], { cwd });
  for (const path of ['own .git', 'stranger']) laptop.git(['clone', world.remote, path]);
  add('libs/inner');
  add('deeper', join(laptop.dir, 'libs/inner'));
  add('own .git');

  for (const path of ['libs/inner', 'libs/inner/deeper', 'own .git']) {
    const cwd = join(laptop.dir, path);
    const { id } = await laptop.send('alice', 'bob', `For ${path}`);
    const hook = await laptop.run('hook --event SessionStart --as bob', { input: JSON.stringify({ cwd }) });
    expect(hook.stdout).toContain(`For ${path}`);
    expect(await laptop.json(`claim ${id} --as bob`, { cwd })).toMatchObject({ claimed: true });
  }
  expect((await laptop.refusal('status', { cwd: join(laptop.dir, 'stranger') })).code).toBe('not_initialised');
});

function teamOnBranchPost() {
  const world = useWorld();
  const lead = world.clone('lead');
  const publish = (text: string) => {
    lead.commit({ '.mailbox': text, 'src/code.txt': 'code' });
    lead.git('push origin main');
  };
  publish('branch: post\n');
  world.inRemote('config uploadpack.allowFilter true');
  return { world, publish };
}

test.each(['--no-checkout', '--bare', '--no-checkout --filter=blob:none'])(
  'the committed .mailbox counts in a clone made with %s',
  async (flags) => {
    const { world } = teamOnBranchPost();
    const laptop = world.clone('laptop', { flags, url: `file://${world.remote}` });
    expect(await laptop.json('init')).toMatchObject({ branch: 'post' });
  },
);

test('the committed .mailbox counts where a sparse checkout hides it, and so does a change to it', async () => {
  const { world, publish } = teamOnBranchPost();
  const laptop = world.clone('laptop');
  laptop.git('sparse-checkout set --no-cone /src/');
  expect(await laptop.json('init')).toMatchObject({ branch: 'post', sync: 'pushed' });
  expect(world.inRemote('branch --format=%(refname:short)')).toBe('main\npost');

  await laptop.json('register hand --role worker');
  await laptop.json('inbox --as hand');
  publish('branch: post\nheads: [master]\n');
  laptop.git('-c core.hooksPath=/dev/null pull');
  expect((await laptop.refusal('inbox --as hand')).code).toBe('not_allowed');
});

test('joining, sending and reading work when TMPDIR names no folder', async () => {
  const { world, laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'Earlier', '--require-sync');
  // A long history is read through temporary files.
  const commit = 'commit refs/heads/mail\ncommitter Dana <dana@example.com> 0 +0000\ndata 0\n';
  laptop.git('fast-import', { cwd: world.remote, input: `${commit}from refs/heads/mail^0\n${commit.repeat(5000)}` });
  const desk = world.clone('desk', { env: { TMPDIR: join(world.root, 'gone') } });
  await desk.json('init');
  expect(await desk.send('admin', 'bob', 'Later', '--require-sync')).toMatchObject({ sync: 'pushed' });
  await desk.json('sync');
  expect(await desk.subjects('history --all')).toEqual(['Earlier', 'Later']);
});

test('a Node that is too old is named', async () => {
  const folder = useWorld().folder('laptop');
  const env = { NODE_OPTIONS: `--require ${folder.write('old.cjs', 'delete process.getBuiltinModule;')}` };
  expect(await folder.run('init', { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs Node 20.16'),
  });
});

test('a folder that was deleted under the caller is named, and hooks are silent there', () => {
  const { dir, env } = useWorld().folder('laptop');
  const inDeleted = (line: string) =>
    spawnSync('sh', ['-c', `mkdir gone; cd gone; rmdir ../gone; mailbox ${line}`], { cwd: dir, env, encoding: 'utf8' });
  expect(inDeleted('inbox').stderr).toContain('gone does not exist');
  expect(inDeleted('hook')).toMatchObject({ status: 0, stdout: '', stderr: '' });
});
