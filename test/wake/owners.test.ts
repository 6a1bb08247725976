import { expect } from 'vitest';
import { StandIn } from '../support/stand-in.ts';
import { until } from '../support/world.ts';
import { emptyOffice, office, test, tokenIn } from './office.ts';

const TO_DANA = 'send --as alice --to dana --body Hello';
const FROM_CRON = { env: { MAILBOX_MUX: 'tmux' } };

/** Dana is an owner with a home, and the main pane is a shell that someone is looking at. */
async function danaAtHome() {
  const empty = await emptyOffice();
  const { world, laptop, tmux } = empty;
  const home = world.folder('home #{of} dana').dir;
  await laptop.json(['register', 'dana', '--standing', '--home', home]);
  const presence = new StandIn(world, 'claude');
  laptop.git(['config', 'mailbox.spawn', `HOME=${laptop.env.HOME} exec ${presence.command.join(' ')}`]);
  const main = tmux.open(laptop);
  await main.shell('mailbox attach');
  const client = await tmux.view(main);
  const panes = () => tmux.run('list-panes', '-a').trim().split('\n').length;
  return { ...empty, home, presence, client, panes };
}

test("a live presence is rung for its owner's mail, and claims it", async () => {
  const { laptop, tmux, wakeOf, panes } = await danaAtHome();
  const bob = await tmux.agent(laptop, { seat: 'bob', program: 'claude' });
  await bob.json('attach --owner dana');
  const before = panes();
  expect((await laptop.json(TO_DANA, FROM_CRON)).wake[0].state).toBe('rung');
  expect([bob.submitted(), panes()]).toEqual([[expect.stringMatching(/^\[mail for dana\] from/)], before]);
  expect((await bob.json(`claim ${tokenIn(bob.keys())}`)).claimed).toBe(true);
  expect((await wakeOf('bob')).state).toBe('rung');
});

test('a presence is spawned in the home once, however much mail comes, and is then rung', async () => {
  const { laptop, home, presence, panes, ringAgain } = await danaAtHome();
  const before = panes();
  expect((await laptop.json(`${TO_DANA} --no-nudge`, FROM_CRON)).wake[0].state).toBe('silent');
  expect(panes()).toBe(before);

  const sends = await Promise.all([1, 2, 3].map(() => laptop.json(TO_DANA, FROM_CRON)));
  expect(sends.filter(({ spawned }) => spawned)).toMatchObject([{ wake: [{ state: 'spawned' }] }]);
  expect(panes()).toBe(before + 1);
  await presence.ready();
  await ringAgain();
  expect((await presence.exec(['pwd'])).stdout.trim()).toBe(home);
  expect((await presence.json(`claim ${tokenIn(presence.keys())}`)).to).toEqual(['laptop/dana']);
});

test('a spawned presence is rung even though its start hook has listed the mail', async () => {
  const { laptop, presence, ringAgain } = await danaAtHome();
  await laptop.json(TO_DANA, FROM_CRON);
  await presence.ready();
  expect((await presence.run('hook', { input: '{"session_id":"s"}' })).stdout).toContain('laptop/dana');
  expect(await ringAgain()).toBe(1);
});

test('a spawn that cannot happen is a warning, and falls back to the main pane', async () => {
  const { laptop, client, panes } = await danaAtHome();
  const before = panes();
  const warning = async (body: string, options = {}) => {
    const { code, stderr } = await laptop.run(`send --as alice --to dana --body ${body}`, options);
    await client.shows(`[mail for dana] from laptop/alice: ${body}`);
    return `${code} ${stderr}`;
  };
  expect(await warning('One')).toMatch(/^0 .*MAILBOX_MUX=tmux/s);
  expect(await warning('Two', { env: { MAILBOX_MUX: 'screen' } })).toMatch(/^0 .*must be tmux or herdr/s);
  laptop.git('config mailbox.spawn no-such-agent');
  expect(await warning('Three', FROM_CRON)).toMatch(/^0 .*no-such-agent is not on PATH/s);
  expect(panes()).toBe(before);
});

test('after a spawn has failed, the next mail tries again', async () => {
  const { laptop, tmux, client } = await danaAtHome();
  tmux.run('kill-pane', '-t', client.id);
  await until(() => tmux.run('list-clients') === '');
  expect((await laptop.json(TO_DANA)).wake[0].state).toBe('held');
  expect((await laptop.json(TO_DANA, FROM_CRON)).spawned).toBe(true);
});

test('nothing that is committed says what is spawned', async () => {
  const { laptop, tmux } = await emptyOffice();
  const { id } = tmux.open(laptop);
  await laptop.json(`register dana --standing --home ${laptop.dir}`);
  laptop.commit({ '.gitconfig': '[mailbox]\nspawn = sleep 100\n' });
  expect((await laptop.run(TO_DANA, FROM_CRON)).stderr).toContain('no command is set');
  const second = laptop.world.clone('second', { machine: 'laptop' });
  await laptop.json('sync');
  await second.json('init');
  second.git(['config', 'mailbox.spawn', 'sleep 100']);
  expect((await second.json(TO_DANA, FROM_CRON)).spawned).toBeUndefined();
  expect(tmux.run('list-panes', '-a', '-F', '#{pane_id}').trim()).toBe(id);
});

test("a shell in the main pane gets an owner's notice on the status line, also while it runs something", async () => {
  const { laptop, tmux, wakeOf } = await emptyOffice();
  const main = tmux.open(laptop);
  await main.shell('mailbox attach');
  const editor = await main.start();
  const client = await tmux.view(main);
  expect((await wakeOf('admin')).state).toBe('shown');
  await client.shows('[mail for admin] from laptop/alice: Hello');
  expect(editor.keys()).toBe('');
});

test('an agent in the main pane is rung only while it is focused, and for one ring at a time', async () => {
  const { laptop, tmux, bob, wakeOf, ringAgain } = await office();
  await bob.json('attach');
  expect(await wakeOf('admin')).toMatchObject({ state: 'held', reason: 'the pane is not focused' });
  expect(bob.keys()).toBe('');
  await tmux.view(bob.pane);
  const { wake } = await laptop.send('alice', 'bob,admin', 'To both');
  expect(wake.map(({ state }) => state).sort()).toEqual(['held', 'rung']);
  expect(await ringAgain()).toBe(1);
  expect(bob.submitted().map((line) => line.split('|').length)).toEqual([2, 2]);
});
