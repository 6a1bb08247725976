// A lock is a write transaction on an empty SQLite file, so the kernel releases it if the process dies.
import { join } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { pause } from '../system/pause.ts';
import { Database, isDatabaseError } from './database.ts';

/** The name of a courier's lock, and of the fact that stores its process id. */
export type CourierPost = 'courier' | `courier-${string}`;

/**
 * `write` guards the branch and the index, and is never held during network I/O. `sync` is held for a fetch or push.
 */
export type LockName = 'write' | 'sync' | 'history' | 'copy' | 'notify' | 'signal' | CourierPost;

/** Long enough for another process to index a million messages. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** Returns the unlock function, or undefined if the lock is taken. */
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

/** Retries without blocking the event loop. Returns undefined once `giveUp` returns true. */
export async function waitForLock(
  directory: string,
  name: LockName,
  giveUp: () => boolean,
): Promise<(() => void) | undefined> {
  for (let attempt = 1; ; attempt++) {
    const unlock = tryLock(directory, name);
    if (unlock || giveUp()) return unlock;
    // Back off with jitter, so that many waiters do not starve the lock's holder of CPU.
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
