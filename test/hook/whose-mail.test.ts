import { expect, test } from 'vitest';
import { StandIn, startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import { isRunning, until } from '../support/world.ts';
import { contextIn, hooksOf, seated } from './session.ts';

test('two agents in one checkout each hear of their own mail', async () => {
  const { laptop, hook } = await seated();
  const carol = await startAgent(laptop, 'gemini', { env: { MAILBOX_SEAT: 'carol' } });
  await laptop.json('register carol');
  await laptop.send('alice', 'bob', 'For Bob');
  await laptop.send('alice', 'carol', 'For Carol');
  expect(await hook('UserPromptSubmit', { agent_id: 'a-subagent' })).toBeUndefined();
  expect(contextIn(await hooksOf(carol)('BeforeAgent'))).toMatch(/1 new message.*For Carol/s);
  expect(contextIn(await hook('UserPromptSubmit'))).toMatch(/1 new message.*For Bob/s);
});

test("under Codex's daemon the session decides, not the variables of the pane that started it", async () => {
  const laptop = await useWorld().machine('laptop', 'alice');
  const daemon = await startAgent(laptop, 'codex', { args: ['app-server'], env: { MAILBOX_SEAT: 'alice' } });
  const inThread = (CODEX_THREAD_ID: string) => ({ env: { CODEX_THREAD_ID } });
  for (const name of ['bob', 'carol']) {
    expect(contextIn(await hooksOf(daemon, name)('SessionStart'))).toContain('has no seat');
    await daemon.json(`register ${name}`, inThread(name));
    await hooksOf(daemon, name)('UserPromptSubmit');
    await laptop.send('alice', name, `For ${name}`);
  }
  for (const name of ['bob', 'carol']) {
    expect((await daemon.json('whoami', inThread(name))).identity).toBe(name);
    expect((await hooksOf(daemon, name)('Stop')).reason).toMatch(new RegExp(`1 new message.*For ${name}`, 's'));
  }
  expect((await daemon.run('register bob', inThread('third'))).code).toBe(1);
  await hooksOf(daemon, 'bob')('SessionEnd');
  expect((await daemon.run('register bob', inThread('third'))).code).toBe(0);
});

test('an agent that inherits MAILBOX_SEAT from the one that started it does not take its rings', async () => {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice', 'bob');
  const bob = await startAgent(laptop, 'claude', { env: { MAILBOX_SEAT: 'bob' } });
  await hooksOf(bob)('SessionStart');
  const errand = new StandIn(world, 'gemini');
  bob.exec(errand.command).catch(() => {});
  await errand.ready();
  world.onClose(() => process.kill(errand.pid, 'SIGKILL'));

  await laptop.send('alice', 'bob', 'For Bob');
  await hooksOf(errand)('SessionStart');
  expect(await hooksOf(errand)('AfterAgent')).toBeUndefined();
  expect(contextIn(await hooksOf(bob)('Stop'))).toContain('For Bob');
});

test('a session that is resumed in a new process has its seat', async () => {
  const { laptop, bob, hook } = await seated();
  await hook('SessionStart');
  process.kill(bob.pid, 'SIGKILL');
  await until(() => !isRunning(bob.pid));
  const resumed = await startAgent(laptop, 'claude');
  expect(contextIn(await hooksOf(resumed, `session-${bob.pid}`)('SessionStart'))).toContain('laptop/bob');
  expect((await resumed.json('whoami')).identity).toBe('bob');
});

test("a headless resume or a fork of a live agent's session takes neither its binding nor its rings", async () => {
  const { laptop, bob, hook } = await seated();
  await hook('Stop');
  const headless = await startAgent(laptop, 'claude');
  const headlessHook = hooksOf(headless, `session-${bob.pid}`);
  await laptop.send('alice', 'bob', 'For Bob');
  await headlessHook('SessionStart');
  expect(await headlessHook('UserPromptSubmit')).toBeUndefined();
  expect((await bob.json('whoami')).paneState).toBe('idle');
  const env = { CLAUDE_CODE_SESSION_ID: `session-${bob.pid}` };
  expect((await headless.run('register bob', { env })).stderr).toContain('running agent');
  await headless.json('register errand', { env });
  await headlessHook('SessionEnd');
  expect(contextIn(await hook('UserPromptSubmit'))).toContain('For Bob');
});

test("a subagent cannot register its parent out of the parent's seat, unless it insists", async () => {
  const { laptop, bob } = await seated();
  expect((await bob.run('register scout')).stderr).toMatch(/already has the seat bob.*--take/);
  expect((await laptop.json('seats')).seats.map(({ seat }) => seat)).not.toContain('laptop/scout');
  await bob.json('register dana --standing');
  await bob.json('register bob --track api');
  expect((await bob.run('register bob --track web')).code).toBe(1);
  await bob.json('register scout --take');
  expect((await bob.json('whoami')).identity).toBe('scout');
  await bob.json('retire scout');
  await bob.json('register carol');
});
