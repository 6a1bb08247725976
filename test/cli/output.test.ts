import { execFileSync } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { decode } from '@toon-format/toon';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { oneMachine, useWorld } from '../support/team.ts';
import type { Clone } from '../support/world.ts';

/** Runs a shell line on a terminal of that width. */
function onTerminal(clone: Clone, line: string, env = {}) {
  const options = {
    cwd: clone.dir,
    env: { ...clone.env, TERM: 'xterm', SHELL: '/bin/sh', ...env },
    encoding: 'utf8',
  } as const;
  return execFileSync('script', ['-qec', `stty cols 60; ${line}`, '/dev/null'], options).replaceAll('\r', '');
}

test('a pipe gets TOON, with the next command on stderr', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'x', ['--subject', 'Yes, "no": 1']);
  const { stdout, stderr } = await laptop.run('inbox --as bob');
  expect(decode(stdout)).toMatchObject({
    messages: [{ id, subject: 'Yes, "no": 1', read: false }],
    summary: '1 message (1 unread)',
  });
  expect(stderr).toBe(`To read and ack: mailbox claim ${id} --as bob\n`);
});

test.runIf(process.platform === 'linux')(
  'a terminal gets a table that fits, in colour unless NO_COLOR is set',
  async () => {
    const { laptop } = await oneMachine();
    await laptop.send('alice', 'bob', '表の設計について 🎉 '.repeat(9), '--salience high');
    const coloured = onTerminal(laptop, 'mailbox inbox --as bob 2>/dev/null');
    const plain = onTerminal(laptop, 'mailbox inbox --as bob 2>/dev/null', { NO_COLOR: '1' });
    expect(coloured).not.toBe(plain);
    expect(stripVTControlCharacters(coloured)).toBe(plain);
    expect(plain).toMatch(/just now +laptop\/\S+ +high +表の.*…\n1 message \(1 unread\)\n$/);
    expect(Math.max(...plain.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(60);
  },
);

test.runIf(process.platform === 'linux')(
  'a person at a terminal is admin straight after init, and is told so',
  async () => {
    const laptop = await useWorld().machine('laptop');
    const screen = onTerminal(laptop, 'mailbox send --to admin --body "Note to self"; mailbox inbox', {
      NO_COLOR: '1',
    });
    expect(screen).toContain('Acting as laptop/admin');
    expect(screen).toContain('1 message (1 unread)');
    expect(() => onTerminal(laptop, 'mailbox inbox', { CLAUDECODE: '1' })).toThrow();
  },
);

test.runIf(process.platform === 'linux')(
  'a person at a terminal is pointed to the mail in their own name',
  async () => {
    const laptop = await useWorld().machine('laptop', 'alice', 'ben --standing');
    const { id } = await laptop.send('alice', 'ben', 'CSV or JSON?', '--reply required');
    const screen = onTerminal(laptop, `mailbox inbox; mailbox reply ${id} --body CSV || true`, { NO_COLOR: '1' });
    expect(screen).toContain('ben has 1 unread, and owes 1 answer. To see that mail, add --as ben.');
    expect(screen).toContain('It is for ben, so pass --as ben.');
  },
);

test('the envelope says who, what was measured, and how to reply', async () => {
  const { laptop } = await oneMachine();
  const plain = await laptop.send('alice', 'bob', 'One\n\nTwo');
  const measured = await laptop.send('alice', 'bob', 'x', ['--measured', 'the timings', '--reply', 'none']);
  const { stdout } = await laptop.run(`read ${plain.id} --as bob`);
  expect(stdout).toMatch(
    /^=== message \w+ ===\nFrom: laptop\/alice \(code: main at \w{8}\)\nTo: laptop\/bob\nSubject: One\n/,
  );
  expect(stdout).toContain('Measured: nothing\n');
  expect(stdout).toContain(
    `mailbox reply ${plain.id} --body "…" --as bob\n| One\n| \n| Two\n=== end of message ${plain.id}`,
  );
  expect((await laptop.run(`read ${measured.id} --as bob`)).stdout).toContain(
    'Measured: the timings\nReply: none wanted',
  );
});

test('with no remote, output says that mail is local', async () => {
  const alone = useWorld().folder('alone');
  alone.git('init');
  await alone.json('init');
  expect(await alone.send('admin', 'admin', 'x')).toMatchObject({ sync: 'local' });
  expect((await alone.run('inbox --as admin')).stderr).toContain('Mail is local');
  expect(await alone.json('')).toMatchObject({ remote: null, unread: 1, unpushed: 0 });
});

test('git log reads as the conversation', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.send('alice', 'bob', 'Split it?', ['--subject', 'Schema plan', '--thread', 'schema']);
  await laptop.json(`ack ${id} --as bob`);
  await laptop.json(['reply', id, '--as', 'bob', '--body', 'Yes.']);
  const titles = [
    'laptop/bob: bob → alice: Re: Schema plan — Yes.',
    'laptop/bob: bob acked alice: Schema plan',
    'laptop/alice: alice → bob: Schema plan',
  ];
  expect((await laptop.run(['log', '-3', '--format=%an: %s'])).stdout.trim().split('\n')).toEqual(titles);
  await laptop.json('sync');
  const log = (...words: string[]) => laptop.git(['log', '--format=%an: %s', ...words]).split('\n');
  expect(log('mail', '--grep', 'Thread: schema')).toEqual(titles);
  expect(log('mail', '--grep', id, '--author', 'bob')).toEqual(titles.slice(0, 2));
  expect(log('mail', '--', 'messages')).toEqual([titles[0], titles[2]]);
  expect(log('mail', '--invert-grep', '-F', '--grep', '[skip ci]')).toEqual(['']);
  expect((await laptop.json('log -1 -- messages')).commits).toMatchObject([{ author: 'laptop/bob' }]);
});

test('escape codes in a commit reach the log as text', async () => {
  const { world, laptop } = await oneMachine();
  const byHand = world.mailCheckout();
  byHand.commit({ 'note.txt': 'In \x1b[2J a file' }, 'A \x1b]0;title\x07 and \x1b[8m more');
  byHand.git('push');
  const { stdout } = await laptop.run('log -1 -p --color=always');
  expect(stdout).toContain('A \\u{1b}]0;title\\u{7} and');
  expect(stdout).not.toContain('\x1b');
  for (const line of ['log --nonsense', 'log --json --nonsense'])
    expect(await laptop.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining('--nonsense') });
});

test('--body - reads stdin', async () => {
  const { laptop } = await oneMachine();
  const { id } = await laptop.json('send --as alice --to bob --body -', { input: 'Piped\n' });
  await laptop.json(`reply ${id} --as bob --body=-`, { input: 'Back' });
  expect(await laptop.subjects('search --all piped back')).toEqual(['Re: Piped']);
  expect((await laptop.refusal('send --as alice --to bob --body -')).message).toContain('body is empty');
  expect((await laptop.refusal('send --as alice --to bob --body - --attach -')).message).toContain('only once');
});

test('a failure is said once, however often a command meets it', async () => {
  const { world, laptop } = await oneMachine();
  await laptop.send('alice', 'bob', 'Hello');
  const lines = ['status', 'status --format text', 'sync', 'init', 'register carol', 'take --as bob', 'show zzzz'];
  await world.offline(async () => {
    for (const line of [...lines, 'ack --all --as bob --require-sync', 'send --as bob --all --body x --require-sync']) {
      const { stdout, stderr } = await laptop.run(line);
      expect((stdout + stderr).match(/cannot be reached|fatal:/g), line).toEqual(['cannot be reached', 'fatal:']);
    }
  });
  expect((await world.offline(() => laptop.json('register dave'))).problem.message).toContain('cannot be reached');
});

test('a pipe leaves out what is as usual, and a table names only the first of many recipients', async () => {
  const laptop = await useWorld().machine('laptop', 'alice', 'bob', 'carol', 'dave');
  const sent = decode((await laptop.run('send --as alice --all --body Hello')).stdout);
  expect(Object.keys(sent as object)).toEqual(['sent', 'id', 'to', 'subject', 'sync', 'wake']);
  const columns = async () => /\{(.*)\}/.exec((await laptop.run('inbox --as bob')).stdout)?.[1];
  expect(await columns()).toBe('id,from,subject,thread,read,date');
  await laptop.send('alice', 'bob', 'Now', '--salience high');
  expect(await columns()).toBe('id,from,subject,thread,read,date,salience');
  expect((await laptop.json('inbox --as carol')).messages).toMatchObject([{ salience: 'normal', verified: true }]);
  expect((await laptop.run('history --all --format text')).stdout).toMatch(
    / laptop\/bob, laptop\/carol and 1 more +Hello/,
  );
  await laptop.json('register a-worker-with-a-long-name');
  await laptop.json('send --as alice --all --body Wider');
  expect((await laptop.run('history --all --format text')).stdout).toMatch(/ {2}laptop\/[\w-]+ and 3 more +Wider/);
});
