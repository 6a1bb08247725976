import { chromium } from 'playwright-core';
import { findProgram } from '../support/programs.ts';
import { type Clone, until, type Words } from '../support/world.ts';

export const BROWSER = findProgram('browser');

export function launchBrowser() {
  return chromium.launch({ executablePath: BROWSER, args: ['--disable-gpu', '--disable-quic'] });
}

/** Runs `mailbox ui` until the clone's world closes. */
export async function startUi(clone: Clone, flags: Words = []) {
  const running = clone.start(['ui', ...(typeof flags === 'string' ? flags.split(' ') : flags)]);
  const url = await until(() => {
    if (running.output.code !== null) throw new Error(`mailbox ui ended: ${running.output.stderr}`);
    return /^http\S+(?=\n)/.exec(running.output.stdout)?.[0];
  }, 120_000);
  const { origin, port, hash } = new URL(url);
  return { ...running, url, origin, port, token: hash.replace('#token=', '') };
}
