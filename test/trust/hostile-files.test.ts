import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { changeByHand, keyOf, recordFile, seatId } from '../support/by-hand.ts';
import { twoMachines } from '../support/team.ts';

test('an unknown field of an attachment is ignored, however deeply it nests', async () => {
  const { world, laptop, desk } = await twoMachines();
  const nested = JSON.parse(`${'['.repeat(1500)}${']'.repeat(1500)}`);
  const attachment = { name: 'a.txt', size: 1, sha256: '0'.repeat(64) };
  changeByHand(
    world,
    recordFile(keyOf(laptop), {
      kind: 'message',
      from: 'laptop/alice',
      to: ['desk/bob'],
      recipients: [seatId(keyOf(desk), 'bob')],
      subject: 'Deep',
      attachments: [{ ...attachment, nested }],
      body: 'x',
    }),
  );
  const [{ id }] = (await desk.json('inbox --as bob')).messages;
  expect((await desk.json(`read ${id} --as bob`)).attachments).toEqual([attachment]);
});

// Each would take far longer than the test is given, if a pattern went back over the text that it had read.
test('front matter that is made to be slow holds up no read', async () => {
  const { world, laptop, desk } = await twoMachines();
  changeByHand(world, {
    'messages/blank-lines.md': `---\n${'\n'.repeat(3_000_000)}to: bob\n---\nx\n`,
    'messages/spaces.md': `---\nto: bob\nsubject:${' '.repeat(30_000)}x\n${' y\n'.repeat(10_000)}---\nx\n`,
  });
  await laptop.send('alice', 'bob', 'Still works');
  expect(await desk.subjects('inbox --as bob')).toEqual(['Still works']);
  expect((await desk.json('status')).setAside).toBe(2);
});

test('megabytes of labels hold up no table', async () => {
  const { world, laptop, desk } = await twoMachines();
  const to = Array.from({ length: 900 }, (_, at) => `${at}${'é'.repeat(1990)}`);
  const message = { kind: 'message', from: 'laptop/alice', to, recipients: [], subject: 'Wide', body: 'x' };
  changeByHand(world, recordFile(keyOf(laptop), message));
  const { stdout } = await desk.run('history --all --format text', { env: { COLUMNS: '100' } });
  expect(stdout).toContain('Wide');
});

test('typed mail that was set aside for what it says is still reported after it is moved', async () => {
  const { world, desk } = await twoMachines();
  changeByHand(world, { 'messages/a.md': '---\nto: nobody\n---\nThe tests are red.\n' });
  changeByHand(world, (checkout) => checkout.git('mv messages/a.md messages/b.md'));
  expect((await desk.json('sync')).setAside).toMatchObject([{ path: 'messages/b.md' }]);
});

test('typed mail that was set aside for its name is delivered once it is renamed, and only once', async () => {
  const { world, desk } = await twoMachines();
  changeByHand(world, { 'messages/note.txt': '---\nto: bob\n---\nThe tests are red.\n' });
  changeByHand(world, (checkout) => checkout.git('mv messages/note.txt messages/note.md'));
  changeByHand(world, (checkout) => checkout.git('mv messages/note.md messages/red.md'));
  expect(await desk.subjects('inbox --as bob')).toEqual(['The tests are red.']);
  expect((await desk.json('status')).setAside).toBe(0);
});

test('a long chain of replies that comes in one commit, in no order, holds up no read', async () => {
  const { world, laptop, desk } = await twoMachines();
  const key = keyOf(laptop);
  const message = { kind: 'message', from: 'laptop/alice', to: ['desk/bob'], recipients: [seatId(keyOf(desk), 'bob')] };
  const files = {};
  let replyTo: string | undefined;
  for (let at = 1; at <= 2000; at++) {
    const file = recordFile(key, { ...message, subject: String(at), replyTo, body: 'x' });
    replyTo = basename(Object.keys(file).join(), '.md');
    Object.assign(files, file);
  }
  changeByHand(world, files);
  expect(await desk.subjects('inbox --as bob --limit 2')).toEqual(['1999', '2000']);
});
