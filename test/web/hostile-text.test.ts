import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { oneMachine } from '../support/team.ts';
import { BROWSER, startUi } from './browser.ts';
import { mailboxOf } from './library.ts';
import { usePages } from './pages.ts';

const MARKUP = '</script><!--<script>document.title="ran"</script><img src=x onerror="document.title=\'ran\'">';
const DRAWING = '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title="ran"</script></svg>';
const open = usePages();

test.skipIf(!BROWSER).each(['served', 'exported'])('mail is never markup or script, %s', async (kind) => {
  const { laptop } = await oneMachine();
  const { url, origin } = await startUi(laptop);
  const body = [
    MARKUP,
    '[script](javascript:alert(1)) [data](data:text/html,x) [file](file:///x) [here](#view=write) README.md',
    `![pixel](${origin}/pixel.png) [site](${origin}/site "a title that lies")`,
    `\`\`\`"><b>\n${MARKUP}\n\`\`\``,
    `\`\`\`ts\n${MARKUP}\n\`\`\``,
    '[unseen]: https://example.invalid "only an agent would read this"',
    'turned\u202eround, tagged\u{e0041}',
  ].join('\n\n');
  const attachments = ['drawing.svg', 'disguised.png', `${MARKUP}.html`].map((name) => ({
    name,
    content: Buffer.from(DRAWING),
  }));
  const headers = { subject: MARKUP, summary: `${MARKUP}!`, thread: `${MARKUP}&view=seats`, measured: MARKUP };
  await (await mailboxOf(laptop)).send({ as: 'alice', to: 'admin', body, attachments, ...headers });
  await laptop.json('ui --export review.html');

  const page = await open(kind === 'served' ? url : `file://${laptop.dir}/review.html`);
  const asked: string[] = [];
  page.on('request', (request) => asked.push(request.url()));
  await page.locator('.row').click();
  const text = await page.locator('.body').innerText();
  expect(text.split(MARKUP)).toHaveLength(4);
  expect(text).toContain('only an agent would read this');
  expect(text).toContain('turned\\u{202e}round, tagged\\u{e0041}');
  expect(await page.locator('h1').innerText()).toBe(MARKUP);
  const links = await page
    .locator('.body a')
    .evaluateAll((all: HTMLAnchorElement[]) => all.map(({ href, title, rel }) => ({ href, title, rel })));
  expect(links).toEqual(
    [`${origin}/pixel.png`, `${origin}/site`, 'https://example.invalid/'].map((href) => ({
      href,
      title: expect.stringContaining(href.slice(0, -1)),
      rel: 'noopener noreferrer',
    })),
  );

  await page.getByText('drawing.svg').click();
  const drawing = page.locator('.attachment', { hasText: 'drawing.svg' });
  expect(await drawing.locator('pre').innerText()).toBe(DRAWING);
  const [saved] = await Promise.all([page.waitForEvent('download'), drawing.getByText('Save').click()]);
  expect(readFileSync(await saved.path(), 'utf8')).toBe(DRAWING);
  const disguised = await page.getByAltText('disguised.png').evaluate((image: HTMLImageElement) =>
    image.decode().then(
      () => 'drawn',
      () => 'refused',
    ),
  );
  expect(disguised).toBe('refused');

  await page.getByRole('link', { name: 'Diagram' }).click();
  expect(await page.locator('.step .label').innerText()).toBe(`${MARKUP}!`);
  expect(await page.locator('#app :is(script, img, b)').count()).toBe(0);
  expect(await page.title()).toMatch(/laptop mail$/);
  expect(asked.filter((address) => !/\/api\/|^blob:/.test(address))).toEqual([]);
});
