import { describe, expect, test } from 'vitest';
import { oneMachine, useWorld } from '../support/team.ts';
import { BROWSER, startUi } from './browser.ts';
import { mailboxOf, sendNotes } from './library.ts';
import { eventually, usePages } from './pages.ts';

const open = usePages();

describe.skipIf(!BROWSER)('answering from the page', () => {
  test('a follow-up goes to the same readers, less those who have left', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    for (const track of ['api', 'web']) await mailbox.register('bob', { track });
    await mailbox.register('carol');
    await mailbox.send({ as: 'alice', to: 'track:api,carol', body: 'The plan' });
    await laptop.json('retire carol --as carol');
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').click();
    await page.getByRole('button', { name: 'Follow up' }).click();
    await eventually(() => page.locator('.composer [name=to]').inputValue()).toBe('laptop/alice, laptop/bob#api');
    await page.keyboard.type('Agreed');
    await page.keyboard.press('Control+Enter');
    await page.getByText('Sent').waitFor();
    expect(await laptop.subjects('inbox --as bob --track api')).toEqual(['The plan', 'Re: The plan']);
    expect(await laptop.subjects('inbox --as bob --track web')).toEqual([]);

    await page.getByLabel('seat', { exact: true }).selectOption('laptop/carol');
    await eventually(() => page.locator('.row .excerpt').allInnerTexts()).toEqual(['']);
  });

  test('a person answers mail for their other machine, which says which repository it is from', async () => {
    const world = useWorld();
    const laptop = await world.machine('laptop', 'ben --standing');
    const app = world.folder('app');
    app.git('init -b main');
    await app.json(['init', '--machine', 'desk', '--remote', world.remote]);
    for (const seat of ['bob', 'ben --standing --same-as laptop/ben']) await app.json(`register ${seat}`);
    await laptop.json('register ben --standing --same-as desk/ben');
    const { id } = await app.send('bob', 'desk/ben', 'May I?', '--reply required --require-sync');
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row .tag').getByText('app').waitFor();
    await page.getByRole('link', { name: 'Needs you 1' }).click();
    await eventually(() => page.locator('section .subject').allInnerTexts()).toEqual(['May I?']);
    await page.getByRole('link', { name: 'May I?' }).click();
    expect(await page.locator('.facts').innerText()).toContain('In app');
    await page.getByRole('button', { name: 'Reply as ben' }).click();
    await page.keyboard.type('Yes');
    await page.keyboard.press('Control+Enter');
    await page.getByText('No answer is owed').waitFor();
    expect((await app.json(`await ${id} --as bob`)).answers).toMatchObject([{ from: 'laptop/ben', body: 'Yes' }]);
  });

  test('`r` after a partial answer finishes it, and the form says whom it goes to', async () => {
    const { laptop } = await oneMachine();
    const { id } = await laptop.send('alice', 'admin', 'May I deploy?', '--reply required');
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').click();
    await page.locator('.message').waitFor();
    await page.keyboard.type('rLooking');
    await page.getByLabel('Resolution').selectOption('partial');
    await page.keyboard.press('Control+Enter');
    await page.getByRole('button', { name: 'Finish the answer' }).waitFor();
    await page.locator('.composer').waitFor({ state: 'detached' });
    await page.reload();
    await page.locator('.message').first().waitFor();
    await page.keyboard.type('rYes');
    await eventually(() => page.locator('.composer > header').innerText()).toMatch(/Answering\s+laptop\/alice/);
    await page.keyboard.press('Control+Enter');
    await page.getByText('No answer is owed').waitFor();
    expect((await laptop.json(`show ${id}`)).recipients).toMatchObject([{ resolution: 'done' }]);
  });

  test('`a` shows mail that is out of sight before it acks it, and a double click presses one control', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await sendNotes(mailbox, 10, 'long');
    await mailbox.send({ as: 'alice', to: 'admin', body: 'Far below', thread: 'long' });
    const page = await open((await startUi(laptop)).url);
    await page.locator('.row').click();
    await page.locator('.message').first().waitFor();
    await page.keyboard.press('a');
    expect(await page.locator('.message:focus .ack').innerText()).toBe('Ack');
    await page.getByRole('button', { name: 'Reply' }).click();
    await page.keyboard.type('Kept');
    const discard = await page.getByRole('button', { name: 'Discard' }).boundingBox();
    await page.mouse.move((discard?.x ?? 0) + 5, (discard?.y ?? 0) + 5);
    for (const move of ['down', 'up'] as const) await page.mouse[move]({ clickCount: 2 });
    expect(await page.getByLabel('Message', { exact: true }).inputValue()).toBe('Kept');
  });

  test('a second click on Ack, however late, acks nothing else', async () => {
    const { laptop } = await oneMachine();
    for (const body of ['One', 'Two', 'Three']) await laptop.send('alice', 'admin', body);
    const page = await open((await startUi(laptop)).url);
    await page.getByRole('link', { name: 'Needs you 3' }).click();
    await page.getByRole('button', { name: 'Ack' }).first().click();
    await page.locator('.gone').waitFor();
    await laptop.send('alice', 'admin', 'Four');
    await page.getByRole('link', { name: 'Four' }).first().waitFor();
    await page.mouse.down();
    await page.mouse.up();
    await page.mouse.move(0, 0);
    await eventually(() =>
      page.getByRole('region', { name: 'Mail for you' }).locator('.subject').allInnerTexts(),
    ).toEqual(['Four', 'Two', 'One']);

    await page.keyboard.type('ja');
    await page.locator('.gone').waitFor();
    await page.keyboard.type('aj');
    await eventually(() =>
      page.getByRole('region', { name: 'Mail for you' }).locator('.subject').allInnerTexts(),
    ).toContain('Two');
    expect(await laptop.subjects('list --as admin')).toEqual(['Two', 'One']);
  });
});
