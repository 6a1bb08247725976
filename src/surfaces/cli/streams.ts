// Writes straight to file descriptors, since `process.stdout` takes longer to set up than most commands take to run.
import { fstatSync, statSync, writeSync } from 'node:fs';
import { errnoOf } from '../../system/files.ts';
import { block } from '../../system/pause.ts';

export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

export function isTerminal(descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  // Harnesses pass /dev/null as stdin. Rule that out first, since loading `node:tty` takes 3 ms.
  const mayBe = stats.isCharacterDevice() && stats.rdev !== statSync('/dev/null', { throwIfNoEntry: false })?.rdev;
  return mayBe && process.getBuiltinModule('node:tty').isatty(descriptor);
}

/** Returns false if the pipe is closed, as after `| head`. */
export function write(descriptor: number, text: string | Buffer): boolean {
  const bytes = typeof text === 'string' ? Buffer.from(text) : text;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (errnoOf(error) === 'EPIPE') return false;
      if (errnoOf(error) !== 'EAGAIN') throw error;
      block(2);
    }
  }
  return true;
}
