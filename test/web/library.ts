import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Library from '../../src/surfaces/library.ts';
import { type Clone, PACKAGE_ROOT } from '../support/world.ts';

export const library: typeof Library = createRequire(import.meta.url)(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));

/** Fills a mailbox far sooner than the command can. */
export async function mailboxOf(clone: Clone) {
  const mailbox = await library.openMailbox({ cwd: clone.dir, env: clone.env });
  clone.world.onClose(() => mailbox.close());
  return mailbox;
}
