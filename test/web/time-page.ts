// For the benchmark: times each action in a real browser, up to the frame that shows its result.
import type { Page } from 'playwright-core';
import type { Clone } from '../support/world.ts';
import { launchBrowser, startUi } from './browser.ts';

export interface PageTimes {
  /** From starting `mailbox ui` until it prints its link. */
  serverMs: number;
  /** From opening the link until the threads are listed. */
  usableMs: number;
  threadMs: number;
  searchMs: number;
  /** From the date on a new message, which is taken before it is committed, until it is listed. */
  newMailMs: number;
}

/** A pause between actions, as a person would make. */
const TIME_TO_LOOK_MS = 500;

/** Runs in the page. It is a string because tsx would inject helpers that the page does not have. */
const WHEN_DRAWN = `window.whenDrawn = (selector, text = '') => new Promise((resolve) => {
  const look = () => document.querySelector(selector)?.textContent.includes(text)
    ? setTimeout(() => resolve(Date.now()))
    : requestAnimationFrame(look);
  requestAnimationFrame(look);
})`;

async function timeRoute(page: Page, route: Record<string, string>, selector: string): Promise<number> {
  await page.waitForTimeout(TIME_TO_LOOK_MS);
  return page.evaluate(`{
    const started = Date.now();
    location.hash = ${JSON.stringify(String(new URLSearchParams(route)))};
    whenDrawn(${JSON.stringify(selector)}).then((drawn) => drawn - started);
  }`);
}

/** Each figure is a first use, in a new server and a new browser. */
async function inNewPage<Times>(clone: Clone, work: (page: Page) => Promise<Times>) {
  const browser = await launchBrowser();
  // A wrong thread or word would otherwise be waited on for ever.
  const giveUp = setTimeout(() => browser.close(), 120_000);
  let ui: Awaited<ReturnType<typeof startUi>> | undefined;
  try {
    const page = await browser.newPage();
    await page.addInitScript(`${WHEN_DRAWN}; window.listed = whenDrawn('.row')`);
    const started = Date.now();
    ui = await startUi(clone);
    const serverMs = Date.now() - started;
    await page.goto(ui.url, { waitUntil: 'commit' });
    const usableMs = await page.evaluate<number>('listed.then((drawn) => Math.round(drawn - performance.timeOrigin))');
    return { serverMs, usableMs, ...(await work(page)) };
  } finally {
    clearTimeout(giveUp);
    await browser.close();
    ui?.child.kill('SIGINT');
    await ui?.done;
  }
}

/** From the date of what `write` commits, which it returns, until the text is drawn. */
async function timeChange(page: Page, selector: string, text: string, write: () => Promise<string>): Promise<number> {
  await page.waitForTimeout(TIME_TO_LOOK_MS);
  const drawn = page.evaluate<number>(`whenDrawn(${JSON.stringify(selector)}, ${JSON.stringify(text)})`);
  const date = Date.parse(await write());
  return (await drawn) - date;
}

/** `thread` (the latest by default) and `words` must both match mail. Sends one message from `admin` to itself. */
export function timePage(clone: Clone, { words, thread }: { words: string; thread?: string }): Promise<PageTimes> {
  return inNewPage(clone, async (page) => {
    const latest = new URLSearchParams((await page.locator('.row').first().getAttribute('href'))?.slice(1));
    const threadMs = await timeRoute(page, { thread: thread ?? latest.get('thread') ?? '' }, '.message');
    const searchMs = await timeRoute(page, { q: words }, '[aria-label="Search results"][aria-busy=false] .row');
    await timeRoute(page, {}, '[aria-label=Threads][aria-busy=false] .row');
    const subject = `Timed at ${Date.now()}`;
    const newMailMs = await timeChange(page, '.list', subject, async () => {
      const { id } = await clone.send('admin', 'admin', subject, '--no-nudge');
      return (await clone.json(`show ${id} --offline`)).date;
    });
    return { threadMs, searchMs, newMailMs };
  });
}

/** `admin` posts a task, which the worker, a seat of this clone, takes and finishes. */
export function timeBoard(clone: Clone, worker: string) {
  const lastCommitted = async () => {
    const record = clone.git(['--git-dir', `${clone.store}/mail.git`, 'show', '--format=', 'HEAD']);
    return /^\+date: "?([^"\n]+)/m.exec(record)?.[1] ?? '';
  };
  return inNewPage(clone, async (page) => {
    const boardMs = await timeRoute(page, { view: 'board' }, '.panels');
    const subject = `Timed at ${Date.now()}`;
    let id = '';
    const postedMs = await timeChange(page, '[aria-label=Open]', subject, async () => {
      ({ id } = await clone.send('admin', worker, subject, '--task --here --salience high --no-nudge'));
      return lastCommitted();
    });
    const takenMs = await timeChange(page, '[aria-label=Held]', subject, () =>
      clone.json(`take ${id} --as ${worker}`).then(lastCommitted),
    );
    await clone.json(`reply ${id} --as ${worker} --body Done`);
    const timelineMs = await timeRoute(page, { view: 'timeline' }, '.timeline');
    const needsMs = await timeRoute(page, { view: 'needs' }, 'main section');
    return { boardMs, postedMs, takenMs, timelineMs, needsMs };
  });
}
