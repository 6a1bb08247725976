import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '@toon-format/toon';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toJson, toToon } from '../../src/output/data.ts';
import { envelope } from '../../src/output/envelope.ts';
import { terminal } from '../../src/output/terminal.ts';
import { byCommand } from '../../src/output/wording.ts';
import { INDEX_FILE } from '../../src/store/store.ts';
import { openMailbox } from '../../src/surfaces/library.ts';
import { changeByHand, pathOf } from '../support/by-hand.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import { anyText, someText } from './arbitraries.ts';

const seed = 20270102;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they must not be there
const DANGEROUS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202e]|<\/?system-reminder/;

test('any text survives a send, a rebuilt index and a read exactly, and stays out of the commit structure', async () => {
  const { laptop } = await oneMachine();
  const mailbox = await openMailbox({ cwd: laptop.dir, env: laptop.env, offline: true });
  const drafts = fc.sample(
    fc.record({ body: someText, subject: someText, thread: someText, measured: someText, summary: someText }),
    { seed, numRuns: 200 },
  );
  const before = laptop.tip();
  const sent = await Promise.all(drafts.map((draft) => mailbox.send({ as: 'alice', to: 'bob', ...draft })));
  rmSync(join(laptop.store, INDEX_FILE));
  for (const [n, draft] of drafts.entries()) {
    const id = sent[n]?.id as string;
    expect(await mailbox.read(id, { as: 'bob' })).toMatchObject({ ...draft, from: 'laptop/alice', verified: true });
    expect(
      (await mailbox.history({ all: true, thread: draft.thread })).messages.map((message) => message.id),
    ).toContain(id);
    await mailbox.search(draft.body, { as: 'bob' });
  }
  await mailbox.close();

  const commits = (await laptop.run(`log -z --format=%B ${before}..`)).stdout.split('\0').slice(0, -1);
  expect(commits).toHaveLength(drafts.length);
  for (const commit of commits) {
    expect(commit).toMatch(/^alice → bob: .*\n\n\[skip ci\]\n\nMessage: \w{16}\nThread: .*\n$/);
    expect(commit).not.toMatch(DANGEROUS);
  }
});

test('no text escapes the envelope, a table, TOON or JSON', () => {
  const id = '0123456789abcdef';
  const texts = fc.record({
    from: someText,
    subject: anyText,
    thread: anyText,
    measured: anyText,
    codeBranch: anyText,
    body: anyText,
  });
  const rest = {
    id,
    to: ['a/b'],
    toTracks: [],
    date: '',
    reply: 'optional',
    salience: 'normal',
    verified: false,
    attachments: [],
  };
  fc.assert(
    fc.property(texts, (fields) => {
      const text = envelope({ ...rest, ...fields } as never, byCommand(''));
      expect(text).not.toMatch(DANGEROUS);
      const shape = text.split('\n').map((line) => /^(===|\||[A-Z]\w+:)/.exec(line)?.[1]);
      expect(shape.join('')).toMatch(/^===From:Unverified:To:(Subject:)?(Thread:)?(Measured:)?Reply:\|+===$/);

      const table = terminal(80, false).table(['A', 'B'], [['a', fields.subject]]);
      expect(table.split('\n')).toHaveLength(2);
      const toon = toToon({ messages: [fields], total: 1 });
      expect(table + toon).not.toMatch(DANGEROUS);
      expect(decode(toon)).toMatchObject({ messages: [{}], total: 1 });
      expect(JSON.parse(toJson(fields))).toEqual({ ...fields });
    }),
    { seed, numRuns: 1000 },
  );
});

test('no file on the branch can make a read throw, or pass for signed mail', async () => {
  const { world, laptop, desk } = await twoMachines();
  const { id } = await laptop.send('alice', 'bob', 'Honest');
  const signed = world.inRemote(['show', `mail:${pathOf(world, id)}`]);
  const spliced = (file: string) =>
    fc
      .tuple(fc.nat(file.length), fc.nat(20), anyText)
      .map(([at, cut, text]) => file.slice(0, at) + text + file.slice(at + cut));
  const content = fc.oneof(
    anyText,
    fc.uint8Array().map(Buffer.from),
    spliced(signed),
    spliced('---\nto: [bob]\nsubject: "x"\nreply: none\n---\nBody\n'),
  );
  const name = fc.tuple(
    fc.constantFrom('messages', 'messages', 'roster', 'receipts', 'attachments'),
    fc.string({ maxLength: 8 }),
  );
  const files = fc.sample(fc.tuple(name, content), { seed, numRuns: 600 });
  changeByHand(
    world,
    Object.fromEntries(
      files.map(([[folder, stem], bytes], n) => [`${folder}/${n}${stem.replace(/[/\\]/g, '\n')}.md`, bytes]),
    ),
  );

  const { messages } = await desk.json('inbox --as bob --limit 0');
  expect(messages.filter(({ verified }: { verified: boolean }) => verified)).toMatchObject([{ id }]);
  expect(messages.length).toBeGreaterThan(1);
  for (const line of [
    'history --all',
    'search --all body',
    'messages',
    'seats',
    'status',
    'sync',
    'inbox --as bob --format text',
  ]) {
    const { code, stdout, stderr } = await desk.run(line);
    expect(code, line).toBe(0);
    expect(stdout + stderr).not.toMatch(DANGEROUS);
  }
});
