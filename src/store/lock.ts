// A lock is a write transaction on an empty SQLite file that is never deleted. The kernel frees it when a process dies.
import { join } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { pause } from '../system/pause.ts';
import { Database, isDatabaseError } from './database.ts';

/** Names a courier's lock, and the fact that holds its process. */
export type CourierPost = 'courier' | `courier-${string}`;

/** `write` guards the branch and the index, and is never held across the network. `sync` is, and never blocks a write. */
export type LockName = 'write' | 'sync' | 'history' | 'copy' | 'notify' | 'signal' | CourierPost;

/** Long enough for another process to index a million messages. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** Returns what frees the lock, or undefined when someone else holds it. */
export function tryLock(directory: string, name: LockName): (() => void) | undefined {
  const database = new Database().connect(join(directory, `${name}.lock`), { timeout: 0 });
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return () => database.close();
  } catch (error) {
    database.close();
    if (isDatabaseError(error, 'busy')) return undefined;
    throw error;
  }
}

/** Waits without blocking the event loop. Returns undefined once `giveUp` says so. */
export async function waitForLock(
  directory: string,
  name: LockName,
  giveUp: () => boolean,
): Promise<(() => void) | undefined> {
  for (let attempt = 1; ; attempt++) {
    const unlock = tryLock(directory, name);
    if (unlock || giveUp()) return unlock;
    // Many processes that ask often would take the processor from the one that has the lock.
    await pause(1 + Math.random() * Math.min(2 * 1.5 ** attempt, 400));
  }
}

export async function withLock<T>(directory: string, name: LockName, work: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const unlock = await waitForLock(directory, name, () => Date.now() > deadline);
  if (!unlock) {
    throw new MailboxError(
      'busy',
      `Another process has held ${join(directory, `${name}.lock`)} for ten minutes. Resume or end it, and try again.`,
    );
  }
  try {
    return await work();
  } finally {
    unlock();
  }
}
