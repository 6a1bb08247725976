import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { serveHttp } from '../support/remotes.ts';
import { oneMachine, useWorld } from '../support/team.ts';
import { BROWSER, startUi } from './browser.ts';
import { eventually, usePages } from './pages.ts';

const open = usePages();
const box = (page: Page) => page.getByLabel('Message', { exact: true });

/** Alice on `laptop` and Bob on `desk`, with a remote over HTTP that can be slowed or held up. */
async function overHttp() {
  const world = useWorld();
  const remote = await serveHttp(world);
  const desk = await world.machine('desk', 'bob --role worker');
  const laptop = world.clone('laptop', { url: remote.url });
  for (const words of ['init --machine laptop', 'register alice']) await laptop.json(words);
  const delivered = async () => {
    remote.set({ mood: 'fine', delayMs: 0 });
    await laptop.json('sync');
    return desk.subjects('inbox --as bob');
  };
  return { remote, laptop, desk, delivered };
}

async function write(page: Page, to: string, body: string) {
  await page.getByRole('link', { name: 'Write', exact: true }).click();
  await page.getByLabel('To', { exact: true }).fill(to);
  await box(page).fill(body);
}

describe.skipIf(!BROWSER)('a draft', () => {
  test('outlasts the server and the tab, with its file', async () => {
    const { laptop } = await oneMachine();
    const { id } = await laptop.send('alice', 'admin', 'May I deploy?', '--reply required');
    const first = await startUi(laptop);
    const page = await open(first.url);
    await page.locator('.row').click();
    await page.getByRole('button', { name: 'Reply' }).click();
    await page.keyboard.type('Yes,\n');
    const bytes = Buffer.from([0, 10, 13, 10, 255]);
    await page.getByLabel('Attach').setInputFiles({ name: 'the "plan".bin', mimeType: 'text/plain', buffer: bytes });
    await page.getByRole('list', { name: 'Attached files' }).waitFor();

    first.child.kill('SIGKILL');
    await page.getByText('has stopped').waitFor();
    await box(page).pressSequentially('but after ');
    const second = await startUi(laptop);
    await page.getByText('has restarted').waitFor();
    await page.keyboard.type('lunch');
    const next = await page.context().newPage();
    await page.close();
    await next.goto(second.url);
    await next.locator('.row').click();
    expect(await box(next).inputValue()).toBe('Yes,\nbut after lunch');
    await next.getByRole('button', { name: 'Send' }).click();
    await box(next).waitFor({ state: 'detached' });
    const [answer] = (await laptop.json(`await ${id} --as alice`)).answers;
    expect(answer).toMatchObject({ body: 'Yes,\nbut after lunch', attachments: [{ name: 'the "plan".bin' }] });
    await laptop.json(`read ${answer.id} --as alice --save saved`);
    expect(readFileSync(join(laptop.dir, 'saved', 'the _plan_.bin'))).toEqual(bytes);
  });

  test("is not disturbed by the last run's link, or sent by Enter", async () => {
    const { laptop } = await oneMachine();
    const first = await startUi(laptop);
    first.child.kill('SIGINT');
    await first.done;
    const page = await open((await startUi(laptop)).url);
    await write(page, 'alice', 'Lunch?');
    const stale = await page.context().newPage();
    await stale.goto(first.url);
    await stale.getByText('No mail yet').waitFor();
    await page.bringToFront();
    await page.getByLabel('To', { exact: true }).press('Enter');
    await page.keyboard.type('Today\n');
    expect(await box(page).evaluate((element) => element === document.activeElement)).toBe(true);
    expect(await page.getByLabel('Subject').inputValue()).toBe('Today');
    await page.keyboard.press('Control+Enter');
    await page.locator('.message').waitFor();
    expect(await laptop.subjects('inbox --as alice')).toEqual(['Today']);
  });

  test('goes once over a slow remote, and the next draft stays', async () => {
    const { remote, laptop, delivered } = await overHttp();
    const page = await open((await startUi(laptop)).url);
    // Sending to a role fetches the roster first, so nothing is committed until the remote answers.
    await write(page, 'role:worker', 'First');
    remote.set({ delayMs: 1000 });
    await page.getByRole('button', { name: 'Send' }).dblclick();
    await page.getByText('Sending…').waitFor();
    await page.getByRole('link', { name: 'Seats' }).click();
    await page.goBack();
    expect(await box(page).inputValue()).toBe('');
    await write(page, 'bob', 'Second, ');
    await page.getByText('Sending…').waitFor({ state: 'detached' });
    remote.set({ delayMs: 0 });
    await page.getByText('to desk/bob.').waitFor();
    await page.keyboard.type('at 2 or 3');
    expect(await box(page).inputValue()).toBe('Second, at 2 or 3');
    expect(await delivered()).toEqual(['First']);
  });

  test('keeps what is added after a reload, while its first version is still sending', async () => {
    const { remote, laptop, delivered } = await overHttp();
    const page = await open((await startUi(laptop)).url);
    await write(page, 'role:worker', 'First');
    // Only the check that Send makes gets through, so the draft stays in the form however slowly this test runs.
    await page.route('**/api/sentDrafts', (route) =>
      route.request().postData()?.includes('wait=') ? route.continue() : route.abort(),
    );
    remote.set({ mood: 'paused' });
    await Promise.all([page.waitForRequest('**/api/send'), page.keyboard.press('Control+Enter')]);
    await page.reload();
    await box(page).fill('First, and more');
    const checked = page.waitForRequest((request) => Boolean(request.postData()?.includes('wait=')));
    await page.keyboard.press('Control+Enter');
    await checked;
    remote.set({ mood: 'fine' });
    await page.getByText('An earlier version of this was sent').waitFor();
    expect(await box(page).inputValue()).toBe('First, and more');
    expect(await delivered()).toEqual(['First']);
  });

  test('goes once, with its edits, when the server is killed before the commit', async () => {
    const { remote, laptop, delivered } = await overHttp();
    const first = await startUi(laptop);
    const page = await open(first.url);
    await write(page, 'role:worker', 'First');
    remote.set({ mood: 'hung' });
    await Promise.all([page.waitForRequest('**/api/send'), page.keyboard.press('Control+Enter')]);
    first.child.kill('SIGKILL');
    await page.getByText('Sending this again is safe').waitFor();
    await box(page).fill('First, edited');
    remote.set({ mood: 'fine' });
    await page.goto((await startUi(laptop)).url);
    await page.locator('#app > .problem').waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Send' }).click();
    await page.locator('.message').waitFor();
    expect(await delivered()).toEqual(['First, edited']);
  });

  test('goes once when the server is killed during the push', async () => {
    const { remote, laptop, delivered } = await overHttp();
    const first = await startUi(laptop, '--offline');
    const page = await open(first.url);
    // Block the check for sent drafts, as if the server died before the page learned of the commit.
    await page.route('**/api/sentDrafts', (route) => route.abort());
    await write(page, 'bob', 'Only once');
    remote.set({ mood: 'paused' });
    const { pushes } = remote.counts();
    await page.keyboard.press('Control+Enter');
    await eventually(() => remote.counts().pushes).toBeGreaterThan(pushes);
    first.child.kill('SIGKILL');
    await page.getByText('Sending this again is safe').waitFor();
    expect(await box(page).inputValue()).toBe('Only once');

    remote.set({ mood: 'fine' });
    await page.goto((await startUi(laptop)).url);
    await page.getByText('has stopped').or(page.getByText('has restarted')).waitFor({ state: 'detached' });
    await page.getByRole('button', { name: 'Send' }).click();
    await page.locator('.message', { hasText: 'Only once' }).waitFor();
    expect(await delivered()).toEqual(['Only once']);
  });

  test.each([
    ['', '', 'had been sent before the server stopped'],
    [', and more', 'Half, and more', 'An earlier version of this was sent'],
  ])('that was cut off is settled when the server is back, with %j added', async (added, left, words) => {
    const { remote, laptop, delivered } = await overHttp();
    const first = await startUi(laptop, '--offline');
    const page = await open(first.url);
    await page.route('**/api/sentDrafts', (route) => route.abort());
    await write(page, 'bob', 'Half');
    remote.set({ mood: 'paused' });
    await page.keyboard.press('Control+Enter');
    await eventually(() => laptop.subjects('history --all --offline')).toEqual(['Half']);
    first.child.kill('SIGKILL');
    await page.getByText('Sending this again is safe').waitFor();
    await page.keyboard.type(added);
    await page.unrouteAll();
    remote.set({ mood: 'fine' });
    await page.goto((await startUi(laptop)).url);
    await page.getByText(words).waitFor();
    expect(await box(page).inputValue()).toBe(left);
    expect(await delivered()).toEqual(['Half']);
  });

  test('stays, with the focus, when what it answers is retracted', async () => {
    const { laptop } = await oneMachine();
    const { id } = await laptop.send('alice', 'admin', 'May I deploy?', '--reply required');
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').click();
    await page.locator('.message').waitFor();
    await page.keyboard.type('rNot before ');
    await laptop.json(`retract ${id} --as alice`);
    await page.getByText('Nothing is in this thread').waitFor();
    await page.keyboard.type('2, and check the cart');
    await page.getByRole('button', { name: 'Send as a new message' }).click();
    await page.getByRole('button', { name: 'Send', exact: true }).click();
    await page.locator('.message').waitFor();
    expect(await laptop.subjects('inbox --as alice')).toEqual(['Not before 2, and check the cart']);
  });

  test('is refused in words that name no flag', async () => {
    const { laptop } = await oneMachine();
    await laptop.json('init --machine laptop');
    const page = await open((await startUi(laptop)).url);
    const refusal = async (to: string, body: string, words: string) => {
      await write(page, to, body);
      await page.keyboard.press('Control+Enter');
      expect(await page.getByRole('alert').filter({ hasText: words }).innerText()).not.toContain('--');
    };
    await refusal('role:nobody', 'Hello', 'matches no active agent');
    await refusal(',', 'Hello', 'Say who it is for');
    await refusal('alice', `postgres://app:${'k9Qz'.repeat(4)}7@db.internal/x`, 'looks like a secret');
    await page.getByRole('button', { name: 'send anyway' }).click();
    await page.locator('.message', { hasText: 'postgres' }).waitFor();
  });
});
