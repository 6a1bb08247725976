import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { hooksOf } from '../hook/session.ts';
import { startAgent } from '../support/stand-in.ts';
import { oneMachine, useWorld } from '../support/team.ts';
import { isRunning, until } from '../support/world.ts';
import { BROWSER, startUi } from './browser.ts';
import { mailboxOf } from './library.ts';
import { eventually, usePages } from './pages.ts';
import { writeWeek } from './week.ts';
import { HANDED_OVER } from './week-of-tasks.ts';

const open = usePages();
const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const rowsOf = (page: Page, name: string) =>
  eventually(async () =>
    (await panel(page, name).locator('li').allInnerTexts()).map((text) => text.replace(/\s+/g, ' ')),
  );

describe.skipIf(!BROWSER)('the board', () => {
  test('follows a task that is posted from it to another machine, until it stalls and is cancelled', async () => {
    const world = useWorld();
    const laptop = await world.machine('laptop');
    const desk = await world.machine('desk');
    const page = await open((await startUi(laptop)).url);
    await page.getByText('Take the mailbox seat alice').waitFor();
    const bob = await startAgent(desk, 'claude');
    await bob.json('register bob --role worker');
    await page.keyboard.press('4');
    await rowsOf(page, 'Agents').toEqual([expect.stringMatching(/desk\/bob running .*worker · main heard just now/)]);

    await page.getByRole('link', { name: 'Post a task' }).click();
    await page.keyboard.type('role:worker\n\nPort the lexer');
    await page.keyboard.press('Control+Enter');
    await page.mouse.move(0, 0);
    await rowsOf(page, 'Open').toEqual([expect.stringContaining('Port the lexer for role:worker')]);
    const { id } = await bob.json('take --wait');
    await rowsOf(page, 'Held').toEqual([expect.stringContaining('Port the lexer desk/bob')]);
    await rowsOf(page, 'Open').toEqual([]);

    await hooksOf(bob)('Notification', { notification_type: 'permission_prompt' });
    await desk.json('sync');
    await rowsOf(page, 'Held').toEqual([expect.stringContaining('blocked')]);
    await page.getByRole('link', { name: 'Needs you 1' }).waitFor();
    expect((await laptop.json('status')).needsYou).toMatchObject({
      total: 1,
      stuck: [{ type: 'blocked', seat: 'desk/bob' }],
    });

    process.kill(bob.pid, 'SIGKILL');
    await until(() => !isRunning(bob.pid));
    await desk.json('sync');
    await rowsOf(page, 'Stalled').toEqual([expect.stringContaining('Port the lexer')]);
    await page.keyboard.press('2');
    await rowsOf(page, 'Stuck').toEqual([expect.stringMatching(/desk\/bob.*Port the lexer.*stalled/)]);

    await page.goBack();
    await page.getByRole('link', { name: 'Cancel' }).click();
    await page.keyboard.type('No longer needed');
    await page.getByRole('button', { name: 'Cancel it' }).click();
    await page.getByText('laptop/admin cancelled it').waitFor();
    await page.getByText('Cancelled.').waitFor();
    expect(await desk.json(`show ${id}`)).toMatchObject({ task: 'cancelled' });
    await page.getByRole('link', { name: 'Board' }).click();
    await rowsOf(page, 'Recently closed').toEqual([expect.stringMatching(/Port the lexer.*cancelled/)]);
  });

  test('has reservations as a tree, and shows seats that wait on each other', async () => {
    const { laptop } = await oneMachine();
    const mailbox = await mailboxOf(laptop);
    await mailbox.reserve(['src/api/users.ts', 'src/api/v2', 'src/web/*.{css,a/b}', 'docs/deep/a.md'], {
      as: 'bob',
      for: '3h',
      reason: 'Routes',
    });
    await mailbox.reserve([], { as: 'alice', name: 'staging-db', for: '5m' });
    for (const [as, to] of [
      ['alice', 'bob'],
      ['bob', 'alice'],
      ['admin', 'bob'],
      ['admin', 'bob'],
    ] as const)
      await mailbox.send({ as, to, body: 'Ready?', reply: 'required' });
    const page = await open((await startUi(laptop)).url);
    await page.getByRole('link', { name: 'Board' }).click();
    const held = 'laptop/bob · Routes 2h left';
    await rowsOf(page, 'Reservations').toEqual([
      `docs/deep/a.md ${held}`,
      'src/',
      'api/',
      `users.ts ${held}`,
      `v2 ${held}`,
      `web/*.{css,a/b} ${held}`,
      expect.stringMatching(/^staging-db laptop\/alice resource \dm left$/),
    ]);
    await rowsOf(page, 'Who waits on whom').toEqual([
      expect.stringMatching(/^laptop\/alice waits on laptop\/bob Ready\? circular wait/),
      expect.stringMatching(/^laptop\/bob waits on laptop\/alice Ready\? circular wait/),
      expect.stringMatching(/^laptop\/admin waits on laptop\/bob Ready\?, and 1 more owed/),
    ]);
    await mailbox.release([], { as: 'bob', all: true });
    await rowsOf(page, 'Reservations').toHaveLength(1);
  });

  test('the timeline says who did what in a week or a day, and every view fits 400 pixels', async () => {
    const { laptop } = await writeWeek(useWorld(), { withTasks: true });
    // Pick a time zone where it is now 22:00, so that the last seven calendar days cover nearly all of the fixture.
    const hoursAhead = ((22 - new Date().getUTCHours() + 36) % 24) - 12;
    const timezoneId = `Etc/GMT${hoursAhead > 0 ? '-' : '+'}${Math.abs(hoursAhead)}`;
    const page = await open((await startUi(laptop)).url, { timezoneId, viewport: { width: 400, height: 780 } });
    await page.getByRole('link', { name: 'Timeline' }).click();
    await page.getByText('5 tasks done, 11 posted').waitFor();
    expect(await panel(page, 'Seats').locator('.what').first().innerText()).toMatch(/laptop\/backend\s+3 tasks done/);
    const bars = panel(page, 'Tasks').locator('li', { hasText: HANDED_OVER }).locator('.bar');
    expect(await bars.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel))).toEqual([
      expect.stringMatching(/desk\/frontend for 2[12]h .*released$/),
      expect.stringMatching(/laptop\/backend for 2[89]h .*finished$/),
    ]);
    await page.getByRole('link', { name: 'Day', exact: true }).click();
    await page.getByText('0 tasks done, 4 posted').waitFor();
    await page.getByRole('link', { name: 'Week', exact: true }).click();
    await page.keyboard.type('[[');
    await page.getByText('No activity in this period').waitFor();

    for (const key of '12345c') {
      await page.keyboard.press(key);
      await page.locator(':is(.row, .items, .seats li, .agent, .composer)').first().waitFor();
      const widths = await page
        .locator('html, main, .top nav')
        .evaluateAll((all) => all.map((box) => box.scrollWidth - box.clientWidth));
      expect(Math.max(...widths), `view ${key}`).toBe(0);
    }
  });
});
