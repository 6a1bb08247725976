import { describe, expect, test } from 'vitest';
import { oneMachine } from '../support/team.ts';
import { BROWSER } from './browser.ts';
import { mailboxOf, sendNotes } from './library.ts';
import { addressOf, eventually, usePages } from './pages.ts';

const open = usePages();

describe.skipIf(!BROWSER).each(['served', 'exported'] as const)('who owes an answer, %s', (kind) => {
  test('far back in a thread, among many recipients, or on one track of two', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    const ask = (to: string, thread: string) =>
      mailbox.send({ as: 'alice', to, thread, body: thread, reply: 'required' });

    await ask('bob', 'old');
    await sendNotes(mailbox, 30, 'old');

    const crowd = Array.from({ length: 14 }, (_, n) => `w${n + 10}`);
    for (const seat of crowd) await mailbox.register(seat, { role: 'crowd' });
    const wide = await ask('role:crowd', 'wide');
    for (const as of crowd.slice(0, -1)) await mailbox.reply(wide.id, { as, body: 'Yes' });

    for (const track of ['api', 'web']) await mailbox.register('bob', { track });
    const split = await ask('track:api,track:web', 'split');
    await mailbox.reply(split.id, { as: 'bob', track: 'api', body: 'Yes' });

    const settled = await ask('bob', 'settled');
    await mailbox.reply(settled.id, { as: 'bob', body: 'Yes' });

    const page = await open(await addressOf(laptop, kind));
    const row = (subject: string) => page.locator('.row', { has: page.locator(`.subject:text-is("${subject}")`) });
    const debtors = { old: 'laptop/bob', wide: 'laptop/w23', split: 'laptop/bob#web' };
    for (const [thread, debtor] of Object.entries(debtors)) {
      const said = `owed by ${debtor}`;
      expect(await row(thread).locator('.amber').innerText()).toBe(said);
      await row(thread).click();
      await eventually(() => page.getByRole('list', { name: 'Answers owed' }).innerText()).toBe(said);
      await page.getByRole('link', { name: 'Diagram' }).click();
      await page.getByRole('list', { name: 'Answers owed' }).getByRole('link').click();
      await eventually(() => page.locator('.step .label .amber').allInnerTexts()).toEqual([said]);
      expect(await page.locator('.step .receipt.amber').count()).toBe(1);
    }
    await row('settled').click();
    await page.getByText('No answer is owed').waitFor();
    expect(await row('settled').locator('.amber').count()).toBe(0);
  });

  test('a task shows who took, released and finished it, and its pool owes nothing', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await mailbox.register('carol');
    const post = (body: string) => mailbox.send({ as: 'alice', all: true, task: true, body });
    const { id } = await post('Port the parser');
    await mailbox.take(id, { as: 'bob' });
    await mailbox.release(id, { as: 'bob', body: 'It needs Rust' });
    await mailbox.take(id, { as: 'carol' });
    await mailbox.reply(id, { as: 'carol', body: 'Ported' });
    await post('Still open');

    const page = await open(await addressOf(laptop, kind));
    await eventually(() => page.locator('.row .tag').allInnerTexts()).toEqual(['task: open', 'task: done']);
    await page.locator('.row', { hasText: 'Port the parser' }).click();
    const steps = [
      'laptop/bob took it',
      'laptop/bob released it: It needs Rust',
      'laptop/carol took it',
      'laptop/carol finished it',
    ];
    await eventually(() => page.locator('.task-history [data-did] > span').allInnerTexts()).toEqual(steps);
    await page.keyboard.press('d');
    await eventually(() => page.locator('.diagram .label > :last-child').allInnerTexts()).toEqual([
      'Port the parser',
      ...steps.slice(0, 3),
      'Ported',
      steps[3],
    ]);
  });
});
