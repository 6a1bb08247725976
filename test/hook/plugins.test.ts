import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launcherPath } from '../../src/system/user-folders.ts';
import { inHome } from '../setup/harness.ts';
import { write } from '../setup/scratch.ts';
import { oneMachine } from '../support/team.ts';
import { isRunning, until } from '../support/world.ts';
import { test as inTmux, office } from '../wake/office.ts';
import { hooksOf, seated } from './session.ts';

const HARNESSES = ['opencode', 'copilot', 'pi'] as const;

/** Bob's agent, in plugin-host.mjs. */
async function hosted(harness: (typeof HARNESSES)[number]) {
  const { world, laptop } = await oneMachine();
  await laptop.json(`init --agent ${harness}`);
  write(inHome(laptop, 'package.json'), '{"type":"module"}');
  const sdk = inHome(laptop, 'node_modules/@github/copilot-sdk');
  write(join(sdk, 'package.json'), '{"exports":{"./extension":"./extension.mjs"}}');
  write(join(sdk, 'extension.mjs'), 'export const joinSession = () => globalThis.joinSession();');
  const program = join(world.root, harness);
  symlinkSync(join(import.meta.dirname, 'plugin-host.mjs'), program);
  const host = fork(program, { cwd: laptop.dir, env: { ...laptop.env, MAILBOX_SEAT: 'bob' }, execArgv: [] });
  world.onClose(() => host.kill('SIGKILL'));

  const heard: { text: string; wakes?: string; agent?: string }[] = [];
  host.on('message', (message: { heard?; result? }) =>
    message.heard ? heard.push(message.heard) : host.emit('result', message.result),
  );
  const act = async (action: string, input?: string) => {
    host.send([action, input]);
    return (await once(host, 'result'))[0];
  };
  const reaches = (state: string) => until(async () => (await laptop.json('whoami --as bob')).paneState === state);
  await once(host, 'result');
  await reaches('idle');
  const wakes = () => heard.filter(({ wakes }) => wakes);
  const nthWake = (n: number) => until(() => wakes()[n - 1]);
  return { laptop, heard, act, reaches, wakes, nthWake };
}

test.each(HARNESSES)('%s is woken when idle, once, and not through a turn or a dialog', async (harness) => {
  const { laptop, act, reaches, wakes, nthWake } = await hosted(harness);
  await laptop.send('alice', 'bob', 'First');
  expect((await nthWake(1)).text).toMatch(/^\[mail\] from laptop\/alice: First \| call the mailbox MCP tool claim/);
  await act('prompt');
  await reaches('working');
  await act('ask');
  await reaches('blocked');
  await laptop.send('alice', 'bob', 'Second');
  expect(wakes()).toHaveLength(1);
  await act('endTurn');
  expect((await nthWake(2)).text).toContain('Second');
  await act('endTurn');
  await laptop.send('alice', 'bob', 'Port it', '--task');
  expect((await nthWake(3)).text).toMatch(/Port it.*MCP tool take/s);
});

test.each(HARNESSES)('after /new, %s is woken in the new session', async (harness) => {
  const { laptop, act, nthWake } = await hosted(harness);
  await act('newSession');
  await laptop.send('alice', 'bob', 'Hello');
  expect(await nthWake(1)).toMatchObject({ wakes: 's2', ...(harness === 'opencode' && { agent: 'plan' }) });
});

test.each(['opencode', 'pi'] as const)('%s is told its seat, and guarded unless we have gone', async (harness) => {
  const { laptop, heard, act } = await hosted(harness);
  await act('prompt');
  expect(heard[0].text).toMatch(/has the seat laptop\/bob.*MCP tool board/s);
  await laptop.json('reserve src --as alice');
  expect(await act('edit', 'src/a.ts')).toMatch(/laptop\/alice has reserved src.*MCP tool send/s);
  expect(await act('edit', 'src/a.ts')).toBeNull();
  await laptop.json('reserve docs --as alice');
  rmSync(launcherPath(laptop.env));
  expect(await act('edit', 'docs/a.md')).toBeNull();
});

test("a plugin's waiter stays for a seat, and ends with its agent", async () => {
  const { laptop, bob } = await seated('pi');
  await laptop.json('retire bob');
  const woken = bob.run('hook --harness pi --event rewake', { input: '{}' });
  await bob.json('register carol --take');
  await laptop.send('alice', 'carol', 'Hello');
  expect(await woken).toMatchObject({ code: 2, stderr: expect.stringContaining('Hello') });

  const script = 'exec 3<&0; "$@" hook --harness pi --event rewake <&3 >/dev/null 2>&1 & echo $!';
  const waiter = await bob.exec(['sh', '-c', script, 'sh', launcherPath(laptop.env)], { input: '{}' });
  process.kill(bob.pid);
  await until(() => !isRunning(Number(waiter.stdout)));
});

test("Copilot's own hooks speak until its extension does, and never to a subagent or as Claude Code's", async () => {
  const { laptop, bob, hook } = await seated('copilot');
  const sessionId = 'one';
  expect((await hook('sessionStart', { sessionId })).additionalContext).toContain('has the seat laptop/bob');
  await laptop.send('alice', 'bob', 'First');
  expect(await hook('agentStop', { sessionId: 'two', agentId: 'two' })).toBeUndefined();
  const asClaude = { input: '{"timestamp":1}', env: { COPILOT_CLI: '1' } };
  expect((await bob.run('hook --harness claude --event Stop', asClaude)).stdout).toBe('');
  expect(await hook('agentStop', { sessionId })).toEqual({
    decision: 'block',
    reason: expect.stringContaining('First'),
  });

  await hook('idle');
  const woken = bob.run('hook --harness copilot --event rewake', { input: '{}' });
  await laptop.send('alice', 'bob', 'Second');
  await woken;
  await laptop.send('alice', 'bob', 'Third');
  expect(await hook('agentStop', { sessionId })).toBeUndefined();
  expect((await hook('turn-end')).text).toContain('Third');
});

test("Copilot's guard reads a path or a patch", async () => {
  const { laptop, bob } = await seated('copilot');
  await laptop.json('reserve src --as alice');
  for (const toolArgs of [{ path: 'src/a.ts' }, '*** Begin Patch\n*** Add File: src/a.ts\n+a\n*** End Patch'])
    expect(await hooksOf(bob)('preToolUse', { sessionId: typeof toolArgs, toolArgs })).toEqual({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('laptop/alice has reserved src'),
    });
});

inTmux('without its plugin such an agent is not typed at, though its screen looks like a prompt', async () => {
  const { bob, wakeOf } = await office('pi');
  expect(await wakeOf('bob')).toMatchObject({ state: 'held', reason: expect.stringContaining('init --agent pi') });
  expect(bob.keys()).toBe('');
});
