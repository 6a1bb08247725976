// Pictures of every view, to look over after a change: `npx tsx test/web/screenshots.ts <folder>`.
// docs/page.png is diagram-light.png.
import { join, resolve } from 'node:path';
import { Tmux } from '../support/tmux.ts';
import { World } from '../support/world.ts';
import { launchBrowser, startUi } from './browser.ts';
import { writeWeek } from './week.ts';

const folder = resolve(process.argv[2] ?? 'screenshots');
const world = new World();
const browser = await launchBrowser();
try {
  const { laptop, totals, decision, slow } = await writeWeek(world);
  const tmux = new Tmux(world);
  await tmux.agent(laptop, { seat: 'planner', program: 'claude', width: 100 });
  await (await tmux.agent(laptop, { seat: 'backend', program: 'claude', width: 100 })).set({ screen: 'dialog' });
  await laptop.json('ui --export review.html');
  await laptop.send('planner', 'backend', 'Leave the coupon change out of the notes.');
  const { url, origin } = await startUi(laptop);
  const quiet = world.clone('empty');
  await quiet.json('init --branch quiet');
  const empty = await startUi(quiet);
  const views = {
    threads: `${origin}/#`,
    thread: `${origin}/#thread=${totals}`,
    diagram: `${origin}/#thread=${totals}&diagram=1`,
    picture: `${origin}/#thread=${slow}&role=builder`,
    reply: `${origin}/#thread=${totals}&at=${decision}`,
    search: `${origin}/#q=merge`,
    needs: `${origin}/#view=needs`,
    events: `${origin}/#view=needs&events=1`,
    seats: `${origin}/#view=seats`,
    write: `${origin}/#view=write`,
    keys: `${origin}/#q=zebra`,
    export: `file://${laptop.dir}/review.html#thread=${totals}&diagram=1`,
    locked: empty.origin,
    empty: empty.url,
    calm: `${empty.origin}/#view=needs`,
  };
  const keys = { reply: 'r', search: 'j', keys: '?' };
  for (const look of ['light', 'dark', 'narrow']) {
    const viewport = look === 'narrow' ? { width: 390, height: 780 } : { width: 1280, height: 780 };
    const page = await browser.newPage({ viewport, colorScheme: look === 'dark' ? 'dark' : 'light' });
    page.on('pageerror', console.error);
    await page.goto(url);
    for (const [name, address] of Object.entries(views)) {
      await page.goto(address);
      await page.waitForTimeout(500);
      if (name in keys) await page.keyboard.press(keys[name as keyof typeof keys], { delay: 400 });
      await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
    }
  }
} finally {
  await browser.close();
  await world.close();
}
