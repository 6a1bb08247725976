import { expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { oneMachine } from '../support/team.ts';
import { Tmux } from '../support/tmux.ts';
import { DAY, setClock } from '../sync/tools.ts';
import { crew } from '../teamwork/crew.ts';

test.skipIf(!findProgram('tmux'))('of two agents that share a seat, the blocked one is shown', async () => {
  const { world, laptop } = await oneMachine();
  const tmux = new Tmux(world);
  const first = await tmux.agent(laptop, { seat: 'bob --track api' });
  await tmux.agent(laptop, { seat: 'bob --track web' });
  await first.set({ screen: 'dialog' });
  expect((await laptop.json('seats')).seats).toContainEqual(
    expect.objectContaining({ seat: 'laptop/bob', pane: first.pane.id, paneState: 'blocked' }),
  );
  expect((await laptop.json('status')).needsYou).toMatchObject({
    total: 1,
    stuck: [{ type: 'blocked', seat: 'laptop/bob' }],
  });
  expect((await laptop.run('status')).stdout).toContain('dialog');
});

test("status counts a stalled task, and an owner's mail until it is answered", async () => {
  const { laptop, desk, post } = await crew();
  const id = await post('Long job');
  await desk.json('take --as bob');
  const question = await desk.send('bob', 'laptop/admin', 'Which database?', '--reply required');
  await laptop.json(`ack ${question.id} --as admin`);
  expect((await laptop.json('status')).needsYou).toEqual({ total: 1, ownerMail: 1, stuck: [] });
  setClock(laptop, DAY / 8);
  await laptop.json(`reply ${question.id} --as admin --body Postgres`);
  expect((await laptop.json('status')).needsYou).toMatchObject({
    total: 1,
    stuck: [{ type: 'stalled', seat: 'desk/bob', id, fix: expect.stringContaining(`take ${id} --over`) }],
  });
});
