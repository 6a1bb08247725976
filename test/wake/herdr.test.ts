import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { StandIn } from '../support/stand-in.ts';
import { emptyOffice, test, tokenIn, withProgram } from './office.ts';

async function underHerdr() {
  const empty = await emptyOffice();
  const { world, laptop } = empty;
  const standIn = join(import.meta.dirname, 'herdr-stand-in.mjs');
  Object.assign(laptop.env, withProgram(laptop, 'herdr', `exec ${process.execPath} ${standIn} "$@"`));
  const socket = join(world.root, 'herdr.sock');
  const env = { TMUX: '', TMUX_PANE: '', HERDR_ENV: '1', HERDR_PANE_ID: 'w1:p0', HERDR_SOCKET_PATH: socket };
  const tell = (pane: object) => writeFileSync(`${socket}.json`, JSON.stringify(pane));
  return { ...empty, env, socket, tell };
}

test('an agent in a herdr pane is held by its screen or by what herdr knows, and then rung', async () => {
  const { laptop, tmux, env, tell, wakeOf, ringAgain } = await underHerdr();
  const bob = await tmux.agent(laptop, { program: 'codex', env });
  expect((await bob.json('register bob')).pane).toBe('w1:p0');
  for (const [pane, reason] of [
    [{ agent_status: 'blocked' }, 'a dialog is open'],
    [{ agent_status: 'working' }, 'the agent is working'],
    [{ terminal_title: '[ ! ] Action Required' }, 'a dialog is open'],
    [{ scroll: { offset_from_bottom: 3 } }, 'the pane is in copy mode'],
  ] as const) {
    tell(pane);
    expect((await wakeOf('bob')).reason).toBe(reason);
  }
  tell({ agent_status: 'done' });
  await bob.set({ draft: 'half a thought' });
  expect([await ringAgain(), bob.keys()]).toEqual([0, '']);

  await bob.set({ draft: '', swallowsEnter: true });
  await ringAgain();
  const token = tokenIn(bob.keys());
  expect((await laptop.json(`wake discard ${token}`)).state).toBe('discarded');
  expect((await laptop.json(`wake requeue ${token}`)).state).toBe('rung');
  expect(bob.submitted()).toEqual([
    `[mail] from laptop/alice: Hello (and 3 more) | call the mailbox MCP tool claim with id ${token}`,
  ]);
});

test('under herdr, an owner gets a notification or a presence in a new tab', async () => {
  const { world, laptop, tmux, env, socket, tell, wakeOf, ringAgain } = await underHerdr();
  await tmux.open(laptop, undefined, { env }).shell('mailbox attach');
  tell({ focused: true });
  expect((await wakeOf('admin')).state).toBe('shown');
  expect(readFileSync(`${socket}.toasts`, 'utf8')).toContain('[mail for admin] from laptop/alice: Hello');

  const presence = new StandIn(world, 'claude');
  await laptop.json(`register dana --standing --home ${laptop.dir}`);
  laptop.git(['config', 'mailbox.spawn', presence.command.join(' ')]);
  const sent = await laptop.json('send --as alice --to dana --body Hello', { env: { MAILBOX_MUX: 'herdr' } });
  expect(sent.spawned).toBe(true);
  await presence.ready();
  expect(await ringAgain()).toBe(1);
  expect((await presence.json('whoami')).identity).toBe('dana');
});
