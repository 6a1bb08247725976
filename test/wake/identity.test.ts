import { expect } from 'vitest';
import type { Process } from '../../src/system/processes.ts';
import { findOccupant } from '../../src/wake/whereabouts.ts';
import { StandIn } from '../support/stand-in.ts';
import { SHELL } from '../support/tmux.ts';
import { COMMAND } from '../support/world.ts';
import { emptyOffice, office, test } from './office.ts';

test('each pane has its own seat, whatever it is called and wherever it is moved', async () => {
  const { laptop, tmux, bob, wakeOf } = await office();
  const carol = await tmux.agent(laptop, { seat: 'carol' });
  tmux.run('join-pane', '-s', bob.pane.id, '-t', carol.pane.id, ';', 'rename-window', '-t', bob.pane.id, 'carol');
  tmux.run('swap-pane', '-s', bob.pane.id, '-t', carol.pane.id, ';', 'rename-session', '-t', bob.pane.id, 'other');
  expect(await bob.json('whoami')).toMatchObject({ identity: 'bob', source: 'binding', pane: bob.pane.id });
  expect((await carol.json('whoami')).identity).toBe('carol');
  expect((await wakeOf('bob')).state).toBe('rung');
  expect(carol.keys()).toBe('');
});

test("a pane's variables alone give no seat, and bind no pane", async () => {
  const { laptop, bob } = await office();
  const [TMUX, TMUX_PANE] = (await bob.exec(['printenv', 'TMUX', 'TMUX_PANE'])).stdout.split('\n');
  const env = { TMUX, TMUX_PANE };
  expect((await laptop.refusal('whoami', { env })).code).toBe('no_seat');
  expect(await laptop.json('register carol', { env })).toMatchObject({ bound: false, pane: null });
});

test('a person in a plain terminal is admin, said aloud, and an agent with no seat is refused', async () => {
  const { laptop, tmux } = await emptyOffice();
  const pane = tmux.open(laptop);
  const { stdout, stderr } = await pane.shell('env -u TMUX -u TMUX_PANE mailbox whoami --json');
  expect(JSON.parse(stdout)).toMatchObject({ identity: 'admin', source: 'terminal' });
  expect(stderr).toContain('Acting as laptop/admin');
  expect((await pane.shell('CI=1 mailbox whoami')).code).toBe(1);

  const gemini = await pane.start('gemini');
  expect((await gemini.exec(['sh', '-c', 'mailbox whoami </dev/tty'])).stderr).toContain('No seat is selected');
});

test("a shell's seat passes to the agent that it starts", async () => {
  const { laptop, tmux, wakeOf } = await emptyOffice();
  const pane = tmux.open(laptop);
  await pane.shell('mailbox register bob');
  const agent = await pane.start('claude');
  expect((await agent.json('whoami')).identity).toBe('bob');
  expect((await wakeOf('bob')).state).toBe('rung');
});

test("a shell's seat reaches a shell inside it, but not another terminal that it opened", () => {
  const shell = (pid: number, foregroundGroup: number) =>
    ({ pid, started: '1', foregroundGroup, args: ['zsh'] }) as Process;
  const bound = { id: '1:1', reader: 'key/bob', harness: 'generic', process: { pid: 1, started: '1' } } as const;
  const found = (inner: Process) => findOccupant([bound], { chain: [inner, shell(1, 50)], shared: false });
  expect([found(shell(2, 50)), found(shell(2, 60))]).toEqual([bound, undefined]);
});

test('the panes of a server that an agent started do not have its seat', async () => {
  const { laptop, tmux, bob } = await office();
  const env = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'bobs-session' };
  await bob.json('register bob', { env });
  expect((await tmux.open(laptop, SHELL, { env }).shell('mailbox whoami')).code).toBe(1);
});

test('an agent that another has started does not have its seat', async () => {
  const { world, bob } = await office();
  const inner = new StandIn(world, 'gemini');
  const ended = bob.exec(inner.command);
  await inner.ready();
  const { code } = await inner.run('whoami');
  process.kill(inner.pid, 'SIGKILL');
  await ended;
  expect(code).toBe(1);
});

test('a seat with a live occupant needs --take, and then has one occupant, whatever its variables say', async () => {
  const { laptop, tmux, bob, wakeOf } = await office();
  const second = await tmux.agent(laptop, { program: 'claude' });
  expect((await second.run('register bob')).stderr).toContain(`running agent in pane ${bob.pane.id}`);
  await second.json('register bob --take');
  expect((await bob.run('whoami')).code).toBe(1);
  expect((await bob.json('whoami', { env: { MAILBOX_SEAT: 'bob' } })).pane).toBe(second.pane.id);
  await wakeOf('bob');
  expect([bob.keys(), second.submitted().length]).toEqual(['', 1]);
  expect((await bob.run('register carol', { env: { MAILBOX_SEAT: 'bob' } })).stderr).toContain('another seat');
});

test("tracks of one seat are each rung for their own mail and the seat's", async () => {
  const { laptop, tmux, wakeOf } = await emptyOffice();
  const api = await tmux.agent(laptop, { seat: 'bob --track api' });
  const web = await tmux.agent(laptop, { seat: 'bob --track web' });
  expect((await wakeOf('track:api', 'Ours')).state).toBe('rung');
  expect((await wakeOf('bob', 'Both')).state).toBe('rung');
  expect([api.submitted().length, web.submitted().length]).toEqual([2, 1]);
  await api.json('ack --all');
  expect([(await api.json('whoami')).unread, await web.json('whoami')]).toMatchObject([0, { track: 'web', unread: 1 }]);
});

test('--pane binds the agent in a named pane, behind a wrapper too, and refuses a pane that is not there', async () => {
  const { world, laptop, tmux, wakeOf } = await emptyOffice();
  const agent = new StandIn(world, 'claude');
  const pane = tmux.open(laptop, ['sh', '-c', `${agent.command.join(' ')}; exit`]);
  await agent.ready();
  expect((await laptop.refusal('register bob --pane %99')).code).toBe('pane');
  expect(await laptop.json(`register bob --pane ${pane.id}`)).toMatchObject({ pane: pane.id, harness: 'claude' });
  expect((await wakeOf('bob')).state).toBe('rung');
  expect((await agent.exec(['sh', '-c', `${COMMAND} whoami | cat`])).stdout).toContain('laptop/bob');
});
