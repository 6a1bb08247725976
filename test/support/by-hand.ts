// Puts files on the mail branch as anyone with push access could.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprintOf, type MachineKey, parseKey } from '../../src/mail/machine-key.ts';
import { sealRecord } from '../../src/mail/record-file.ts';
import type { MailRecord } from '../../src/mail/records.ts';
import type { Clone, World } from './world.ts';

export function keyOf(clone: Clone) {
  return parseKey(readFileSync(join(clone.env.HOME as string, '.config/git-mailbox/key'), 'utf8'), 'the key file');
}

export const seatId = (key: MachineKey, identity: string) => `${fingerprintOf(key.publicKey)}/${identity}`;

/** A signed record as a file, by its path. */
export function recordFile(key: MachineKey, fields: object, folder = 'messages') {
  const { signed, file } = sealRecord({ date: '2020-01-01T00:00:00.000Z', ...fields } as MailRecord, key);
  return { [`${folder}/${signed.hash}.md`]: file };
}

let checkouts = 0;

/** `change` works in a fresh checkout of the branch. What it leaves there is committed and pushed. */
export function changeByHand(world: World, change: Record<string, string | Buffer> | ((checkout: Clone) => unknown)) {
  const checkout = world.mailCheckout(`by-hand-${++checkouts}`);
  if (typeof change === 'function') change(checkout);
  checkout.commit(typeof change === 'function' ? {} : change, 'By hand');
  checkout.git('push origin HEAD:mail');
}

export function pathOf(world: World, id: string) {
  return world
    .inRemote('ls-tree -r --name-only mail messages')
    .split('\n')
    .find((path) => path.includes(id)) as string;
}
