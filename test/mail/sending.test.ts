import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oneMachine, twoMachines, useWorld } from '../support/team.ts';

test('awkward subjects and bodies come back exactly, in another clone', async () => {
  const { laptop, desk } = await twoMachines();
  const subjects = ['Re: x', '21E08', 'no', '$15,000', '--json', ' two\nlines '];
  const bodies = [
    '007',
    '- item',
    '---\nfrom: eve\n---\nmore',
    'a\r\nb\r\n',
    '🎉 no final newline',
    '---js\nprocess.exit(9)\n---\n',
  ];
  for (const [n, body] of bodies.entries()) {
    const { id } = await laptop.send('alice', 'bob', body, ['--subject', subjects[n] as string]);
    expect(await desk.json(`read ${id} --as bob`)).toMatchObject({
      subject: subjects[n],
      body,
      from: 'laptop/alice',
      verified: true,
    });
  }
});

test('a body comes from a file or stdin, and gives the subject', async () => {
  const { laptop } = await oneMachine();
  laptop.write('note.md', '\ufeff\r\n  First line \r\nSecond\r\n');
  for (const [path, input] of [['note.md'], ['-', '\r\n  First line \r\nSecond\r\n']]) {
    const { id, subject } = await laptop.json(`send --as alice --to bob --body-file ${path}`, { input });
    expect(subject).toBe('First line');
    expect((await laptop.json(`read ${id} --as bob`)).body).toBe('\r\n  First line \r\nSecond\r\n');
  }
  for (const bytes of [
    Buffer.from('\ufeffHello', 'utf16le'),
    Buffer.from('Hello', 'utf16le'),
    Buffer.from('café', 'latin1'),
  ]) {
    expect((await laptop.refusal('send --as alice --to bob --body-file -', { input: bytes })).message).toContain(
      'not UTF-8',
    );
  }
});

test('a message keeps everything that it can say', async () => {
  const { laptop, desk } = await twoMachines();
  const first = await laptop.send('alice', 'bob', 'One', ['--thread', 'Release 1.10']);
  expect(first).toMatchObject({
    to: ['desk/bob'],
    sync: 'pushed',
    wake: [{ seat: 'desk/bob', state: 'remote' }],
    rung: false,
  });
  const flags = `--reply-to ${first.id.slice(0, 6)} --summary short --salience high --reply required --measured timings`;
  const { id } = await laptop.send('alice', 'bob', 'Two', flags);
  expect(await desk.json(`read ${id} --as bob`)).toMatchObject({
    thread: 'Release 1.10',
    replyTo: first.id,
    summary: 'short',
    salience: 'high',
    reply: 'required',
    measured: 'timings',
    resolution: null,
  });
  const alone = await laptop.send('alice', 'bob', 'Three');
  expect(alone.thread).toBe(alone.id);
  expect(await laptop.subjects(`history --all --thread ${alone.id.slice(0, 4)}`)).toEqual(['Three']);
  expect((await laptop.send('alice', 'bob', 'Four', `--thread ${alone.id.slice(0, 6)}`)).thread).toBe(alone.id);
  expect((await laptop.run(`send --as alice --to bob --body x --thread ${alone.id.slice(0, 4)}`)).stderr).toContain(
    'new label',
  );
});

test('a mistyped address is refused with the near match, and a new seat is found by a fetch', async () => {
  const { laptop, desk } = await twoMachines();
  await desk.json('register engineer');
  await laptop.json('sync');
  const before = laptop.tip();
  expect(await laptop.refusal('send --as alice --to bob,enginer --track new --body x')).toMatchObject({
    code: 'unknown_address',
    candidates: ['desk/engineer'],
  });
  expect(laptop.tip()).toBe(before);
  await desk.json('register carol');
  expect((await laptop.send('alice', 'carol', 'x')).to).toEqual(['desk/carol']);
});

test('a handle that two seats share is refused with both, until one retires', async () => {
  const { laptop, desk } = await twoMachines();
  await laptop.json('register bob');
  expect(await laptop.refusal('send --as alice --to bob --body x')).toMatchObject({
    code: 'ambiguous',
    candidates: ['desk/bob', 'laptop/bob'],
  });
  expect((await laptop.send('alice', 'laptop/bob', 'x')).to).toEqual(['laptop/bob']);
  await desk.json('retire bob');
  expect((await laptop.send('alice', 'bob', 'x')).to).toEqual(['laptop/bob']);
  expect((await laptop.send('alice', 'admin,desk/admin', 'x')).to).toEqual(['laptop/admin', 'desk/admin']);
});

test('groups leave out the sender, owners and services, and are fixed at sending', async () => {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice --role dev', 'dana --standing --role dev', 'cron --service');
  const desk = await world.machine('desk', 'bob --role dev', 'carol --role qa');
  const { id, to } = await laptop.json('send --as alice --all --body Everyone');
  expect(to.sort()).toEqual(['desk/bob', 'desk/carol']);
  expect((await laptop.send('alice', 'role:DEV, bob', 'Developers')).to).toEqual(['desk/bob']);
  expect((await laptop.refusal('send --as alice --to role:qq --body x')).candidates).toEqual(['role:qa']);

  expect((await laptop.refusal('send --as alice --to qa --body x')).candidates).toContain('role:qa');

  await desk.json('register late --role dev');
  await desk.json(`ack ${id} --as bob`);
  expect(await desk.subjects('inbox --as late')).toEqual([]);
  expect(await desk.subjects('list --as bob')).toEqual(['Developers']);
  expect(await desk.subjects('list --as carol')).toEqual(['Everyone']);
});

test('names are stored as they were at sending', async () => {
  const { laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'x');
  await laptop.json('init --machine studio');
  expect((await desk.json(`read ${id} --as bob`)).from).toBe('laptop/alice');
  await desk.json('sync');
  expect((await desk.json(`reply ${id} --as bob --body y`)).to).toEqual(['studio/alice']);
});

test('a repeated key is one message, from any clone and offline too, and other content is refused', async () => {
  const { world, laptop, desk } = await twoMachines();
  const second = world.clone('second', { machine: 'laptop' });
  await second.json('init');
  const [one, two] = await world.offline(() =>
    Promise.all([laptop, second].map((clone) => clone.send('alice', 'bob', 'Deploy', '--key run-7'))),
  );
  expect(two.id).toBe(one.id);
  for (const clone of [laptop, second, laptop]) await clone.json('sync');

  const before = laptop.tip();
  expect(await laptop.send('alice', 'bob', 'Deploy', '--key run-7')).toMatchObject({
    id: one.id,
    repeated: true,
    sync: 'pushed',
  });
  for (const change of [
    '--to bob --body Other',
    '--to admin --body Deploy',
    '--to bob --body Deploy --salience high',
  ]) {
    expect((await laptop.refusal(`send --as alice --key run-7 ${change}`)).code).toBe('key_reused');
  }
  expect(laptop.tip()).toBe(before);
  expect(await desk.subjects('inbox --as bob')).toEqual(['Deploy']);
});

test('a send that died between its commit and its index is one message when repeated', async () => {
  const { laptop } = await oneMachine();
  const index = join(laptop.store, readdirSync(laptop.store).find((name) => /^index.*db$/.test(name)) as string);
  const earlier = readFileSync(index);
  const { id } = await laptop.send('alice', 'bob', 'Once', '--key k');
  laptop.write(index.slice(laptop.dir.length), earlier);
  expect(await laptop.send('alice', 'bob', 'Once', '--key k')).toMatchObject({ id, repeated: true });
  expect(await laptop.subjects('inbox --as bob')).toEqual(['Once']);
});

test('a recipient that has been silent for a day draws a warning', async () => {
  const { laptop } = await twoMachines();
  const later = laptop.write('later.cjs', 'const now = Date.now; Date.now = () => now() + 2 * 86400000;');
  const line = 'send --as alice --to bob --body x';
  expect((await laptop.run(line)).stderr).toBe('');
  expect((await laptop.run(line, { env: { NODE_OPTIONS: `--require ${later}` } })).stderr).toContain(
    'desk/bob: silent for over a day',
  );
});

test('attachments arrive exactly, and saving never replaces a file or follows a link', async () => {
  const { laptop, desk } = await twoMachines();
  const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, n) => n % 256));
  laptop.write('out/Picture 1.PNG', bytes);
  laptop.write('.bashrc', '');
  const { id } = await laptop.send('alice', 'bob', 'See', ['--attach', 'out/Picture 1.PNG', '--attach', '.bashrc']);
  expect((await desk.json(`read ${id} --as bob --save got`)).saved).toEqual(['got/Picture 1.PNG', 'got/_.bashrc']);
  expect(readFileSync(join(desk.dir, 'got/Picture 1.PNG')).equals(bytes)).toBe(true);

  for (const name of ['Picture 1.PNG', '_.bashrc']) rmSync(join(desk.dir, 'got', name));
  symlinkSync('../outside', join(desk.dir, 'got/_.bashrc'));
  expect((await desk.refusal(`read ${id} --as bob --save got --ack`)).message).toContain('already exists');
  expect(readdirSync(join(desk.dir, 'got'))).toEqual(['_.bashrc']);
  expect(existsSync(join(desk.dir, 'outside'))).toBe(false);
  expect((await desk.json('list --as bob')).unread).toBe(1);
});

test('`seat#track` reaches that track of that seat alone', async () => {
  const { laptop } = await oneMachine();
  for (const words of ['bob --track api', 'bob --track web', 'alice --track api'])
    await laptop.json(`register ${words}`);
  await laptop.send('admin', 'bob#api', 'For one');
  const unread = await Promise.all(
    ['bob --track api', 'bob --track web', 'alice --track api'].map((reader) =>
      laptop.subjects(`inbox --as ${reader}`),
    ),
  );
  expect(unread).toEqual([['For one'], [], []]);
  expect(await laptop.refusal('send --as admin --to bob#apj --body Hi')).toMatchObject({
    code: 'unknown_address',
    candidates: ['laptop/bob#api'],
  });
});

test('large attachments arrive whole, whether or not they shrink', async () => {
  const { world, laptop, desk } = await twoMachines();
  const files = {
    random: randomBytes(5_000_000),
    text: Buffer.from('A line.\n'.repeat(300_000)),
    small: Buffer.from('x'),
  };
  for (const [name, bytes] of Object.entries(files)) laptop.write(name, bytes);
  const { id } = await laptop.send('alice', 'bob', 'Files', '--attach random --attach text --attach small');
  await desk.json(`show ${id} --save got`);
  for (const [name, bytes] of Object.entries(files))
    expect(readFileSync(join(desk.dir, 'got', name)).equals(bytes), name).toBe(true);
  world.inRemote('fsck --strict');
});

test('a track that is declared again keeps what it had read', async () => {
  const { laptop } = await oneMachine();
  const [read] = [await laptop.send('alice', 'bob', 'Read'), await laptop.send('alice', 'bob', 'Unread')];
  expect(await laptop.subjects('list --as bob --track api')).toEqual(['Unread', 'Read']);
  await laptop.json(`ack ${read.id} --as bob --track api`);
  await laptop.json('track release api --as bob');
  expect(await laptop.subjects('list --as bob --track api')).toEqual(['Unread']);
  expect(await laptop.subjects('list --as bob --track web')).toEqual(['Unread', 'Read']);
});
