// Pictures of every view, to look over after a change: `npx tsx test/web/screenshots.ts <folder>`.
// docs/page.png is diagram-light.png, and docs/board.png is board-light.png.

import { join, resolve } from 'node:path';
import { startAgent } from '../support/stand-in.ts';
import { Tmux } from '../support/tmux.ts';
import { isRunning, until, World } from '../support/world.ts';
import { launchBrowser, startUi } from './browser.ts';
import { writeWeek } from './week.ts';
import { HANDED_OVER } from './week-of-tasks.ts';

const folder = resolve(process.argv[2] ?? 'screenshots');
const world = new World();
const browser = await launchBrowser();
try {
  const { laptop, desk, totals, decision, slow } = await writeWeek(world, { withTasks: true });
  const tmux = new Tmux(world);
  const planner = await tmux.agent(laptop, { program: 'claude', width: 100 });
  await planner.json(['register', 'planner', '--doing', 'Planning release 2.4']);
  for (const seat of ['frontend', 'reviewer']) await (await startAgent(desk, 'claude')).json(`register ${seat}`);
  const cloud = await world.machine('cloud');
  const worker = await startAgent(cloud, 'claude');
  await worker.json('register worker --role builder');
  await worker.json('take');
  process.kill(worker.pid);
  await until(() => !isRunning(worker.pid));
  for (const clone of [cloud, desk, laptop]) await clone.json('sync');
  const [{ thread: task }] = (await laptop.json(['search', '--all', HANDED_OVER])).messages;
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
    board: `${origin}/#view=board`,
    week: `${origin}/#view=timeline`,
    day: `${origin}/#view=timeline&span=day`,
    task: `${origin}/#thread=${task}`,
    'task-diagram': `${origin}/#thread=${task}&diagram=1`,
    post: `${origin}/#view=write&task=1`,
    write: `${origin}/#view=write`,
    keys: `${origin}/#q=zebra`,
    export: `file://${laptop.dir}/review.html#thread=${totals}&diagram=1`,
    locked: empty.origin,
    empty: empty.url,
    'empty-board': `${empty.origin}/#view=board`,
    'empty-week': `${empty.origin}/#view=timeline`,
    calm: `${empty.origin}/#view=needs`,
  };
  const keys = { reply: 'r', search: 'j', keys: '?' };
  for (const look of ['light', 'dark', 'narrow']) {
    const viewport = look === 'narrow' ? { width: 400, height: 780 } : { width: 1280, height: 780 };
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
