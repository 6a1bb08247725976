import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { oneMachine } from '../support/team.ts';
import { type Env, PACKAGE_ROOT, until } from '../support/world.ts';
import { inHome, runStartHook, settingsIn, startServer } from './harness.ts';
import { snapshot, write } from './scratch.ts';

const LAUNCHER_FOLDER = '.local/share/git-mailbox';

/** A machine whose agents were set up by a Node and a global package in these folders. Its PATH has no Node. */
async function installedIn(nodePrefix: string, packagePrefix = nodePrefix) {
  const { world, laptop } = await oneMachine();
  const at = (...parts: string[]) => join(world.root, "it's [a] place", ...parts);
  const link = (target: string, path: string) => {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(target, path);
  };
  const folder = at(packagePrefix, 'lib/node_modules/git-mailbox');
  for (const name of ['dist', 'templates', 'package.json'])
    cpSync(join(PACKAGE_ROOT, name), join(folder, name), { recursive: true });
  link(join(PACKAGE_ROOT, 'node_modules'), join(folder, 'node_modules'));
  link('../lib/node_modules/git-mailbox/dist/mailbox.cjs', at(packagePrefix, 'bin/git-mailbox'));
  cpSync(process.execPath, at(nodePrefix, 'bin/node'));
  // Some builds of Node, such as conda-forge's, load shared libraries from beside their own folder.
  const libraries = join(process.execPath, '../../lib');
  for (const name of existsSync(libraries) ? readdirSync(libraries) : [])
    if (/\.(so|dylib)\b/.test(name)) link(join(libraries, name), at(nodePrefix, 'lib', name));
  for (const name of ['git', 'nohup', 'ps'])
    link(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), at('tools', name));

  const env: Env = { ...laptop.env, PATH: at('tools') };
  const init = () =>
    execFileSync(
      at(nodePrefix, 'bin/node'),
      [at(packagePrefix, 'bin/git-mailbox'), 'init', '--agent', 'claude,codex'],
      {
        cwd: laptop.dir,
        env,
        stdio: 'pipe',
      },
    );
  init();
  await laptop.send('alice', 'bob', 'Still here');
  return {
    world,
    laptop,
    env,
    at,
    link,
    init,
    linked: (name: string) => realpathSync(inHome(laptop, `${LAUNCHER_FOLDER}/${name}`)),
    serve: (more: Env = {}) =>
      startServer(laptop, settingsIn(laptop, '.claude.json').mcpServers.mailbox, { ...env, ...more }),
  };
}

test.each([
  ['Homebrew', 'brew/Cellar/node/20.1.0_1', 'brew/Cellar/node/22.3.0', 'brew'],
  ['nvm', '.nvm/versions/node/v20.1.0', '.nvm/versions/node/v22.3.0', undefined],
  ['fnm', 'fnm/node-versions/v20.1.0/installation', 'fnm/node-versions/v22.3.0/installation', undefined],
])('hooks and the MCP server go on working after an upgrade by %s', async (_, old, next, packagePrefix) => {
  const { world, laptop, env, at, linked, serve } = await installedIn(old, packagePrefix);
  const settings = snapshot(inHome(laptop, '.codex'));
  renameSync(at(old.replace('/installation', '')), at(next.replace('/installation', '')));

  expect(runStartHook(laptop, env)).toMatchObject({ status: 0, stdout: expect.stringContaining('Still here') });
  expect(linked('node')).toBe(at(next, 'bin/node'));
  expect(await (await serve({ MAILBOX_SEAT: 'bob' }))('inbox')).toContain('Still here');

  const desk = await world.machine('desk');
  await desk.send('admin', 'bob', 'Pulled', '--require-sync');
  desk.commit({ 'file.txt': 'work' });
  desk.git('push origin main');
  laptop.git('pull', { env });
  await until(async () => (await laptop.subjects('inbox --as bob --offline')).includes('Pulled'));

  await laptop.json('init --agent codex');
  expect(snapshot(inHome(laptop, '.codex'))).toEqual(settings);
});

test("Homebrew's link is followed, though the old Node is still there", async () => {
  const { at, link, init, linked } = await installedIn('brew/Cellar/node/20.1.0', 'brew');
  link('../Cellar/node/20.1.0', at('brew/opt/node'));
  init();
  link(process.execPath, at('brew/Cellar/node/22.3.0/bin/node'));
  rmSync(at('brew/opt/node'));
  link('../Cellar/node/22.3.0', at('brew/opt/node'));
  expect(linked('node')).toBe(process.execPath);
});

test('after a change of version manager, PATH is searched, past an old Node and another program called mailbox', async () => {
  const { laptop, env, at, linked } = await installedIn('nvm/v20.1.0');
  renameSync(at('nvm/v20.1.0'), at('other'));
  write(at('old/node'), '#!/bin/sh\nexit 1\n', 0o755);
  write(at('old/mailbox'), '#!/bin/sh\necho stranger\n', 0o755);
  renameSync(at('other/bin/git-mailbox'), at('other/bin/mailbox'));
  const PATH = [at('old'), at('other/bin'), env.PATH].join(':');
  expect(runStartHook(laptop, { PATH }).stdout).toContain('Still here');
  expect(linked('mailbox.cjs')).toBe(at('other/lib/node_modules/git-mailbox/dist/mailbox.cjs'));
});

test('with the package gone, hooks say so without failing, and doctor and init mend it', async () => {
  const { laptop, env, at } = await installedIn('nvm/v20.1.0');
  rmSync(at('nvm/v20.1.0/lib'), { recursive: true });
  const { status, stderr } = runStartHook(laptop, env);
  // A git-mailbox that is installed on this system is found, and runs.
  expect([status, stderr]).toEqual([0, expect.stringMatching(/no longer installed|^$/)]);
  expect((await laptop.run('doctor', { env })).stdout).toContain('does not run this installation');
  await laptop.json('init');
  expect(runStartHook(laptop, env).stderr).toBe('');
});

test('a server that outlives its Node and its package still sends, and starts a courier', async () => {
  const { world, laptop, at, serve } = await installedIn('nvm/v20.1.0');
  const call = await serve({ MAILBOX_SEAT: 'alice', MAILBOX_COURIER: 'on' });
  // A copy, since a renamed program's open files would still be found.
  cpSync(at('nvm/v20.1.0'), at('nvm/v22.3.0'), { recursive: true, verbatimSymlinks: true });
  rmSync(at('nvm/v20.1.0'), { recursive: true });
  await world.offline(() => call('send', { to: 'bob', body: 'After the upgrade' }));
  await until(() => world.inRemote('log --format=%s mail').includes('After the upgrade'), 60_000);
  await laptop.json('uninstall');
});

/** The settings that 0.1.0 wrote, cut down to one entry of each kind. */
async function setUpByFirstRelease() {
  const { laptop } = await oneMachine();
  const [node, script] = ['/old/v20.1.0/bin/node', '/old/v20.1.0/lib/node_modules/git-mailbox/dist/mailbox.cjs'];
  const hooks = (harness: string) => ({
    SessionStart: [
      {
        hooks: [
          { type: 'command', command: `exec '${node}' '${script}' hook --harness ${harness} --event SessionStart` },
        ],
      },
    ],
  });
  const server = { command: node, args: [script, 'mcp'] };
  for (const name of [LAUNCHER_FOLDER, '.config/git-mailbox/.gitignore'])
    rmSync(inHome(laptop, name), { recursive: true });
  write(inHome(laptop, '.codex/hooks.json'), JSON.stringify({ hooks: hooks('codex') }));
  write(
    inHome(laptop, '.codex/config.toml'),
    `[mcp_servers.mailbox]\ncommand = "${node}"\nargs = ["${script}", "mcp"]\nenv_vars = ["SSH_AUTH_SOCK", "MINE"]\n\n[mcp_servers.mailbox.env]\nA = "b"\n\n# Mine\n[projects.x]\ntrusted = true\n`,
  );
  write(
    inHome(laptop, '.gemini/settings.json'),
    JSON.stringify({ hooks: hooks('gemini'), mcpServers: { mailbox: server } }),
  );
  const hook = join(laptop.dir, '.git/hooks/post-merge');
  write(hook, readFileSync(hook, 'utf8').replace(/set -- ~.*/, `set -- '${node}' '${script}'`), 0o755);
  const written = () => Object.values({ ...snapshot(inHome(laptop, '')), ...snapshot(dirname(hook)) }).join();
  return { laptop, written };
}

test("doctor sends a user of 0.1.0 to init, which replaces its entries and keeps the user's", async () => {
  const { laptop, written } = await setUpByFirstRelease();
  const { checks } = JSON.parse((await laptop.run('doctor --json')).stdout);
  expect(checks.filter(({ ok }: { ok: boolean }) => !ok)).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: 'key', fix: 'mailbox init' }),
      expect.objectContaining({ name: 'post-merge hook', fix: 'mailbox init' }),
      expect.objectContaining({ name: 'Codex settings', fix: 'mailbox init --agent codex' }),
      expect.objectContaining({ name: 'Gemini CLI settings', fix: 'mailbox init --agent gemini' }),
    ]),
  );
  await laptop.json('init --agent codex,gemini');
  expect(await laptop.json('doctor')).toMatchObject({ ok: true });
  expect(written()).not.toContain('/old/');
  expect(settingsIn(laptop, '.codex/hooks.json').hooks.SessionStart).toHaveLength(1);
  expect(settingsIn(laptop, '.codex/config.toml').mcp_servers.mailbox).toMatchObject({
    env: { A: 'b' },
    env_vars: expect.arrayContaining(['MINE', 'SSH_AUTH_SOCK', 'https_proxy']),
  });
});

test('uninstall removes the entries of 0.1.0', async () => {
  const { laptop, written } = await setUpByFirstRelease();
  await laptop.json('uninstall');
  expect(written()).not.toContain('/old/');
  expect(readFileSync(inHome(laptop, '.codex/config.toml'), 'utf8')).toBe('# Mine\n[projects.x]\ntrusted = true\n');
});
