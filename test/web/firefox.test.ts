import { expect, test } from 'vitest';
import { twoMachines } from '../support/team.ts';
import { ENTER, FIREFOX, startFirefox } from './firefox.ts';
import { addressOf, eventually } from './pages.ts';

test.skipIf(!FIREFOX)(
  'Firefox reads, answers, posts a task, follows it, and opens an export',
  async () => {
    const { world, laptop, desk } = await twoMachines();
    const page = await startFirefox(world);
    const texts = (selector: string) => eventually(() => page.texts(selector));
    await page.goto(await addressOf(laptop, 'served'));
    await texts('.first-steps h2').toEqual(['No mail yet']);
    const asked = await desk.send('bob', 'laptop/admin', 'May I **deploy**?', '--reply required');
    await page.find('.row');
    await page.type('j');
    await texts('.body strong').toEqual(['deploy']);

    await page.type('rYes, with this');
    await page.chooseFile('.attach input', laptop.write('steps.txt', 'One\nTwo\n'));
    await page.find('.attached');
    await page.reload();
    await page.click('[type=submit]');
    await texts('.notice').toEqual(['Sent: to desk/bob.']);
    expect(await desk.json(`await ${asked.id} --as bob`)).toMatchObject({
      answers: [{ body: 'Yes, with this', attachments: [{ name: 'steps.txt', size: 8 }] }],
    });

    await page.type(`4+bob${ENTER}${ENTER}Port the lexer`);
    await page.click('[type=submit]');
    await texts('[aria-label=Open] .subject').toEqual(['Port the lexer']);
    const { id } = await desk.json('take --wait --as bob');
    await texts('[aria-label=Held] .subject').toEqual(['Port the lexer']);
    await desk.json(`reply ${id} --as bob --body Ported`);
    await texts('[aria-label="Recently closed"] .subject').toEqual(['Port the lexer']);
    await page.type('5');
    await texts('.review p').toEqual(['1 task done, 1 posted, 4 messages']);

    await page.goto(await addressOf(laptop, 'exported'));
    await page.click('.row');
    await page.type('d');
    await texts('.task-step .label').toEqual(['desk/bob took it', 'desk/bob finished it']);
    expect(page.errors).toEqual([]);
  },
  180_000,
);
