import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, expect, test } from 'vitest';
import { HARNESSES, harnessRunning } from '../../src/harnesses/all.ts';
import type { HookMoment, HookProtocol } from '../../src/harnesses/harness.ts';
import { composerHolds, readScreen } from '../../src/harnesses/read-screen.ts';
import type { Scope } from '../../src/harnesses/settings.ts';
import { agentSetup } from '../../src/setup/agent.ts';
import { readIfPresent } from '../../src/system/files.ts';
import { launcherPath } from '../../src/system/user-folders.ts';
import { type AgentName, WITH_SCREENS } from './clis.ts';
import { type Lab, openLab } from './lab.ts';

interface Call {
  event: string;
  payload?: Record<string, unknown>;
  ancestors: string[][];
  variables?: string[];
}

const RECORDER = `#!/bin/sh\nexec "${process.execPath}" "${join(import.meta.dirname, 'recorder.mjs')}" "$@"\n`;
/** Some that a push may need, and that harnesses hide. */
const VARIABLES = { SSH_AUTH_SOCK: 'agent.sock', SSL_CERT_DIR: '/etc/ssl/certs', no_proxy: '127.0.0.1' };

let lab: Lab;
afterEach(() => lab.close());

/** Installs the agent's settings, with the recorder in the place of `mailbox`. */
function install(agent: AgentName, scope: Scope) {
  const program = scope === 'user' ? launcherPath(lab.env) : join(lab.root, 'bin', 'mailbox');
  mkdirSync(dirname(program), { recursive: true });
  writeFileSync(program, RECORDER, { mode: 0o755 });
  const site = { top: lab.project, env: lab.env };
  const part = agentSetup(agent, scope);
  part.install(site);
  return { check: () => part.check(site) };
}

async function setUp(agent: AgentName, scope: Scope, args?: string[]) {
  lab = await openLab([agent]);
  const { check } = install(agent, scope);

  const hooks = HARNESSES[agent].hooks as HookProtocol;
  const answer = (moment: HookMoment) => {
    const event = hooks.events.find((name) => hooks.read(name, {}).moment === moment) as string;
    writeFileSync(join(lab.env.HOME, `answer-${event}`), JSON.stringify(hooks.answer(event, `words at ${moment}`)));
  };
  for (const moment of ['start', 'prompt', 'turn-end'] as const) answer(moment);

  const pane = lab.launch(agent, { args, env: VARIABLES });
  const read = () => readScreen(HARNESSES[agent], pane.screen());
  const calls = () =>
    (readIfPresent(join(lab.env.HOME, 'calls.jsonl'))?.trim().split('\n') ?? [])
      .map((line): Call => JSON.parse(line))
      .map((call) => ({ ...call, ...hooks.read(call.event, call.payload ?? {}) }));
  const submit = async (line: string) => {
    await expect.poll(read).toEqual({ activity: 'idle', composer: '' });
    pane.paste(line);
    await expect.poll(() => composerHolds(read(), line)).toBe(true);
    await sleep(500);
    pane.press('Enter');
  };
  const callsAt = (moment: HookMoment) => calls().filter((call) => call.moment === moment);
  return { pane, read, calls, callsAt, submit, answer, check };
}

const heard = () => lab.model.turns.map((turn) => turn.request).join('\n');

test.each(WITH_SCREENS.flatMap((agent) => (['user', 'project'] as const).map((scope) => ({ agent, scope }))))(
  '$agent takes hooks, tools and skills from $scope settings',
  async ({ agent, scope }) => {
    const { pane, read, calls, callsAt, submit, check } = await setUp(agent, scope);
    if (agent === 'claude' && scope === 'project') {
      await expect.poll(() => pane.screen().text).toContain('MCP server');
      await expect.poll(() => read().activity).toBe('blocked');
      await sleep(1000);
      for (const key of ['Up', 'Up', 'Enter']) await sleep(200).then(() => pane.press(key));
    }
    await submit('Hello');
    await expect.poll(() => callsAt('turn-end').map((call) => call.continued)).toEqual([false, true]);
    for (const words of ['words at start', 'words at prompt', 'words at turn-end', 'mailbox-triage']) {
      expect(heard().includes(words), words).toBe(true);
    }
    expect(callsAt('start')[0]).toMatchObject({ cwd: lab.project, session: callsAt('turn-end')[0]?.session });

    lab.model.respond = ({ afterTool }) => (afterTool ? { say: 'sent' } : { call: 'send', input: {} });
    await submit('Use the tool');
    await expect.poll(() => lab.model.turns.at(-1)?.news).toContain('the tool ran');
    expect(calls().find(({ event }) => event === 'mcp')?.variables).toEqual(
      expect.arrayContaining(Object.keys(VARIABLES)),
    );
    for (const call of calls()) expect(harnessRunning(call.ancestors[0] ?? [])?.name, call.event).toBe(agent);

    lab.model.respond = () => ({ run: 'touch note', escalate: true });
    await submit('Make a note');
    await expect.poll(() => callsAt('blocked')).not.toEqual([]);
    await expect.poll(() => read().activity).toBe('blocked');
    pane.press('Escape');
    if (agent === 'codex') await expect.poll(() => callsAt('idle')).not.toEqual([]);

    lab.model.respond = () => ({ say: 'ok' });
    await submit('/clear');
    await sleep(2000);
    await submit('Hello again');
    await expect.poll(() => [...callsAt('start'), ...callsAt('forgot')].length).toBeGreaterThan(1);
    await submit('/exit');
    await expect.poll(() => calls().at(-1)?.moment).toBe('end');
    expect(check().filter((finding) => !finding.ok)).toEqual([]);
  },
);

test('the waiter wakes an idle Claude Code, and the start hook runs again after a compaction', async () => {
  const { callsAt, submit } = await setUp('claude', 'user');
  await expect.poll(() => callsAt('rewake')).toHaveLength(1);
  writeFileSync(join(lab.env.HOME, 'answer-Rewake'), 'words from the waiter');
  await expect.poll(() => heard().includes('words from the waiter')).toBe(true);
  await expect.poll(() => callsAt('turn-end')).toHaveLength(2);
  await submit('/compact');
  await expect.poll(() => callsAt('start').map((call) => call.payload?.source)).toEqual(['startup', 'compact']);
});

test('the waiter does not hold up Claude Code when it only prints', async () => {
  lab = await openLab(['claude']);
  install('claude', 'user');
  const options = { cwd: lab.project, env: lab.env, timeout: 30_000 };
  const printing = promisify(execFile)(...lab.inside(['claude', '-p', 'Hello']), options);
  printing.child.stdin?.end();
  expect((await printing).stdout).toBe('ok\n');
});

test("Codex's daemon is known as shared, and takes a queued prompt", async () => {
  const { pane, read, calls, callsAt, submit } = await setUp('codex', 'user', []);
  await expect.poll(() => pane.screen().text).toContain('Hooks need review');
  await expect.poll(() => read().activity).toBe('blocked');
  await sleep(1000);
  pane.press('Down', 'Enter');
  await submit('Hello');
  await expect.poll(() => callsAt('turn-end')).toHaveLength(2);

  const { queueArguments, sharesProcess } = HARNESSES.codex;
  lab.model.respond = ({ afterTool }) => (afterTool ? { say: 'sent' } : { call: 'send', input: {} });
  lab.run(['codex', ...(queueArguments?.(callsAt('start')[0]?.session ?? '', 'queued words') ?? [])]);
  await expect.poll(() => lab.model.turns.at(-1)?.news).toContain('the tool ran');
  expect(heard().includes('queued words')).toBe(true);
  for (const call of calls()) expect(sharesProcess?.(call.ancestors[0] ?? []), call.event).toBe(true);
});
