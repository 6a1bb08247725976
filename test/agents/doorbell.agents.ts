import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CLIS, WITH_SCREENS } from './clis.ts';
import { openCrew } from './crew.ts';

/** Long enough for the courier to look several times. */
const A_WHILE_MS = 2000;

test.each(WITH_SCREENS)('%s takes a typed ring when idle, and holds it through a draft and a dialog', async (agent) => {
  const { lab, desk, launch, heard, latestRing } = await openCrew(agent, { setUp: false });
  const pane = launch();
  await pane.idle();
  expect((await desk(`register bob --pane ${pane.id}`)).harness).toBe(agent);
  const send = async (body: string) => (await desk('send --as admin --to bob --body', body)).wake[0];
  const arrivesOnce = async (words: string) => {
    await expect.poll(latestRing).toMatchObject({ state: 'rung', route: 'typed' });
    await expect.poll(() => heard(words)).toHaveLength(1);
    await pane.idle();
  };

  expect((await send(`!rm /clear @README.md e\u0301 👩‍💻 \u{1fae8} ${'and so on '.repeat(40)}`)).state).toBe('rung');
  await arrivesOnce('!rm /clear');

  await pane.draft('half');
  expect((await send('Past a draft')).reason).toContain('draft');
  await sleep(A_WHILE_MS);
  expect(pane.read().composer).toBe('half');
  for (const _ of 'half') await sleep(100).then(() => pane.press('BSpace'));
  await arrivesOnce('Past a draft');

  lab.model.respond = ({ news }) => (news.includes('[mail]') ? { say: 'ok' } : { run: 'touch note', escalate: true });
  await pane.submit('Make a note');
  await expect.poll(() => pane.read().activity).toBe('blocked');
  expect((await send('Past a dialog')).reason).toContain('dialog');
  await sleep(A_WHILE_MS);
  expect(pane.read().activity).toBe('blocked');
  lab.model.respond = () => ({ say: 'ok' });
  pane.press('Escape');
  await arrivesOnce('Past a dialog');
  expect(existsSync(join(lab.project, 'note'))).toBe(false);
});

test.each(['claude', 'codex'] as const)("%s's own way of waking leaves a draft alone", async (agent) => {
  const { launch, ask, latestRing, heard } = await openCrew(agent);
  const pane = launch();
  await pane.takeSeat('bob');
  await pane.draft('half a thought');
  expect(await ask('bob')).toEqual(['desk/bob: It is.']);
  expect(await latestRing()).toMatchObject({ state: 'rung', route: 'native' });
  await expect.poll(pane.read).toEqual({ activity: 'idle', composer: 'half a thought' });
  expect(heard('half a thought')).toEqual([]);
});

test('Claude Code spins its title while it streams under a custom status line, and is not rung', async () => {
  const { lab, desk, launch, heard } = await openCrew('claude', { setUp: false });
  const settings = JSON.stringify({ statusLine: { type: 'command', command: 'echo my status' } });
  // Its title spins only where it does not know that it is in tmux.
  const pane = launch({ args: [...CLIS.claude.args, '--settings', settings], env: { TMUX: '', TERM_PROGRAM: '' } });
  await expect.poll(() => pane.screen().text).toContain('my status');
  await desk(`register bob --pane ${pane.id}`);
  const stream = new EventEmitter();
  lab.model.respond = () => ({ say: 'Well,\n\n', until: once(stream, 'end') });
  await pane.submit('Think aloud');
  await expect.poll(() => pane.screen().text).toContain('Well,');
  await sleep(A_WHILE_MS);
  expect(pane.screen().title).toMatch(/^[◐-◓] /);
  expect((await desk('send --as admin --to bob --body Later')).wake[0].reason).toBe('the agent is working');
  lab.model.respond = () => ({ say: 'ok' });
  stream.emit('end');
  await expect.poll(() => heard('Later')).toHaveLength(1);
});
