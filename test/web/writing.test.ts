import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../support/programs.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import { Tmux } from '../support/tmux.ts';
import { BROWSER, startUi } from './browser.ts';
import { mailboxOf, sendNotes } from './library.ts';
import { eventually, usePages } from './pages.ts';
import { timePage } from './time-page.ts';

const open = usePages();

describe.skipIf(!BROWSER)('the live page', () => {
  test('fetches new mail, answers it as admin, and drops what is retracted', async () => {
    const { laptop, desk } = await twoMachines();
    const page = await open((await startUi(laptop)).url);
    await page.getByText('No mail yet').waitFor();
    const { id } = await desk.send('bob', 'laptop/admin', 'May I deploy?', '--reply required');
    await page.locator('.row', { hasText: 'May I deploy?' }).click();
    await page.getByRole('button', { name: 'Reply' }).click();
    await page.getByLabel('Message').fill('Not before **Monday**.');

    const slip = await desk.send('bob', 'alice', 'A slip of the pen', `--reply-to ${id}`);
    await eventually(() => page.locator('.message').count()).toBe(2);
    await page.getByLabel('Resolution').selectOption('refused');
    await page.getByLabel('Message').press('Control+Enter');
    await page.getByText('Sent: to desk/bob.').waitFor();
    expect(await desk.json(`await ${id} --as bob`)).toMatchObject({
      answers: [{ from: 'laptop/admin', resolution: 'refused', body: 'Not before **Monday**.' }],
    });

    await desk.json(`retract ${slip.id} --as bob`);
    await eventually(() => page.locator('#app').innerText()).not.toContain('slip');
    await page.goto(`${page.url().split('#')[0]}#view=needs&events=1`);
    expect(await page.locator('.events').innerText()).not.toMatch(/slip|retracted/);
  });

  test("acks and answers another owner's mail for it, and only follows up an agent's", async () => {
    const { laptop } = await oneMachine();
    await laptop.json('register release --standing');
    const forOwner = await laptop.send('alice', 'release', 'Tag it?', '--reply required');
    const forAgent = await laptop.send('alice', 'bob', 'Between agents', '--reply required');
    const page = await open((await startUi(laptop)).url);
    await page.getByRole('link', { name: 'Needs you 1' }).click();
    await page.getByRole('button', { name: 'Ack' }).click();
    await page.getByText('Acked as release.').waitFor();
    await page.getByRole('link', { name: 'Tag it?' }).first().click();
    await page.getByRole('button', { name: 'Reply as release' }).click();
    await page.keyboard.type('Yes');
    await page.getByRole('button', { name: 'Send' }).click();
    await page.getByRole('link', { name: 'Needs you', exact: true }).waitFor();
    expect((await laptop.json(`show ${forOwner.id}`)).recipients).toMatchObject([{ by: 'admin', resolution: 'done' }]);

    await page.locator('.row', { hasText: 'Between agents' }).click();
    await page.locator(`#m-${forAgent.id}`).getByRole('button', { name: 'Follow up' }).click();
    await page.keyboard.type('Keep it small');
    await page.keyboard.press('Control+Enter');
    await page.locator('.message', { hasText: 'laptop/admin →' }).waitFor();
    expect((await laptop.json(`show ${forAgent.id}`)).recipients).toMatchObject([{ seen: null, answered: null }]);
    expect(await laptop.subjects(`inbox --as bob --thread ${forAgent.id}`)).toEqual([
      'Between agents',
      'Re: Between agents',
    ]);
  });

  test('keeps a draft through a refusal, a look elsewhere and a restart', async () => {
    const { laptop } = await oneMachine();
    const first = await startUi(laptop);
    const page = await open(first.url);
    await page.getByRole('link', { name: 'Write to it' }).click();
    await page.getByLabel('To', { exact: true }).fill('alicia');
    await page.getByLabel('Message').fill('Lunch?');
    await page.getByRole('button', { name: 'Send' }).click();
    expect(await page.getByRole('alert').innerText()).toContain('Did you mean laptop/alice');
    await page.getByRole('link', { name: 'Seats' }).click();
    await page.getByText('laptop/bob').waitFor();
    await page.goBack();
    expect(page.url()).not.toContain(first.token);

    first.child.kill('SIGINT');
    await page.getByText('has stopped').waitFor();
    const second = await startUi(laptop, `--port ${first.port}`);
    await page.getByText('has restarted').waitFor();
    await (await page.context().newPage()).goto(second.url);
    await page.bringToFront();
    await page.getByLabel('To', { exact: true }).fill('alice');
    await page.getByRole('button', { name: 'Send' }).click();
    await page.locator('.message', { hasText: 'Lunch?' }).waitFor();
    expect(await laptop.subjects('inbox --as alice')).toEqual(['Lunch?']);
  });

  test('pages a long thread and a long list, and clips a long message', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await sendNotes(mailbox, 50);
    const long = await sendNotes(mailbox, 600, 'long');
    await mailbox.send({ as: 'admin', to: 'bob', body: `Big\n${'word '.repeat(5000)}finis`, thread: 'long' });
    const { url, origin } = await startUi(laptop);
    const page = await open(url);
    await eventually(() => page.locator('.row').count()).toBe(40);
    await page.getByRole('button', { name: 'Show more' }).click();
    await eventually(() => page.locator('.row').count()).toBe(51);
    await page.locator('.row').first().click();
    await page.getByText('577–601 of 601').waitFor();
    await page.getByRole('button', { name: 'Show the whole message' }).click();
    await page.getByText('finis').waitFor();
    await page.getByRole('link', { name: 'Earlier' }).click();
    await page.getByText('552–576 of 601').waitFor();
    await page.getByRole('link', { name: 'First' }).click();
    await page.getByText('1–25 of 601').waitFor();
    await page.goto(`${origin}/#thread=long&at=${long[300]?.id}`);
    expect(await page.locator('.message[aria-current=true] .body').innerText()).toBe('Note 300.');

    const times = await timePage(laptop, { words: 'note', thread: 'long' });
    expect(Math.min(...Object.values(times))).toBeGreaterThan(0);
  });

  test.skipIf(!findProgram('tmux'))('shows a pane and a blocked agent, and exports neither', async () => {
    const { world, laptop } = await oneMachine();
    const bob = await new Tmux(world).agent(laptop, { seat: 'bob' });
    const page = await open((await startUi(laptop)).url);
    await page.getByRole('link', { name: 'Seats' }).click();
    await bob.set({ draft: '<b>half a thought</b>' });
    await page.locator('.with-pane', { hasText: 'laptop/bob' }).getByText('<b>half a thought</b>').click();
    await page.keyboard.type('y\n');
    await laptop.json('ui --export review.html');
    expect(readFileSync(join(laptop.dir, 'review.html'), 'utf8')).not.toContain('half a thought');

    await bob.set({ screen: 'dialog' });
    await page.getByRole('link', { name: 'Needs you 1' }).click();
    expect(await page.getByRole('region', { name: 'Stuck' }).innerText()).toMatch(/laptop\/bob.*dialog/s);
    expect(bob.keys()).toBe('');
  });

  test.skipIf(!findProgram('tmux'))('shows a seat as blocked when one of its two agents is', async () => {
    const { world, laptop } = await oneMachine();
    const tmux = new Tmux(world);
    const first = await tmux.agent(laptop, { seat: 'bob --track api' });
    await tmux.agent(laptop, { seat: 'bob --track web' });
    await first.set({ screen: 'dialog' });
    const page = await open((await startUi(laptop)).url);
    await page.getByRole('link', { name: 'Needs you 1' }).waitFor();
    await page.getByRole('link', { name: 'Seats' }).click();
    expect(await page.locator('.with-pane .tag').innerText()).toBe('blocked');
    await page.getByRole('link', { name: 'Board' }).click();
    expect(await page.locator('.agent.blocked .seat').innerText()).toBe('laptop/bob');
  });
});
