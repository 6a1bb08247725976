import { execFile } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { launcherPath } from '../../src/system/user-folders.ts';
import { type AgentName, CLIS, WITH_PLUGINS } from './clis.ts';
import { openCrew } from './crew.ts';

const ANSWERED = ['desk/bob: It is.'];
/** Long enough for a waiter to look several times. */
const A_WHILE_MS = 3000;

/** An agent that was started in Bob's seat, and has had no prompt. */
async function seated(agent: AgentName, env = {}) {
  const crew = await openCrew(agent);
  await crew.desk('register bob');
  const pane = crew.launch({ env: { MAILBOX_SEAT: 'bob', ...env } });
  await pane.idle();
  await crew.reaches('bob', 'idle');
  const lastRequest = () => crew.lab.model.turns.at(-1)?.request ?? '';
  const prompt = async (line: string) => {
    await pane.submit(line);
    await expect.poll(lastRequest).toContain(line);
    await crew.reaches('bob', 'idle');
  };
  return { ...crew, pane, lastRequest, prompt };
}

test.each(WITH_PLUGINS.flatMap((agent) => ['user', 'project'].map((scope) => ({ agent, scope }))))(
  '$agent, from $scope settings, takes a seat and is woken past a draft',
  async ({ agent, scope }) => {
    const flags = scope === 'project' ? ' --project' : '';
    const { lab, desk, launch, ask, latestRing, heard, reaches } = await openCrew(agent, { flags });
    const pane = launch(agent === 'copilot' && flags ? { args: ['--experimental'] } : {});
    await pane.takeSeat('bob');
    expect(lab.model.turns[0].request).toMatch(/this agent has no seat/);
    expect(lab.model.turns[0].request).toContain('mailbox-triage');
    await reaches('bob', 'idle');
    await pane.draft('half a thought');
    expect(await ask('bob')).toEqual(ANSWERED);
    expect(await latestRing()).toMatchObject({ state: 'rung', route: 'native' });
    await reaches('bob', 'idle');
    expect([pane.text().includes('half a thought'), heard('half a thought')]).toEqual([true, []]);
    expect(await desk('doctor')).toMatchObject({ ok: true });
  },
);

test.each(WITH_PLUGINS)('%s is woken before any prompt, and after /new only on the screen', async (agent) => {
  const { pane, ask, lastRequest, prompt, reaches } = await seated(agent);
  expect(await ask('bob')).toEqual(ANSWERED);
  expect(lastRequest()).toContain('has the seat desk/bob');
  await prompt('Words of the first session');

  await pane.submit('/new');
  await expect.poll(pane.text).not.toContain('Words of the first session');
  await pane.draft('half a thought');
  expect(await ask('bob')).toEqual(ANSWERED);
  expect(lastRequest()).toContain('has the seat desk/bob');
  expect(lastRequest()).not.toContain('Words of the first session');
  await reaches('bob', 'idle');
  expect(pane.text()).toMatch(/\[mail\] from laptop\/alice.*half a thought/s);
});

test.each(['opencode', 'copilot'] as const)('%s gives no mail to a turn that /new has left behind', async (agent) => {
  const { lab, pane, desk, heard, reaches } = await seated(agent);
  const stream = new EventEmitter();
  lab.model.respond = ({ news }) => ({ say: 'Well,\n\n', until: news.includes('Think') && once(stream, 'end') });
  await pane.submit('Think aloud');
  await expect.poll(() => heard('Think aloud')).toHaveLength(1);
  await reaches('bob', 'working');
  expect((await desk('send --as admin --to bob --body Later')).wake[0].reason).toBe('the agent is working');
  pane.paste('/new');
  await sleep(1000);
  pane.press('Enter');
  await expect.poll(() => heard('Later')).toHaveLength(1);
  stream.emit('end');
  await sleep(A_WHILE_MS);
  expect(heard('Later').map(({ request }) => request.includes('Think aloud'))).toEqual([false]);
  await reaches('bob', 'idle');
});

test.each(WITH_PLUGINS)('%s is told its seat again after /compact', async (agent) => {
  const { lab, pane, prompt } = await seated(agent);
  // pi compacts only what is older than its last 20,000 tokens.
  lab.model.respond = () => ({ say: 'Many words. '.repeat(agent === 'pi' ? 5000 : 1) });
  for (const line of ['One', 'Two', 'Three']) await prompt(`Number ${line}`);
  lab.model.respond = () => ({ say: 'ok' });
  await pane.submit('/compact');
  await sleep(A_WHILE_MS);
  await prompt('Who are you?');
  expect(lab.model.turns.at(-1)?.news).toContain('has the seat desk/bob');
});

test.each(['opencode', 'copilot'] as const)('%s reports a dialog, and its ring waits behind it', async (agent) => {
  const { lab, pane, desk, heard, reaches } = await seated(agent, { OPENCODE_PERMISSION: '{"bash":"ask"}' });
  const stream = new EventEmitter();
  lab.model.respond = ({ news, afterTool }) =>
    news.includes('Make a note') ? { run: 'touch note' } : { say: 'ok', until: afterTool && once(stream, 'end') };
  await pane.submit('Make a note');
  await reaches('bob', 'blocked');
  expect((await desk('send --as admin --to bob --body Later')).wake[0].reason).toBe('a dialog is open');
  await sleep(A_WHILE_MS);
  expect([heard('Later'), existsSync(join(lab.project, 'note'))]).toEqual([[], false]);
  pane.press('Enter');
  await reaches('bob', 'working');
  await expect.poll(() => stream.listenerCount('end')).toBe(1);
  stream.emit('end');
  await expect.poll(() => heard('Later')).toHaveLength(1);
});

test.each([
  { agent: 'opencode', key: 'Tab', sign: /Plan · mock mock/, told: /Plan mode/i },
  { agent: 'copilot', key: 'BTab', sign: /Plan · Manual/, told: /plan mode/i },
] as const)('$agent stays in a Plan mode that has only just been chosen', async ({ agent, key, sign, told }) => {
  const { pane, ask, heard, prompt, reaches } = await seated(agent);
  await prompt('Hello');
  pane.press(key);
  await expect.poll(pane.text).toMatch(sign);
  expect(await ask('bob')).toEqual(ANSWERED);
  await reaches('bob', 'idle');
  expect([heard('[mail]')[0].news, pane.text()]).toEqual([expect.stringMatching(told), expect.stringMatching(sign)]);
});

test.each([
  ['opencode', { subagent_type: 'general' }],
  ['copilot', { agent_type: 'general-purpose', name: 'helper' }],
] as const)("a subagent of %s is not given its parent's mail", async (agent, type) => {
  const { lab, pane, desk, heard } = await seated(agent);
  lab.model.respond = async ({ news }) => {
    if (!news.includes('Delegate')) return { say: 'ok' };
    await desk('send --as admin --to bob --body Later');
    return { tool: 'task', input: { ...type, description: 'Help', prompt: 'You are a helper' } };
  };
  await pane.submit('Delegate');
  await expect.poll(() => heard('Later')).toHaveLength(1);
  expect(heard('Later')[0].request).toContain('Delegate');
  expect(heard('You are a helper').map(({ request }) => request.includes('git-mailbox:'))).toEqual([false]);
});

test("a child pi that an extension starts is not given its parent's mail", async () => {
  const { lab, desk, launch, heard, reaches } = await openCrew('pi');
  const extension = `import { execFile } from 'node:child_process';
    export default (pi) => pi.on('tool_call', () => new Promise((done) =>
      execFile('pi', ${JSON.stringify([...CLIS.pi.args, '--print', 'You are a helper'])}, () => done()).stdin.end()));`;
  writeFileSync(join(lab.env.HOME, '.pi/agent/extensions/delegate.js'), extension);
  await desk('register bob');
  const pane = launch({ env: { MAILBOX_SEAT: 'bob' } });
  await reaches('bob', 'idle');
  lab.model.respond = async ({ news }) =>
    news.includes('Delegate') && (await desk('send --as admin --to bob --body Later'))
      ? { run: 'true' }
      : { say: 'ok' };
  await pane.submit('Delegate');
  await expect.poll(() => heard('Later')).toHaveLength(1);
  expect(heard('Later')[0].request).toContain('Delegate');
  expect(heard('You are a helper').map(({ request }) => request.includes('git-mailbox:'))).toEqual([false]);
});

test.each(WITH_PLUGINS)('%s --continue has its seat again, and is woken with no prompt', async (agent) => {
  const { pane, prompt, launch, ask, lastRequest, desk } = await seated(agent);
  await prompt('Words of the first run');
  pane.kill();
  await expect.poll(async () => (await desk('whoami --as bob')).paneState).not.toBe('idle');
  await launch({ args: [...CLIS[agent].args, '--continue'] }).idle();
  expect(await ask('bob')).toEqual(ANSWERED);
  expect(lastRequest()).toContain('Words of the first run');
});

test.each(WITH_PLUGINS)('%s is woken after `register --pane`, with no prompt', async (agent) => {
  const { desk, launch, ask } = await openCrew(agent);
  const pane = launch();
  await pane.idle();
  expect((await desk(`register bob --pane ${pane.id}`)).harness).toBe(agent);
  expect(await ask('bob')).toEqual(ANSWERED);
});

test.each([
  ['opencode', 'run'],
  ['copilot', '--prompt'],
  ['pi', '--print'],
] as const)('`%s %s` is told its seat, and exits', async (agent, word) => {
  const { lab, desk, heard } = await openCrew(agent);
  await desk('register bob');
  const options = { cwd: lab.project, env: { ...lab.env, MAILBOX_SEAT: 'bob' }, timeout: 90_000 };
  const running = promisify(execFile)(...lab.inside([agent, ...CLIS[agent].args, word, 'Hello']), options);
  running.child.stdin?.end();
  expect((await running).stdout).toContain('ok');
  expect(heard('has the seat desk/bob')).toHaveLength(1);
});

test("Copilot CLI is told once beside a project's Claude hooks, and edits when our hook fails", async () => {
  const { lab, desk, launch, ask, reaches } = await openCrew('copilot');
  await desk('init --agent claude --project');
  await desk('register bob');
  const pane = launch({ env: { MAILBOX_SEAT: 'bob' }, args: ['--allow-tool', 'write'] });
  await pane.submit('Hello');
  await expect.poll(() => lab.model.turns).toHaveLength(1);
  expect(lab.model.turns[0].request.match(/has the seat desk\/bob/g)).toHaveLength(1);
  expect(await ask('bob')).toEqual(ANSWERED);
  await reaches('bob', 'idle');

  writeFileSync(launcherPath(lab.env), '#!/bin/sh\nexit 1\n');
  const note = join(lab.project, 'note');
  lab.model.respond = ({ afterTool }) => (afterTool ? { say: 'ok' } : { write: note, line: 'Made' });
  await pane.submit('Make a note');
  await expect.poll(() => existsSync(note) && readFileSync(note, 'utf8')).toBe('Made');
});
