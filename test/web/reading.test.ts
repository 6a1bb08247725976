import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bury } from '../support/bury.ts';
import { oneMachine, twoMachines } from '../support/team.ts';
import { World } from '../support/world.ts';
import { BROWSER, startUi } from './browser.ts';
import { addressOf, eventually, usePages } from './pages.ts';
import { writeWeek } from './week.ts';

const TOTALS = 'Store order totals as integer cents';
const open = usePages();
let world: World;
let week: Awaited<ReturnType<typeof writeWeek>>;
const addresses = { served: '', exported: '' };

beforeAll(async () => {
  if (!BROWSER) return;
  world = new World();
  week = await writeWeek(world);
  await week.laptop.json('ui --export review.html');
  addresses.served = (await startUi(week.laptop)).url;
  addresses.exported = `file://${week.laptop.dir}/review.html`;
}, 180_000);
afterAll(() => world?.close());

describe.skipIf(!BROWSER).each(['served', 'exported'] as const)('a week of mail, %s', (kind) => {
  test('a thread has its Markdown, code, diffs and attachments, and draws as a diagram', async () => {
    const page = await open(addresses[kind]);
    await page.locator('.row', { hasText: TOTALS }).click();
    await eventually(() => page.locator('.message').count()).toBe(6);
    expect(await page.locator('.body strong').first().innerText()).toBe('integer cents');
    expect(await page.locator('.body .hljs-keyword').first().innerText()).toContain('ALTER');
    expect(await page.locator('.body .hljs-addition').innerText()).toContain('Math.round');
    expect(await page.locator('.attachment .hljs-deletion').innerText()).toContain('1 + taxRate');

    await page.getByRole('link', { name: 'Diagram' }).click();
    await eventually(() => page.locator('.lanes .seat').allTextContents()).toEqual([
      'laptop/backend',
      'desk/frontend',
      'desk/reviewer',
      'laptop/planner',
      'laptop/admin',
    ]);
    const receipts = await page.locator('.step .receipt').allTextContents();
    expect(receipts.map((text) => text.split(' in ')[0])).toEqual([
      'answered',
      'answered',
      'not seen',
      'answered',
      'acked',
      'acked',
      'not seen',
    ]);
    await page.reload();
    await eventually(() => page.locator('.step').count()).toBe(6);

    await page.goto(`${page.url().split('#')[0]}#thread=${week.slow}`);
    await eventually(() =>
      page.getByAltText('latency.png').evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(360);
  });

  test('search and each filter narrow the list', async () => {
    const page = await open(addresses[kind]);
    const subjects = () => eventually(() => page.locator('.row .subject').allTextContents());
    const clear = () => page.getByRole('link', { name: 'Clear filters' }).click();
    await page.getByLabel('Search', { exact: true }).pressSequentially('screen reader');
    await subjects().toEqual(['The coupon field has no label']);
    await page.getByLabel('Search', { exact: true }).fill('coupon');
    await page.getByLabel('role', { exact: true }).selectOption('reviewer');
    await subjects().toEqual(['The coupon field has no label']);
    await page.getByLabel('Search', { exact: true }).fill('');
    await page.getByLabel('role', { exact: true }).selectOption('lead');
    await subjects().toEqual([
      'Draft the notes for 2.4',
      TOTALS,
      'Freeze at noon on Friday',
      'Search is three times as fast',
      'Plan for the week',
    ]);
    await clear();
    await page.getByLabel('seat', { exact: true }).selectOption('desk/ci');
    await subjects().toEqual(['Nightly build failed on main']);
    await clear();
    await page.getByLabel('track', { exact: true }).selectOption('payments');
    await subjects().toEqual([TOTALS]);
    await clear();

    const day = new Date((await week.laptop.json(`show ${week.slow} --offline`)).date).toLocaleDateString('sv');
    await page.getByLabel('From', { exact: true }).fill(day);
    await page.getByLabel('To', { exact: true }).fill(day);
    await subjects().toContain('Search is three times as fast');
    await subjects().toSatisfy((shown: string[]) => !shown.includes(TOTALS) && !shown.includes('Plan for the week'));
  });

  test("search finds an attachment's name, an id, and a word without its accent", async () => {
    const page = await open(addresses[kind]);
    const found = {
      'latency.png': 'Search is three times as fast',
      [week.decision.slice(0, 8)]: 'May we run the backfill tonight?',
      cafe: 'The new checkout form is on staging',
    };
    for (const [words, subject] of Object.entries(found)) {
      await page.getByLabel('Search', { exact: true }).fill(words);
      await eventually(() => page.locator('.row .subject').allTextContents()).toEqual([subject]);
    }
  });

  test('the keyboard reaches unverified mail, which says so, in a narrow window', async () => {
    const page = await open(addresses[kind], { viewport: { width: 360, height: 700 } });
    await page.locator('.row').first().waitFor();
    await page.keyboard.type('/freeze\n');
    await eventually(() => page.locator('.row').count()).toBe(1);
    await page.keyboard.press('j');
    expect(await page.locator('.message.unverified').innerText()).toContain('No seat signed this');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.keyboard.press('Escape');
    await page.locator('.row').waitFor();
  });
});

test.skipIf(!BROWSER).each(['served', 'exported'] as const)(
  "search finds a thread's label, newest first, %s",
  async (kind) => {
    const { laptop } = await oneMachine();
    for (const body of ['Older', 'Newer']) await laptop.send('alice', 'bob', body, '--thread rollout');
    await laptop.send('alice', 'bob', 'Unrelated');
    const page = await open(await addressOf(laptop, kind));
    await page.getByLabel('Search', { exact: true }).fill('rollout');
    await eventually(() => page.locator('.row .subject').allTextContents()).toEqual(['Newer', 'Older']);
  },
);

test.skipIf(!BROWSER)('what needs a person is listed, and looking marks nothing as seen', async () => {
  const { laptop, totals, decision } = week;
  const tip = laptop.tip();
  const page = await open(addresses.served);
  await page.getByRole('link', { name: 'Needs you 2' }).click();
  const section = (name: string) => page.getByRole('region', { name }).innerText();
  expect(await section('Mail for you')).toMatch(/checkout form.*backfill tonight.*owed for \d+[mh]/s);
  expect(await section('Answers owed')).toMatch(
    /desk\/reviewer is waiting on desk\/frontend\s+owed for 2d.*Draft the notes/s,
  );
  expect(await section('Not pushed')).toContain('Draft the notes');
  await page.getByRole('link', { name: 'Every event' }).click();
  expect(await page.locator('.events').innerText()).toContain('desk/frontend saw “The coupon field has no label”');

  await page.getByRole('link', { name: TOTALS }).first().click();
  await page.locator(`#m-${totals}`).waitFor();
  const { messages } = await laptop.json(`messages --thread ${totals} --offline`);
  expect(messages.filter(({ mailbox }: { mailbox: string }) => mailbox === 'unread')).toMatchObject([
    { to: 'laptop/backend' },
    { id: decision },
  ]);
  expect(laptop.tip()).toBe(tip);
});

test.skipIf(!BROWSER)('partial history says so, in an export too, until the rest has come', async () => {
  const { world, laptop } = await twoMachines();
  await laptop.send('alice', 'bob', 'Long ago');
  bury(world);
  await laptop.send('alice', 'bob', 'Lately');
  const clone = world.clone('again', { machine: 'desk' });
  await clone.json('init');
  await (await open(await addressOf(clone, 'exported'))).getByText('Partial history').waitFor();
  const page = await open((await startUi(clone, '--offline')).url);
  await page.getByText('Partial history').waitFor();
  await clone.json('sync');
  await page.locator('.row', { hasText: 'Long ago' }).waitFor();
  await page.getByText('Partial history').waitFor({ state: 'detached' });
});
