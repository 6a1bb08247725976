import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { oneMachine } from '../support/team.ts';
import { BROWSER, startUi } from './browser.ts';
import { mailboxOf, sendNotes } from './library.ts';
import { eventually, usePages } from './pages.ts';

const open = usePages();
const topOf = async (page: Page, text: string) => (await page.locator('.body').getByText(text).boundingBox())?.y;

describe.skipIf(!BROWSER)("the reader's place", () => {
  test('is kept through a search, a filter, new mail and Back, and so are the lanes', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await sendNotes(mailbox, 30, 'long');
    for (let n = 0; n < 25; n++) await mailbox.send({ as: 'admin', to: 'bob', body: `Later ${n}.`, thread: 'long' });
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').click();
    await page.getByText('31–55 of 55').waitFor();
    await page.locator('.body').getByText('Later 9.').scrollIntoViewIfNeeded();
    const top = await topOf(page, 'Later 9.');

    await page.getByLabel('Search', { exact: true }).fill('note');
    await page.getByLabel('seat', { exact: true }).selectOption('laptop/alice');
    await page.locator('[aria-label="Search results"][aria-busy=false]').waitFor();
    await sendNotes(mailbox, 2, 'long');
    await page.getByRole('button', { name: '2 new below' }).waitFor();
    expect(await topOf(page, 'Later 9.')).toBe(top);
    await page.getByRole('link', { name: 'Seats' }).click();
    await page.getByText('Show mail').first().waitFor();
    await page.goBack();
    await page.getByText('31–57 of 57').waitFor();
    expect(await topOf(page, 'Later 9.')).toBe(top);

    await page.keyboard.press('d');
    for (const range of ['33–57', '8–32', '1–25']) {
      await page.getByText(`${range} of 57`).waitFor();
      expect(await page.locator('.lanes .seat').allInnerTexts()).toEqual([
        'laptop/alice',
        'laptop/bob',
        'laptop/admin',
      ]);
      await page.keyboard.press('[');
    }
  });

  test('the keys reach every thread, and scroll the one that is open', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await sendNotes(mailbox, 44);
    await sendNotes(mailbox, 20, 'long');
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').first().waitFor();
    await page.keyboard.press('j');
    await page.locator('.message').first().waitFor();
    await page.keyboard.press('PageDown');
    const scrolled = (selector: string) => page.locator(selector).evaluate(({ scrollTop }) => scrollTop);
    await eventually(() => scrolled('.thread > .scroller')).toBeGreaterThan(200);
    expect(await scrolled('.list > .scroller')).toBe(0);
    await page.keyboard.type('nnn');
    expect(await page.locator('.message:focus .body').innerText()).toBe('Note 2.');

    await page.keyboard.type('j'.repeat(39));
    await eventually(() => page.locator('.row').count()).toBe(45);
    await page.keyboard.type('j'.repeat(5));
    expect(await page.locator('.row').last().getAttribute('aria-current')).toBe('true');
    await page.keyboard.press('Escape');
    expect(await page.locator('.row:focus .subject').innerText()).toBe('Note 0.');
  });

  test('the row under the pointer stays there when mail comes', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await sendNotes(mailbox, 3);
    const page = await open((await startUi(laptop)).url);
    const subjects = () => eventually(() => page.locator('.row .subject').allInnerTexts());
    await page.locator('.row', { hasText: 'Note 1.' }).hover();
    await laptop.send('alice', 'bob', 'News');
    await subjects().toEqual(['Note 2.', 'Note 1.', 'News', 'Note 0.']);
    await page.mouse.move(900, 400);
    await subjects().toEqual(['News', 'Note 2.', 'Note 1.', 'Note 0.']);
  });
});
