import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { office, test, tokenIn, withProgram } from './office.ts';

const TMUX = findProgram('tmux');
const SEND = 'send --as alice --to bob --body Hello';

test('a swallowed Enter raises one attention item and is never repeated, until a person completes it', async () => {
  const { laptop, bob, ringAgain } = await office();
  await bob.set({ swallowsEnter: true });
  const sent = await laptop.json(SEND);
  expect(sent).toMatchObject({ rung: false, wake: [{ state: 'unclear' }] });
  const [keys, token] = [bob.keys(), tokenIn(bob.keys())];
  expect([await ringAgain(), bob.keys()]).toEqual([0, keys]);
  expect(await laptop.json('status')).toMatchObject({ attention: 1, wake: [{ state: 'unclear', token }] });
  expect(await laptop.json(`wake show ${sent.id}`)).toMatchObject({ token, attention: true, messages: [sent.id] });
  expect((await laptop.refusal(`wake withdraw ${token}`)).code).toBe('not_allowed');

  const { line } = await laptop.json(`wake show ${token}`);
  for (const changed of [{ draft: `${line} and more` }, { draft: line, screen: 'dialog' }] as const) {
    await bob.set(changed);
    for (const action of ['complete', 'discard'])
      expect((await laptop.refusal(`wake ${action} ${token}`)).message).toContain('No key was sent');
  }
  expect(bob.keys()).toBe(keys);

  await bob.set({ screen: 'idle' });
  expect((await laptop.json(`wake complete ${token}`)).state).toBe('rung');
  expect(bob.submitted()).toEqual([line]);
  expect((await laptop.json('status')).attention).toBe(0);
});

test('a dialog that opens during the paste gets no Enter, and the mail can still be claimed', async () => {
  const { laptop, bob } = await office('codex');
  await bob.set({ dialogOnPaste: true });
  const { id, wake } = await laptop.json(SEND);
  expect(wake[0].state).toBe('unclear');
  expect(bob.keys()).not.toContain('\r');
  expect((await bob.json(`claim ${id}`)).claimed).toBe(true);
  expect((await laptop.json('status')).attention).toBe(0);
});

test('when tmux fails the send does not, and a line that was left behind can be discarded and rung again', async () => {
  const { laptop, bob, ringAgain } = await office();
  const broken = withProgram(laptop, 'tmux', 'echo lost server >&2; exit 1');
  expect((await laptop.json(SEND, { env: broken })).wake).toMatchObject([
    { state: 'held', reason: 'tmux failed: lost server' },
  ]);
  const noEnter = withProgram(laptop, 'tmux', `case "$*" in *"paste-buffer -d -s "*) exit 1;; esac; exec ${TMUX} "$@"`);
  expect(await laptop.json(SEND, { env: noEnter })).toMatchObject({ rung: false, wake: [{ state: 'unclear' }] });

  const token = tokenIn(bob.keys());
  expect((await laptop.json(`wake discard ${token}`)).state).toBe('discarded');
  expect(bob.pane.capture()).not.toContain('[mail]');
  expect([await ringAgain(), bob.submitted()]).toEqual([0, []]);
  expect((await laptop.json(`wake requeue ${token}`)).state).toBe('rung');
  expect(bob.submitted()).toEqual([expect.stringContaining('Hello (and 1 more)')]);
});

test('a SIGKILL after any step of a ring never types twice, and later mail is still rung', async () => {
  const { world, laptop, bob, wakeOf, ringAgain } = await office();
  const left = join(world.root, 'calls-left');
  const countDown = `n=$(($(cat ${left}) - 1)); echo $n >${left}; ${TMUX} "$@"; [ $n != 0 ] || kill -9 $PPID`;
  const env = withProgram(laptop, 'tmux', countDown);
  const outcomes = new Set<string>();
  for (let step = 1; ; step++) {
    writeFileSync(left, `${step}`);
    const { code } = await laptop.run(`send --as alice --to bob --body step-${step}.`, { env });
    if (code === 0) break;
    await bob.set({ draft: '' });
    await ringAgain();
    const { wake } = (await laptop.json('messages')).messages.at(-1);
    const times = (text: string) => text.split(`step-${step}.`).length - 1;
    outcomes.add(`${wake}, pasted ${times(bob.keys())}, submitted ${times(bob.submitted().join())}`);
  }
  expect([...outcomes]).toEqual([
    'rung, pasted 1, submitted 1',
    'unclear, pasted 0, submitted 0',
    'unclear, pasted 1, submitted 0',
    'unclear, pasted 1, submitted 1',
  ]);

  writeFileSync(left, '2');
  await laptop.run(SEND, { env });
  expect((await wakeOf('bob')).state).toBe('rung');
});

test('a long hold needs a person, who can withdraw the ring and queue it again', async () => {
  const { laptop, bob, ringAgain } = await office();
  await bob.set({ draft: 'left here before lunch' });
  await laptop.json(SEND);
  expect((await laptop.json('status')).attention).toBe(0);
  const clock = laptop.write('later.cjs', 'const now = Date.now; Date.now = () => now() + 11 * 60_000;');
  const [item] = (await laptop.json('status', { env: { NODE_OPTIONS: `--require ${clock}` } })).attentionItems;
  expect(item).toMatchObject({ kind: 'held', detail: expect.stringContaining('draft') });

  for (const action of ['complete', 'discard', 'requeue'])
    expect((await laptop.refusal(`wake ${action} ${item.token}`)).message).toContain('Use one of: withdraw.');
  expect((await laptop.json(`wake withdraw ${item.token}`)).state).toBe('withdrawn');
  await bob.set({ draft: '' });
  expect([await ringAgain(), bob.keys()]).toEqual([0, '']);
  expect((await laptop.json(`wake requeue ${item.token}`)).state).toBe('rung');
  expect((await laptop.refusal('wake show ring-0000000000')).code).toBe('not_found');
});

test('a line is erased by a tmux that, like 3.7, spells out the control characters in a buffer', async () => {
  const { laptop, bob } = await office();
  const spelling = `case "$*" in *load-buffer*) cat -v | ${TMUX} "$@";; *) exec ${TMUX} "$@";; esac`;
  const env = withProgram(laptop, 'tmux', spelling);
  await bob.set({ swallowsEnter: true });
  await laptop.json(SEND, { env });
  expect((await laptop.json(`wake discard ${tokenIn(bob.keys())}`, { env })).state).toBe('discarded');
  expect(bob.keys()).not.toContain('^');
  expect((await laptop.json(SEND, { env })).rung).toBe(true);
});
