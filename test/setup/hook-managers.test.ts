import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchClone, snapshot, write } from './scratch.ts';

const { resolve } = createRequire(import.meta.url);
const husky = join(dirname(resolve('husky')), 'bin.js');
const lefthook = resolve(`lefthook-${process.platform}-${process.arch}/bin/lefthook`);
const hasPreCommit = spawnSync('pre-commit', ['--version'], { env: { PATH: '/usr/bin:/bin' } }).status === 0;

const SYNC = 'sync --quiet';
const THEIRS = 'echo theirs >> "$LOG"';
const PATIENTLY = { timeout: 10_000 };

type Clone = ReturnType<typeof scratchClone>;

async function expectBothRun({ part, site, git, pull, log }: Clone, folder: string) {
  const state = () => ({ status: git('status', '--porcelain'), config: git('config', '--list') });
  const before = { files: snapshot(folder), state: state() };
  part.install(site);
  expect(state()).toEqual(before.state);
  expect(part.check(site).map((finding) => finding.ok)).toEqual([true, true]);
  pull();
  await expect.poll(log, PATIENTLY).toEqual([SYNC, 'theirs']);
  part.remove(site);
  expect({ files: snapshot(folder), state: state() }).toEqual(before);
}

test('husky', async () => {
  const clone = scratchClone();
  write(join(clone.top, '.husky/post-merge'), `${THEIRS}\n`);
  clone.run(process.execPath, [husky]);
  await expectBothRun(clone, join(clone.top, '.husky'));
});

test('when husky writes its hooks again, the check says how to put ours back', () => {
  const { part, site, run } = scratchClone();
  run(process.execPath, [husky]);
  part.install(site);
  run(process.execPath, [husky]);
  expect(part.check(site)[0]).toMatchObject({ ok: false, fix: 'mailbox init' });
});

test.each(['before', 'after'])('lefthook, installed %s us', async (when) => {
  const clone = scratchClone('plain');
  write(join(clone.top, 'lefthook.yml'), `post-merge:\n  commands:\n    theirs:\n      run: ${THEIRS}\n`);
  if (when === 'after') clone.part.install(clone.site);
  clone.run(lefthook, ['install']);
  if (when === 'after') clone.part.remove(clone.site);
  expect(Object.values(snapshot(clone.hooks)).join()).not.toContain('git-mailbox:');
  await expectBothRun(clone, clone.hooks);
});

function installPreCommit({ top, run }: Clone) {
  const hook = { id: 'theirs', name: 'theirs', language: 'system', entry: `sh -c '${THEIRS}'`, always_run: true };
  write(join(top, '.pre-commit-config.yaml'), JSON.stringify({ repos: [{ repo: 'local', hooks: [hook] }] }));
  run('pre-commit', ['install', '--hook-type', 'post-merge']);
}

test.skipIf(!hasPreCommit)('pre-commit, installed before us', async () => {
  const clone = scratchClone();
  installPreCommit(clone);
  await expectBothRun(clone, clone.hooks);
});

test.skipIf(!hasPreCommit)('pre-commit, installed after us, goes on running ours', async () => {
  const clone = scratchClone();
  const { part, site, hooks, pull, log } = clone;
  part.install(site);
  installPreCommit(clone);
  expect(part.install(site)).toEqual([]);
  pull();
  await expect.poll(log, PATIENTLY).toEqual([SYNC, 'theirs']);
  part.remove(site);
  expect(Object.values(snapshot(hooks)).join()).not.toContain('git-mailbox:');
});

test('a global core.hooksPath', async () => {
  const clone = scratchClone();
  write(join(clone.home, 'hooks/post-merge'), `#!/bin/sh\n${THEIRS}\n`, 0o755);
  clone.git('config', '--global', 'core.hooksPath', '~/hooks');
  await expectBothRun(clone, clone.home);
});

test('a global hook stays until the last clone that uses it lets it go', () => {
  const { part, site, root, home, git } = scratchClone();
  const other = { ...site, top: join(root, 'upstream') };
  write(join(other.top, '.git/mailbox/clone.json'), '{}');
  write(join(home, 'hooks/pre-push'), '');
  git('config', '--global', 'core.hooksPath', '~/hooks');
  const before = snapshot(home);
  part.install(site);
  part.install(other);
  expect(part.install(site)).toEqual([]);
  part.remove(site);
  expect(part.check(other).map((finding) => finding.ok)).toEqual([true, true]);
  part.remove(other);
  expect(snapshot(home)).toEqual(before);
});

test('tracked hooks are left alone, and the line that is offered for them works', async () => {
  const { part, site, top, bin, git, pull, log } = scratchClone();
  const path = join(top, '.githooks/post-rewrite');
  write(path, '#!/bin/sh\n', 0o755);
  git('add', '.');
  git('commit', '-m', 'Add hooks');
  git('config', 'core.hooksPath', '.githooks');

  const said = part.install(site);
  expect(git('status', '--porcelain')).toBe('');
  const fix = part.check(site)[1]?.fix ?? '';
  expect(said[1]).toContain(fix);

  write(path, `#!/bin/sh -e\n${fix.replace(/^.*?hook: /, '')}\n`, 0o755);
  write(join(bin, 'mailbox'), '#!/bin/sh\necho "$*" >> "$LOG"\n', 0o755);
  git('-c', 'core.hooksPath=/dev/null', 'commit', '-am', 'Take in mail');
  pull();
  await expect.poll(log, PATIENTLY).toEqual([SYNC]);
  expect(part.check(site)[1]?.ok).toBe(true);
});

test('hooks that are turned off stay off', () => {
  const { part, site, git } = scratchClone();
  git('config', 'core.hooksPath', '/dev/null');
  expect(part.install(site)[0]).toContain('turns hooks off');
  expect(part.remove(site)).toEqual([]);
});
