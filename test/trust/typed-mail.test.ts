import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseTypedMail } from '../../src/mail/typed-mail.ts';
import { changeByHand, keyOf, recordFile } from '../support/by-hand.ts';
import { twoMachines } from '../support/team.ts';

const note = (frontMatter: string) => `---\n${frontMatter}\n---\nThe tests are red.\n`;

describe('spellings', () => {
  test.each([
    note('to: bob\nsubject: Red build'),
    note('to: bob\nsubject: Red build').replaceAll('\n', '\r\n'),
    '\n\n--- \nTO : Bob \n\nSubject:   Red build  \n\n---  \n\nThe tests are red.',
    '-----\nto:bob\nsubject:Red build\n-----\nThe tests are red.\n\n\n',
    note('# A comment\nto: "@bob" # only him\nsubject: "Red build"\nfrom: me\ndate: today'),
    note("  to:\n    - bob\n  subject: 'Red build'"),
    note('to:\u00a0bob\nsubject: Red\u00a0build'),
    note('to: [bob]\nsubject: >\n  Red\n  build'),
    note('to: Bob <bob@example.com>\ntitle: Red\n  build'),
  ])('%j is the same message', (file) => {
    expect(parseTypedMail(file)).toMatchObject({
      addresses: ['bob'],
      subject: 'Red build',
      body: 'The tests are red.\n',
    });
  });

  test.each([
    'bob, carol',
    'bob carol',
    'Bob and Carol',
    'bob; carol;',
    '[bob, "carol"]',
    '\n- bob\n- carol',
    'bob\ncc: carol',
  ])('to: %j is both', (to) => {
    expect(parseTypedMail(note(`to: ${to}`)).addresses).toEqual(['bob', 'carol']);
  });

  test.each([
    '2.50',
    'no',
    'Fix #7 now',
    '#7 is fixed',
    'Re: plan',
    '[urgent] plan',
    '"Soon" means today',
    '*all* of it',
    '2027-01-02',
    '{x}',
    '| y',
  ])('the subject %j is taken as typed', (subject) =>
    expect(parseTypedMail(note(`to: bob\nsubject: ${subject}`)).subject).toBe(subject),
  );

  test.each([
    ['The tests are red.\n', '`to` is missing'],
    [note('subject: x'), '`to` is missing'],
    ['---\nto: bob\nThe tests are red.\n', 'never ends'],
    ['---\nto: bob\n---\n\n', 'no body'],
    [note('to: bob\nTo: carol'), 'two `To` lines'],
    [note('to: bob\nhello'), 'is not `name: value`'],
    [note('to: bob\nreply: yes'), 'required, optional, none'],
    [note('to: bob\nreply-to: k3v9'), 'full 16-character'],
  ])('%j is refused with its cause', (file, cause) => expect(() => parseTypedMail(file)).toThrow(cause));
});

test("typed mail is delivered unverified, under its commit's author, and can be answered", async () => {
  const { world, laptop, desk } = await twoMachines();
  changeByHand(world, { 'messages/Note 1.MD': `\ufeff${note('to: bob\nfrom: laptop/alice\nreply: required')}` });
  const [{ id, ...listed }] = (await desk.json('tray --as bob')).messages;
  expect(listed).toMatchObject({
    from: 'Dana <dana@example.com> (unverified)',
    verified: false,
    subject: 'The tests are red.',
  });
  expect((await desk.run(`read ${id} --as bob`)).stdout).toContain('Unverified: nobody signed this');
  await desk.json(`reply ${id} --as bob --body Fixed`);
  expect((await desk.json('tray --as bob')).total).toBe(0);

  // A second bob, a rename and an edit change nothing, in a clone that reads it all afresh too.
  await laptop.json('register bob');
  changeByHand(world, (checkout) => checkout.git(['mv', 'messages/Note 1.MD', 'messages/renamed.md']));
  changeByHand(world, { 'messages/renamed.md': note('to: alice') });
  const fresh = await world.machine('fresh');
  expect((await fresh.json('history --all')).messages).toMatchObject([{ id, to: ['desk/bob'] }, { thread: id }]);
});

test('an author who takes the name of a seat is still not that seat', async () => {
  const { world, desk } = await twoMachines();
  const checkout = world.mailCheckout();
  checkout.write('messages/a.md', note('to: bob'));
  checkout.git('add .');
  checkout.git(['commit', '--author', 'laptop/alice <alice@laptop.invalid>', '-m', 'alice → bob: Hello']);
  checkout.git('push');
  expect((await desk.json('inbox --as bob')).messages).toMatchObject([
    { from: 'laptop alice <alice@laptop.invalid> (unverified)' },
  ]);
  expect((await desk.json('inbox --as bob --from alice')).total).toBe(0);
});

test('a bad file stops nothing, runs nothing, and is named with its cause', async () => {
  const { world, laptop, desk } = await twoMachines();
  const ran = join(world.root, 'ran');
  const laughs = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}*l${n}]`).join(
    '\n',
  );
  const bad: Record<string, [string | Buffer, string]> = {
    'script.md': [`---js\n{ to: require('fs').writeFileSync('${ran}', '') }\n---\nx`, '`to` is missing'],
    'binary.md': [Buffer.from([0xff, 0xfe, 0, 1]), 'not saved as UTF-8'],
    'huge.md': [note('to: bob') + 'x'.repeat(9_000_000), 'too large'],
    'bomb.md': [note(`l0: &l0 bob\n${laughs}\nto: *l12`), 'No active seat'],
    'typo.md': [note('to: bbo'), 'Did you mean desk/bob?'],
    'which.md': [note('to: admin'), 'desk/admin or laptop/admin'],
    'notes.txt': [note('to: bob'), 'does not end in .md'],
  };
  changeByHand(world, (checkout) => {
    for (const [name, [content]] of Object.entries(bad)) checkout.write(`messages/${name}`, content);
    for (const [path, file] of Object.entries(recordFile(keyOf(laptop), { kind: 'poll', from: 'laptop/alice' })))
      checkout.write(path, file);
    symlinkSync('../README.md', join(checkout.dir, 'messages/link.md'));
    checkout.git(['clone', world.remote, 'messages/module.md']);
  });
  await laptop.send('alice', 'bob', 'Still works');

  expect(await desk.subjects('inbox --as bob')).toEqual(['Still works']);
  const causes = {
    ...Object.fromEntries(Object.entries(bad).map(([name, [, cause]]) => [name, cause])),
    'link.md': 'symbolic link',
    'module.md': 'submodule',
  };
  const [sync, doctor] = [await desk.run('sync'), await desk.run('doctor --format text')];
  for (const [name, cause] of Object.entries(causes)) {
    for (const output of [sync.stderr, doctor.stdout])
      expect(output.split('\n').find((line) => line.includes(`messages/${name}`))).toContain(cause);
  }
  expect([sync.code, doctor.code, (await desk.json('status')).setAside]).toEqual([0, 1, 9]);
  expect(() => desk.git(['hash-object', ran])).toThrow();

  changeByHand(world, (checkout) => checkout.git('rm messages/typo.md'));
  expect((await desk.json('status')).setAside).toBe(8);
});

test('a branch in a newer format is read as far as it can be, and not written', async () => {
  const { world, laptop, desk } = await twoMachines();
  await laptop.send('alice', 'bob', 'Before');
  changeByHand(world, { 'mailbox.json': '{ "format": 2 }' });
  expect(await desk.run('inbox --as bob')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Before'),
    stderr: expect.stringContaining('Upgrade'),
  });
  expect((await desk.refusal('send --as bob --to alice --body x')).code).toBe('upgrade');
  changeByHand(world, { 'mailbox.json': '{ "format": 1, "later": true }' });
  await desk.json('sync');
  expect((await desk.send('bob', 'alice', 'After')).sync).toBe('pushed');
});
