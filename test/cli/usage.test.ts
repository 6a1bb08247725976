import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { loadCommands } from '../../src/surfaces/cli/command-table.ts';
import { oneMachine, useWorld } from '../support/team.ts';

test('every command has help with an example, even outside a repository', async () => {
  const nowhere = useWorld().folder('nowhere');
  const overview = await nowhere.run('--help');
  for (const [name] of await loadCommands()) {
    expect(overview.stdout).toMatch(new RegExp(`^ +${name} `, 'm'));
    const { stdout } = await nowhere.run([name, '--help']);
    expect(stdout).toMatch(new RegExp(`Examples\\n +\\$ mailbox ${name}`));
    expect((overview.stdout + stdout).match(/^.{81,}/gm)).toBeNull();
  }
  expect(overview.stdout.match(/^ {2}[a-z]+ /gm)).toHaveLength((await loadCommands()).length);
  expect(overview.stdout).toMatch(/\nWrite mail\n +send .*\nPlumbing\n.* courier /s);
  expect((await nowhere.run('help list')).stdout).toMatch(/\nCompare\n +inbox .*\n +list .*\n +tray /);
  expect((await nowhere.run('--version')).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test('outside a repository, and before init, the error says what to run', async () => {
  const world = useWorld();
  const outside = await world.folder('nowhere').refusal('inbox');
  expect(outside).toMatchObject({ code: 'not_a_repository', message: expect.stringContaining('mailbox init') });
  const early = await world.clone('early').refusal('inbox');
  expect(early).toMatchObject({ code: 'not_initialised', message: expect.stringContaining('mailbox init') });
});

test('misuse is refused with exit 1 and the way out, and writes nothing', async () => {
  const { laptop } = await oneMachine();
  const before = laptop.tip();
  const send = 'send --as alice --to bob';
  for (const [line, words] of [
    ['sned', 'Did you mean send'],
    ['inbox --unraed', 'Did you mean --unread'],
    ['inbox -unread', 'Did you mean --unread'],
    ['inbox --as bob --limit ten', 'whole number'],
    ['inbox --as bob --unread=no', 'takes no value'],
    ['inbox --as bob --format xml', 'text, toon, json'],
    ['read', 'needs <id>'],
    [send, 'exactly one of --body'],
    [`${send} --body x --body-file y`, 'exactly one of --body'],
    [`${send} --body`, 'needs a value'],
    [`${send} --body=`, 'body is empty'],
    [`${send} --body two words`, 'in quotes'],
    [`${send} --body x --body y`, 'given twice'],
    [`${send} --body-file missing.md`, 'Cannot read missing.md'],
    [`${send} --body x --all`, 'either --to'],
    [`${send} --body x --reply maybe`, 'required, optional, none'],
    [`${send} --body x --salience loud`, 'normal, high'],
    [`${send} --reply --body x`, '--reply needs a value'],
    ['reply k3v9 Yes', '--body'],
    ['send --as alice --body x', 'either --to'],
    ['ack --as bob', 'one or more ids'],
    ['history --as bob --since 01/02/2027', 'not a time'],
    ['await --as bob --thread t --timeout 5x', 'a duration such as'],
    ['read k3v9 --as bob --save -', 'must be a path'],
    ['key revoke --machine desk', 'key revoke <machine>'],
    ['watch --events --from bob', 'not for --events'],
    ['wake', 'needs <list|show'],
    ['register a/b', 'cannot be an identity'],
    ['register all', 'every agent'],
  ] as const) {
    expect(await laptop.refusal(line), line).toMatchObject({ code: 'usage', message: expect.stringContaining(words) });
  }
  expect(laptop.tip()).toBe(before);
});

test('what is typed arrives as it was typed', async () => {
  const { laptop } = await oneMachine();
  for (const body of ['007', '1e3', '- item', '--help', '--', '-h', 'true', 'a=b', ':', '["x"]']) {
    const { id } = await laptop.json([
      'send',
      '--no-nudge',
      '--body',
      body,
      '--to',
      'bob',
      '--as=alice',
      '--subject',
      '',
    ]);
    expect(await laptop.json(`read --ack ${id} --as bob`)).toMatchObject({ body, subject: body });
  }
  expect(await laptop.subjects('search --all 007 --thread= --since 1h30m')).toEqual(['007']);
  expect((await laptop.run('inbox --as bob --format JSON')).stdout).toMatch(/^\{/);
});

test('a time takes a unit, and a bare number is what the flag says', async () => {
  const { laptop } = await oneMachine();
  for (const timeout of ['60', '60ms', '0.06s', '0.001m'])
    expect((await laptop.refusal(`await --as bob --thread t --timeout ${timeout} --max-wait 3d`)).message).toContain(
      'after 60 ms',
    );
  for (const pause of ['0.05', '50ms'])
    expect((await laptop.run(`await --as bob --thread t --timeout 2h --max-wait ${pause}`)).code).toBe(0);
});

test('a caller with no seat, or a mistyped one, is never given another', async () => {
  const { laptop } = await oneMachine();
  const before = laptop.tip();
  expect(await laptop.refusal('send --to bob --body x')).toMatchObject({
    code: 'no_seat',
    candidates: ['admin', 'alice', 'bob'],
  });
  expect((await laptop.refusal('inbox --as alcie')).message).toContain('Did you mean alice?');
  expect((await laptop.refusal('inbox', { env: { MAILBOX_SEAT: 'alcie' } })).code).toBe('no_seat');
  expect((await laptop.refusal('inbox --as desk/alice')).code).toBe('no_seat');
  expect((await laptop.refusal('inbox --as=')).code).toBe('no_seat');
  expect(laptop.tip()).toBe(before);
});

test('--as comes before MAILBOX_SEAT, and names are typed in any case', async () => {
  const { laptop } = await oneMachine();
  const env = { MAILBOX_SEAT: 'Bob' };
  expect(await laptop.json('whoami', { env })).toMatchObject({ seat: 'laptop/bob', source: 'MAILBOX_SEAT' });
  expect(await laptop.json('whoami --as LAPTOP/Alice', { env })).toMatchObject({
    seat: 'laptop/alice',
    source: '--as',
  });
  const { id } = await laptop.json('send --from alice --to BOB --body hello', { env });
  expect(await laptop.json(`read ${id.toUpperCase()}`, { env })).toMatchObject({
    from: 'laptop/alice',
    to: ['laptop/bob'],
  });
});

test('bash completes commands, flags and their choices', async () => {
  const nowhere = useWorld().folder('nowhere');
  const { stdout } = await nowhere.run('completion bash');
  const complete = (...words: string[]) =>
    execFileSync(
      'bash',
      [
        '-c',
        `${stdout}\nCOMP_WORDS=(mailbox "$@"); COMP_CWORD=$#; _mailbox; echo "\${COMPREPLY[*]}"`,
        'bash',
        ...words,
      ],
      { encoding: 'utf8' },
    ).trim();
  expect(complete('ret')).toBe('retract retire');
  expect(complete('send', '--bo')).toBe('--body --body-file');
  expect(complete('send', '--reply', '')).toBe('required optional none');
  expect(complete('wake', 'd')).toBe('discard');
});
