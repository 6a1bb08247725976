// From `init` through a real `git pull` to `uninstall`. test/setup covers the scripts themselves.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../support/team.ts';
import { type Clone, filesUnder, until } from '../support/world.ts';
import { attempt } from './tools.ts';

const { resolve } = createRequire(import.meta.url);
const THEIRS = 'touch "$HOME/theirs-ran"';
const run = ({ dir, env }: Clone, program: string, word: string) => execFileSync(program, [word], { cwd: dir, env });

/** Each sets up the team's own hook, and returns the folder that it is run from. */
const MANAGERS = {
  husky(clone: Clone) {
    clone.write('.husky/post-merge', `${THEIRS}\n`);
    run(clone, process.execPath, join(dirname(resolve('husky')), 'bin.js'));
    return join(clone.dir, '.husky');
  },
  lefthook(clone: Clone) {
    clone.write('lefthook.yml', `post-merge:\n  commands:\n    theirs:\n      run: ${THEIRS}\n`);
    clone.env.LEFTHOOK_BIN = resolve(`lefthook-${process.platform}-${process.arch}/bin/lefthook`);
    run(clone, clone.env.LEFTHOOK_BIN, 'install');
    return join(clone.dir, '.git/hooks');
  },
  'a global core.hooksPath'(clone: Clone) {
    const folder = dirname(clone.write('../hooks/post-merge', `#!/bin/sh\n${THEIRS}\n`, 0o755));
    clone.git(['config', '--global', 'core.hooksPath', folder]);
    return folder;
  },
};

test.each(Object.entries(MANAGERS))('%s: a pull runs both hooks, and uninstall restores theirs', async (_, setUp) => {
  const world = useWorld();
  const desk = await world.machine('desk');
  const laptop = world.clone('laptop');
  const folder = setUp(laptop);
  const contents = () => filesUnder(folder).map((path) => [path, readFileSync(path, 'latin1')]);
  const before = contents();
  await laptop.json('init --machine laptop');
  expect(await laptop.json('doctor')).toMatchObject({ ok: true });

  await desk.send('admin', 'laptop/admin', 'Pulled');
  desk.commit({ 'code.js': '' });
  desk.git('push origin main');
  laptop.git('pull');
  await until(() => laptop.git('for-each-ref --format=%(subject) refs/remotes/mail').includes('Pulled'), 60_000);
  expect(existsSync(join(laptop.env.HOME as string, 'theirs-ran'))).toBe(true);

  await laptop.json('uninstall');
  expect(contents()).toEqual(before);
  expect(laptop.git('for-each-ref refs/remotes/mail')).toBe('');
  expect(await laptop.subjects('inbox --as admin --offline')).toEqual(['Pulled']);
});

test('doctor prints a fix for a missing hook and an exposed key, and the fixes work', async () => {
  const laptop = await useWorld().machine('laptop');
  rmSync(join(laptop.dir, '.git/hooks/post-merge'));
  execFileSync('chmod', ['644', join(laptop.env.HOME as string, '.config/git-mailbox/key')]);
  const { code, checks } = await attempt(laptop, 'doctor');
  const failed = checks.filter(({ ok }) => !ok);
  expect([code, failed.map(({ name }) => name)]).toEqual([1, ['key', 'post-merge hook']]);
  for (const { fix } of failed) execFileSync('sh', ['-c', fix], { cwd: laptop.dir, env: laptop.env, stdio: 'pipe' });
  expect(await laptop.json('doctor')).toMatchObject({ ok: true });
});
