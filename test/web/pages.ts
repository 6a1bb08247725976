import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import type { Clone } from '../support/world.ts';
import { launchBrowser, startUi } from './browser.ts';

/** One browser for a file of tests. A test fails if its page throws, violates its CSP or contacts another host. */
export function usePages() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async (url: string, options?: BrowserContextOptions) => {
    browser ??= launchBrowser();
    const context = await (await browser).newContext(options);
    const faults: string[] = [];
    const isOwn = (address: string) =>
      address === url || /^(blob|data):/.test(address) || address.startsWith(url.split('#')[0] as string);
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on('request', (request) => isOwn(request.url()) || faults.push(request.url()));
    context.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

/** For `await eventually(() => …).toBe(…)`. */
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });

export async function addressOf(clone: Clone, kind: 'served' | 'exported') {
  if (kind === 'served') return (await startUi(clone)).url;
  await clone.json('ui --export review.html');
  return `file://${clone.dir}/review.html`;
}
