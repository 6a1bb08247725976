import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectAsModel, idIn } from '../support/mcp.ts';
import { oneMachine } from '../support/team.ts';
import { Clone, PACKAGE_ROOT } from '../support/world.ts';

async function setUp() {
  const { world, laptop } = await oneMachine();
  const outside = world.folder('outside');
  outside.write('private.txt', 'Not for sending');
  symlinkSync(outside.dir, join(laptop.dir, 'door'));
  symlinkSync('.git', join(laptop.dir, 'inner'));
  symlinkSync(join(outside.dir, 'new'), join(laptop.dir, 'dangling'));
  return { world, laptop, outside, ask: (await connectAsModel(laptop, ['--as', 'alice'])).ask };
}

test('a patch is attached from a worktree, and saved in another', async () => {
  const { world, laptop, ask } = await setUp();
  const tree = new Clone(world, join(world.root, 'tree'), laptop.env);
  laptop.git(['worktree', 'add', tree.dir]);
  const bytes = Buffer.from([0, 255, 13, 10]);
  tree.write('out/fix.patch', bytes);
  symlinkSync('out/fix.patch', join(tree.dir, '..latest'));
  const bob = (await connectAsModel(tree, ['--as', 'bob'])).ask;

  const asked = idIn(await ask('send', { to: 'bob', body: 'Fix this', attach: join(laptop.dir, 'README.md') }));
  const id = idIn(await bob('reply', { id: asked, body: 'Here', attach: ['out/fix.patch', '..latest'] }));
  expect(await ask('claim', { id })).toContain(`To save: show({id: "${id}", save: <folder>})`);
  expect(await ask('show', { id, save: 'got/1' })).toContain(`Saved ${join(laptop.dir, 'got/1/fix.patch')}`);
  expect(readFileSync(join(laptop.dir, 'got/1/fix.patch'))).toEqual(bytes);
  for (const attach of ['.git', join(laptop.dir, 'README.md')])
    expect(await bob('send', { to: 'alice', body: 'x', attach })).toMatch(/^not_allowed/);
});

test("nothing outside the worktree, or of git's, can be attached", async () => {
  const { laptop, outside, ask } = await setUp();
  symlinkSync(join(outside.dir, 'private.txt'), join(laptop.dir, 'link.txt'));
  execFileSync('mkfifo', [join(laptop.dir, 'pipe')]);
  truncateSync(laptop.write('huge', ''), 2 ** 33);
  laptop.write('vendor/lib/.GIT/config', 'x');
  mkdirSync(`${laptop.dir}-next-door`);
  const before = laptop.tip();
  for (const [words, paths] of Object.entries({
    'leads outside': [
      '../outside/private.txt',
      join(outside.dir, 'private.txt'),
      'link.txt',
      'door/private.txt',
      '~/.config',
      `${laptop.dir}-next-door/x`,
    ],
    "git's own": ['.git/config', 'inner/config', 'x/../.git/HEAD', 'vendor/lib/.GIT/config'],
    'not a file': ['.', 'vendor', 'pipe'],
    'over the limit': ['huge'],
    'Check the path': ['missing', 'dangling', '-', 'README.md/x', 'a\0b'],
  }))
    for (const path of paths)
      expect(await ask('send', { to: 'bob', body: 'x', attach: ['README.md', path] }), path).toContain(words);
  expect(laptop.tip()).toBe(before);
});

test('a worktree in a hidden folder has its own hidden files', async () => {
  const { laptop, ask } = await setUp();
  laptop.git('worktree add .claude/worktrees/fix');
  const attach = (name: string) => {
    laptop.write(`.claude/worktrees/fix/${name}`, 'x');
    return ask('send', { to: 'bob', body: 'Here', attach: `.claude/worktrees/fix/${name}` });
  };
  expect(await attach('fix.patch')).toMatch(/^Sent/);
  expect(await attach('.env')).toContain('is hidden');
});

test('a hidden file is attached only if git tracks it', async () => {
  const { laptop, ask } = await setUp();
  for (const path of ['.env', 'api/.env.local', '.claude/settings.local.json', '.github/ci.yml'])
    laptop.write(path, 'x');
  symlinkSync('.env', join(laptop.dir, 'plain.txt'));
  laptop.git(['add', '.github/ci.yml']);
  const before = laptop.tip();
  for (const attach of ['.env', 'api/.env.local', '.claude/settings.local.json', 'plain.txt'])
    expect(await ask('send', { to: 'bob', body: 'x', attach }), attach).toMatch(/^not_allowed.*may hold secrets/);
  expect(laptop.tip()).toBe(before);
  expect(await ask('send', { to: 'bob', body: 'x', attach: '.github/ci.yml' })).toMatch(/^Sent/);
});

test('attachments are saved only as new files, in a plain folder of the worktree', async () => {
  const { laptop, outside, ask } = await setUp();
  const { openMailbox } = await import(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));
  const mailbox = await openMailbox({ cwd: laptop.dir, env: laptop.env, as: 'bob' });
  const names = ['../../up', '/etc/x', '.mcp.json', 'a.txt', 'A.txt', `long.${'x'.repeat(199)}`];
  const attachments = names.map((name) => ({ name, content: 'Sent' }));
  const { id } = await mailbox.send({ to: 'alice', body: 'x', attachments });
  await mailbox.close();

  for (const save of ['..', outside.dir, 'door/new', 'dangling', 'inner/hooks', '.git', '.', '.claude', 'README.md'])
    expect(await ask('show', { id, save }), save).toMatch(/^(not_allowed|usage): /);
  laptop.write('mine/a.txt', 'Mine');
  mkdirSync(join(laptop.dir, 'trap'));
  symlinkSync(join(outside.dir, 'new'), join(laptop.dir, 'trap/a.txt'));
  for (const save of ['mine', 'trap']) {
    expect(await ask('show', { id, save })).toContain('already exists');
    expect(readdirSync(join(laptop.dir, save))).toEqual(['a.txt']);
  }
  expect(readFileSync(join(laptop.dir, 'mine/a.txt'), 'utf8')).toBe('Mine');
  expect(readdirSync(outside.dir)).toEqual(['private.txt']);
  expect(existsSync(join(laptop.dir, '.claude'))).toBe(false);

  await ask('show', { id, save: 'got' });
  expect(readdirSync(join(laptop.dir, 'got')).sort()).toEqual(
    ['_.._.._up', '_etc_x', '_.mcp.json', 'a.txt', '2-A.txt', `_.${'x'.repeat(199)}`].sort(),
  );
});
