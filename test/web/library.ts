import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Library from '../../src/surfaces/library.ts';
import { type Clone, PACKAGE_ROOT } from '../support/world.ts';

export const library: typeof Library = createRequire(import.meta.url)(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));

/** The library fills a mailbox much faster than the command does. */
export async function mailboxOf(clone: Clone) {
  const mailbox = await library.openMailbox({ cwd: clone.dir, env: clone.env });
  clone.world.onClose(() => mailbox.close());
  return mailbox;
}

/** `Note 0.` and so on, from Alice to Bob: each in a thread of its own, unless one is named. */
export function sendNotes(mailbox: Library.Mailbox, length: number, thread?: string) {
  return Promise.all(
    Array.from({ length }, (_, at) => mailbox.send({ as: 'alice', to: 'bob', body: `Note ${at}.`, thread })),
  );
}
