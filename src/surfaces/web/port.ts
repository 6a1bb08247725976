import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { MailboxError } from '../../mail/errors.ts';
import { hint } from '../../store/local/notes.ts';
import type { Store } from '../../store/store.ts';
import { errnoOf } from '../../system/files.ts';

export const LOOPBACK = '127.0.0.1';

/** Browser storage is per port, so a run reuses an earlier port to find its drafts. Concurrent runs need one each. */
const usualPorts = hint<number[]>('page-ports');
const MAX_REMEMBERED = 4;
const ANY_FREE_PORT = 0;

/** Listens on the wanted port, or else on the first free one of those that this clone has used. Returns the port. */
export async function bind(server: Server, store: Store, wanted?: number): Promise<number> {
  const usual = usualPorts.get(store) ?? [];
  let failure: unknown;
  for (const port of wanted === undefined ? [...usual, ANY_FREE_PORT] : [wanted]) {
    failure = await once(server.listen(port, LOOPBACK), 'listening').then(
      () => undefined,
      (error) => error,
    );
    if (failure) continue;
    const bound = (server.address() as AddressInfo).port;
    const ports = wanted === undefined ? [...usual.slice(0, MAX_REMEMBERED - 1), bound] : [bound, ...usual];
    usualPorts.set(store, [...new Set(ports)].slice(0, MAX_REMEMBERED));
    return bound;
  }
  const cause = errnoOf(failure) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${errnoOf(failure)})`;
  throw new MailboxError(
    'usage',
    `Port ${wanted ?? ANY_FREE_PORT} ${cause}. Choose another, or leave --port out to get a free one.`,
  );
}
