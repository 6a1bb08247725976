import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { PACKAGE_ROOT } from '../support/world.ts';
import { contextIn, hooksOf, seated } from './session.ts';

const saying = (words: string) => expect.stringContaining(words);
const context = (hookEventName: string) => (text: unknown) => ({
  hookSpecificOutput: { hookEventName, additionalContext: text },
});
const block = (reason: unknown) => ({ decision: 'block', reason });
const ALREADY_CONTINUED = { stop_hook_active: true, loop_count: 1 };

const PROTOCOLS = {
  claude: {
    SessionStart: context('SessionStart'),
    UserPromptSubmit: context('UserPromptSubmit'),
    Stop: context('Stop'),
  },
  codex: { SessionStart: context('SessionStart'), UserPromptSubmit: context('UserPromptSubmit'), Stop: block },
  gemini: { SessionStart: context('SessionStart'), BeforeAgent: context('BeforeAgent'), AfterAgent: block },
  'cursor-agent': {
    sessionStart: (text: unknown) => ({ additional_context: text }),
    beforeSubmitPrompt: (text: unknown) => ({ continue: true, additional_context: text }),
    stop: (text: unknown) => ({ followup_message: text }),
  },
};

test.for(['claude', 'codex', 'gemini', 'cursor-agent'] as const)(
  '%s hears of its seat at the start, of new mail once, and is continued once',
  async (program) => {
    const { laptop, hook } = await seated(program);
    const [[start, atStart], [prompt, atPrompt], [stop, atStop]] = Object.entries(PROTOCOLS[program]);
    await laptop.send('alice', 'bob', 'First', '--reply required --no-nudge');
    expect(await hook(start)).toEqual(atStart(saying('laptop/bob, with 1 unread message and 1 answer owed')));
    expect(await hook(prompt)).toBeUndefined();

    await laptop.send('alice', 'bob', 'Second');
    const news = await hook(prompt);
    expect(news).toEqual(atPrompt(expect.stringMatching(/1 new message.*alice: Second/s)));
    expect(JSON.stringify(news)).toContain(program === 'codex' ? 'MCP tool claim' : 'mailbox claim ring-');

    await laptop.send('alice', 'bob', 'Third');
    expect(await hook(stop)).toEqual(atStop(expect.stringMatching(/1 new message.*alice: Third/s)));
    await laptop.send('alice', 'bob', 'Fourth');
    expect(await hook(stop, ALREADY_CONTINUED)).toBeUndefined();
    expect(await hook(prompt)).toEqual(atPrompt(saying('Fourth')));
    await laptop.send('alice', 'bob', 'Fifth', '--no-nudge');
    expect(await hook(stop)).toBeUndefined();
  },
);

test('500 long messages take under 4,000 characters, and once acked are not mentioned', async () => {
  const { laptop, bob, hook } = await seated();
  const { openMailbox } = createRequire(import.meta.url)(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));
  const mailbox = await openMailbox({ cwd: laptop.dir, env: laptop.env, as: 'alice' });
  const message = { to: 'bob', subject: '"'.repeat(190), body: 'word '.repeat(4000), nudge: false };
  await Promise.all(Array.from({ length: 500 }, (_, n) => mailbox.send({ ...message, body: message.body + n })));
  await mailbox.close();

  for (const [event, way] of [
    ['UserPromptSubmit', 'mailbox claim ring-'],
    ['SessionStart', 'mailbox list'],
  ]) {
    const answer = await hook(event);
    expect(JSON.stringify(answer).length).toBeLessThan(4000);
    expect(contextIn(answer)).toMatch(new RegExp(`500 .*more.*${way}`, 's'));
  }
  await bob.json('ack --all');
  for (const event of ['UserPromptSubmit', 'Stop', 'UserPromptSubmit']) expect(await hook(event)).toBeUndefined();
});

test('after a compaction or a clearing it is told its seat again, and an idle agent keeps its ring', async () => {
  const { laptop, bob, hook } = await seated();
  await hook('SessionStart');
  await laptop.send('alice', 'bob', 'During the compaction');
  expect(contextIn(await hook('SessionStart', { source: 'compact' }))).toContain('laptop/bob');
  expect(contextIn(await hooksOf(bob, 'new-session')('SessionStart', { source: 'clear' }))).toContain('laptop/bob');
  expect((await laptop.json('messages')).messages[0].wake).toBe('held');
});

test.for([
  ['PreCompress', { trigger: 'manual' }],
  ['SessionStart', { source: 'clear' }],
] as const)('Gemini CLI takes no context at %s, so its next prompt tells it its seat', async ([event, payload]) => {
  const { laptop, hook } = await seated('gemini');
  await laptop.send('alice', 'bob', 'Meanwhile');
  expect(await hook(event, payload)).toBeUndefined();
  expect(contextIn(await hook('BeforeAgent'))).toMatch(/has the seat laptop\/bob.*Meanwhile/s);
  expect(await hook('BeforeAgent')).toBeUndefined();
});

test('it is silent with no repository, mailbox or seat, but invites an agent once to take a seat', async () => {
  const world = useWorld();
  for (const place of [world.folder('nowhere'), world.clone('no-mailbox')])
    expect(await hooksOf(await startAgent(place, 'claude'))('SessionStart')).toBeUndefined();
  const laptop = await world.machine('laptop');
  expect(await laptop.run('hook')).toEqual({ code: 0, stdout: '', stderr: '' });
  const hook = hooksOf(await startAgent(laptop, 'claude'));
  expect(contextIn(await hook('SessionStart'))).toMatch(/^[^\n]*`mailbox register <identity>` takes one\.$/);
  for (const event of ['UserPromptSubmit', 'Stop', 'Rewake']) expect(await hook(event)).toBeUndefined();
});

test('misuse exits 1, never 2, and a broken payload is taken as none', async () => {
  const { laptop, bob } = await seated();
  expect((await laptop.refusal('hook --event PostToolUse')).message).toContain('Nothing runs after each tool call');
  for (const words of ['--event AfterTool', '--event Nonsense', '--harness vim', '--nonsense'])
    expect(await bob.run(`hook ${words}`)).toMatchObject({ code: 1, stdout: '' });
  for (const input of ['{', 'null', '[1]', '{"session_id":7,"cwd":{}}'])
    expect(await bob.run('hook', { input })).toMatchObject({ code: 0, stdout: saying('laptop/bob') });
});

test('it never goes to the remote', async () => {
  const { laptop, hook } = await seated();
  await laptop.world.machine('desk', 'carol').then((desk) => desk.send('carol', 'bob', 'Not fetched'));
  expect(contextIn(await hook('SessionStart'))).toContain('0 unread');
  expect(await hook('Stop')).toBeUndefined();
  await laptop.json('sync');
  expect(contextIn(await hook('Stop'))).toContain('Not fetched');
});

test.each(['at its first hook', 'at a later one'])(
  'a backlog is counted whole %s, and its ring has the latest',
  async (when) => {
    const laptop = await useWorld().machine('laptop', 'alice', 'bob');
    const hook = async () => (await laptop.run('hook --as bob --event UserPromptSubmit')).stdout;
    if (when === 'at a later one') await hook();
    const { openMailbox } = createRequire(import.meta.url)(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));
    const mailbox = await openMailbox({ cwd: laptop.dir, env: laptop.env, as: 'alice' });
    await Promise.all(Array.from({ length: 1003 }, (_, n) => mailbox.send({ to: 'bob', body: `Number ${n}` })));
    await mailbox.close();
    const told = await hook();
    expect(told).toMatch(/1003 new messages.*Number 1002.*and 993 more/);
    expect(await hook()).toBe('');
    expect(await laptop.json('list --as bob --limit 1')).toMatchObject({ unread: 1003 });
  },
);
