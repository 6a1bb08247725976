import { expect } from 'vitest';
import { until } from '../support/world.ts';
import { emptyOffice, office, test, tokenIn } from './office.ts';

test.for(['pull', 'pull --rebase'])('mail sent offline rings another clone after `git %s`', async (pull) => {
  const { world, laptop, tmux } = await emptyOffice();
  const desk = await world.machine('desk');
  const bob = await tmux.agent(desk, { seat: 'bob', program: 'claude' });
  await laptop.json('sync');
  const pullNewCode = (name: string) => {
    laptop.commit({ [name]: 'new' });
    laptop.git('push origin main');
    if (pull.includes('rebase')) desk.commit({ [`own-${name}`]: 'mine' });
    desk.git(pull);
  };
  const rung = async () => (await desk.json('wake list')).rings.filter(({ state }) => state === 'rung').length;

  const sent = await world.offline(() => laptop.send('alice', 'bob', 'Shall we split users?', '--reply required'));
  expect(sent).toMatchObject({ sync: 'queued', wake: [{ state: 'remote' }], rung: false });
  await laptop.json('sync');
  pullNewCode('one');
  await until(async () => (await rung()) === 1);
  const token = tokenIn(bob.submitted()[0]);
  expect(bob.submitted()).toEqual([`[mail] from laptop/alice: Shall we split users? | run: mailbox claim ${token}`]);

  await laptop.send('alice', 'bob', 'And orders?');
  pullNewCode('two');
  await until(async () => (await rung()) === 2);
  expect((await desk.json('sync')).rung).toBe(0);
  expect(bob.submitted()).toEqual([expect.any(String), expect.stringContaining('alice: And orders? | run')]);

  expect(await bob.json(`claim ${token}`)).toMatchObject({ id: sent.id, claimed: true });
  await bob.json(`reply ${sent.id} --body Yes`);
  expect(await laptop.subjects('inbox --as alice')).toEqual(['Re: Shall we split users?']);
});

test('the courier sends a held ring once the pane clears', async () => {
  const { world, laptop, bob } = await office();
  await bob.set({ draft: 'half a thought' });
  const env = { MAILBOX_COURIER: 'on' };
  expect((await laptop.json('send --as alice --to bob --body Hello', { env })).wake[0].state).toBe('held');
  const { pid } = (await laptop.json('status --offline')).courier;
  world.onClose(() => process.kill(pid, 'SIGKILL'));
  expect(bob.keys()).toBe('');

  await bob.set({ draft: '' });
  await until(async () => (await laptop.json('messages --offline')).messages[0].wake === 'rung');
  expect(bob.submitted()).toEqual([expect.stringContaining('Hello')]);

  // A sender and the courier race for each of these.
  for (const body of ['One', 'Two', 'Three'])
    expect((await laptop.json(`send --as alice --to bob --body ${body}`, { env })).rung).toBe(true);
  expect(bob.submitted()).toHaveLength(4);
});
