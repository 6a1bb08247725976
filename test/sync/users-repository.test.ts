import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveHttp } from '../support/remotes.ts';
import { twoMachines, useWorld } from '../support/team.ts';
import { Clone } from '../support/world.ts';
import { newRemote } from './tools.ts';

/** Everything of the user's that a fetch could change, but the view. */
function stateOf(clone: Clone) {
  const files = ['shallow', 'config', 'FETCH_HEAD', 'HEAD'].map((name) => join(clone.dir, '.git', name));
  return {
    files: files.map((path) => existsSync(path) && readFileSync(path, 'utf8')),
    refs: clone.git('for-each-ref refs/heads refs/tags refs/remotes/origin'),
    code: clone.git('rev-list --objects --missing=print main'),
  };
}

test.each(['--depth 1 --single-branch', '--depth 1 --no-single-branch', '--filter=blob:none', '--filter=tree:0'])(
  'a clone made with %s delivers offline mail, and stays as it was',
  async (flags) => {
    const world = useWorld();
    const desk = await world.machine('desk');
    desk.commit({ 'README.md': 'More code.\n' });
    desk.git('push origin main');
    world.inRemote('config uploadpack.allowFilter true');
    const server = await serveHttp(world);
    const laptop = world.clone('laptop', { url: server.url, flags });
    const before = stateOf(laptop);
    await laptop.json('init --machine laptop');
    await world.offline(() => laptop.run('send --as admin --to desk/admin --body Offline'));
    await desk.send('admin', 'laptop/admin', 'Meanwhile');
    const { fetches } = server.counts();
    await laptop.json('sync');
    // Its own, and one before the push that failed is tried again. The view must fetch nothing.
    expect(server.counts().fetches).toBe(fetches + 2);
    expect(await desk.subjects('inbox --as admin')).toEqual(['Offline']);
    expect(laptop.git('log -1 --format=%s mail')).toContain('Offline');
    expect(stateOf(laptop)).toEqual(before);
    laptop.git('fsck --strict');
  },
);

test('in a bare repository with worktrees, mail runs none of the hooks', async () => {
  const { world, desk } = await twoMachines();
  const bare = world.clone('bare.git', { flags: '--bare' });
  const [one, two] = ['one', 'two'].map((name) => {
    bare.git(['worktree', 'add', join(world.root, name)]);
    return new Clone(world, join(world.root, name), bare.env);
  });
  const ran = join(world.root, 'ran');
  for (const hook of ['pre-push', 'post-checkout', 'reference-transaction', 'pre-commit', 'pre-auto-gc'])
    bare.write(`hooks/${hook}`, `#!/bin/sh\ntouch ${ran}; exit 1\n`, 0o755);
  bare.git(['config', 'core.hooksPath', join(bare.dir, 'hooks')]);
  await one.json('init --machine bare');
  expect(await two.send('admin', 'bob', 'Hello')).toMatchObject({ sync: 'pushed' });
  await desk.send('bob', 'bare/admin', 'Back');
  await bare.json('sync');
  expect(await one.subjects('inbox --as admin')).toEqual(['Back']);
  expect(existsSync(ran)).toBe(false);
});

test('nothing that the user does with git loses mail, not even a mirror push that deletes the branch', async () => {
  const { world, laptop, desk } = await twoMachines();
  await laptop.send('alice', 'bob', 'Pushed');
  await world.offline(() => laptop.send('alice', 'bob', 'Unpushed'));
  const deeds = [
    'fetch --depth 1',
    'branch mail origin/mail',
    'branch -D mail',
    'update-ref -d refs/remotes/mail/HEAD',
  ];
  for (const words of [
    ...deeds,
    'clean -xdff',
    'reflog expire --expire=now --all',
    'gc --prune=now',
    'fetch --unshallow',
  ])
    laptop.git(words);
  laptop.git('push --mirror origin');
  expect(world.inRemote('branch --list mail')).toBe('');
  await laptop.json('sync --heal');
  expect(await desk.subjects('inbox --as bob')).toEqual(['Pushed', 'Unpushed']);
  expect(laptop.git('log --oneline mail')).toContain('Unpushed');
});

test("a remote of the user's that is called mail keeps its refs", async () => {
  const { world, laptop } = await twoMachines();
  laptop.git(['remote', 'add', '--fetch', 'mail', world.remote]);
  laptop.git('remote set-head mail main');
  await laptop.send('alice', 'bob', 'Hello');
  await laptop.json('sync');
  await laptop.json('uninstall');
  expect(laptop.git('rev-parse mail/HEAD mail/main')).toBe(laptop.git('rev-parse main main'));
});

test('a separate remote may use SHA-256 while the code does not', async () => {
  const world = useWorld();
  const remote = newRemote(world, 'private.git', '--object-format=sha256');
  const first = world.folder('first');
  first.git('init --object-format=sha256');
  await first.json(`init --machine first --remote ${remote}`);
  const second = world.clone('second');
  await second.json(`init --remote ${remote}`);
  await second.send('admin', 'first/admin', 'Hello');
  expect(await first.subjects('inbox --as admin')).toEqual(['Hello']);
});
