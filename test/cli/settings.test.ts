import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSettings } from '../../src/system/settings.ts';
import { useWorld } from '../support/team.ts';
import { PACKAGE_ROOT } from '../support/world.ts';

test.each([
  'branch: post\nheads: [master, scribe]\n',
  '\ufeffbranch: post\r\nheads: [master, scribe]\r\n',
  '\n\n# The team\nBranch:  "post"  \n\nHEADS:\n  - Master\n  - scribe',
  '```yaml\nbranch:\u00a0post\nheads: [master,\u00a0scribe]\n```\n',
  '---\nbranch: post # ours\nheads: master, scribe\n',
])('.mailbox means the same however it is saved: %j', (text) => {
  expect(parseSettings(text)).toEqual({ branch: 'post', heads: ['master', 'scribe'] });
});

test.each([
  ['branch: post\nhaeds: [a]', /line 2: there is no setting `haeds`\. Did you mean heads\?/],
  ['\nheads: [a\n', /line \d: .*Each setting/],
  ['branch: a\nBranch: b', /line 2: `branch` is set twice/],
  ['heads: []', /line 1: `heads` must be a list of roles/],
  ['branch: [a, b]', /line 1: `branch` must be a branch name/],
  ['remote: "ext::sh -c id"', /line 1: `remote` must be the URL/],
  ['branch=post', /line 1: expected settings/],
])('a bad .mailbox is refused by line: %j', (text, message) => {
  expect(() => parseSettings(text)).toThrow(message);
});

test('.mailbox.example is valid, and so is each setting in it', () => {
  const example = readFileSync(join(PACKAGE_ROOT, '.mailbox.example'), 'utf8');
  expect(parseSettings(example)).toEqual({});
  expect(Object.keys(parseSettings(example.replace(/^# ([\w-]+: \S)/gm, '$1')))).toEqual([
    'branch',
    'remote',
    'signal',
    'heads',
    'loopLimit',
  ]);
});

test('.mailbox names the branch, and only suggests a remote', async () => {
  const world = useWorld();
  const laptop = world.clone('laptop');
  laptop.write('.mailbox', 'branch: post\nremote: ../private.git\n');
  expect((await laptop.refusal('init')).message).toContain('mailbox init --remote ../private.git');
  laptop.git('init --bare ../private.git');
  await laptop.json('init --remote ../private.git');
  expect(laptop.git('--git-dir ../private.git branch')).toContain('post');
  expect(world.inRemote('branch')).toBe('* main');
});

test('heads keeps mail to the listed roles, and a change to it counts at once', async () => {
  const laptop = await useWorld().machine('laptop', 'lead --role master', 'notes --role scribe', 'hand --role worker');
  await laptop.send('lead', 'hand', 'Before');
  laptop.write('.mailbox', 'heads: [master, scribe]\n');
  for (const line of [
    'send --as lead --to hand --body x',
    'send --as hand --to lead --body x',
    'inbox --as hand',
    'inbox --as hand --owner admin',
  ]) {
    expect(await laptop.refusal(line)).toMatchObject({
      code: 'not_allowed',
      message: expect.stringContaining('heads'),
    });
  }
  expect((await laptop.json('send --as admin --all --body x')).to).toEqual(['laptop/lead', 'laptop/notes']);
});

test('a .mailbox that is a link is not followed', async () => {
  const laptop = useWorld().clone('laptop');
  symlinkSync(laptop.write('private.txt', 'password: hunter2\n'), join(laptop.dir, '.mailbox'));
  expect(await laptop.refusal('init')).toMatchObject({
    code: 'bad_settings',
    message: expect.stringContaining('plain file'),
  });
});
