// A new clone fetches only the latest commits. fetch-history.ts gets the rest later. See docs/store.md.

import { hasBoundary } from '../store/branch/boundary.ts';
import { namesFormat } from '../store/branch/format.ts';
import { clearStaleLock, readRef } from '../store/branch/refs.ts';
import { isPartial, outboxCounts } from '../store/index/read-files.ts';
import { shallowFile } from '../store/objects/read-objects.ts';
import type { Store } from '../store/store.ts';
import { RemoteError } from './failures.ts';
import { type Connection, fetchBranch } from './transport.ts';

/** The depth of the first fetch. */
export const LATEST_COMMITS = 1000;
/** A clone with more queued records is moving from another remote. It needs the whole branch to find duplicates. */
const MAX_QUEUED_FOR_A_SHALLOW_JOIN = 100;

const REFUSES_SHALLOW =
  /shallow|deepen|not our ref|unadvertised|RPC failed; HTTP (40[035]|422|50[01])|remote end hung up/i;
const BROKE_OFF = /early EOF|unexpected disconnect|index-pack/;

/** Whether the server answered, and refused a shallow fetch or a fetch by commit id. */
export function refusesShallow(error: unknown): boolean {
  return error instanceof RemoteError && REFUSES_SHALLOW.test(error.words) && !BROKE_OFF.test(error.words);
}

/** Like `fetchBranch`, but a clone's first fetch is shallow. */
export async function fetchOrJoin(store: Store, connection: Connection): Promise<boolean> {
  if (
    readRef(store, 'base') ||
    isPartial(store) ||
    outboxCounts(store.index, false).records > MAX_QUEUED_FOR_A_SHALLOW_JOIN
  )
    return fetchBranch(connection);
  clearStaleLock(shallowFile(store.git.cwd));
  const found = await fetchBranch(connection, [`--depth=${LATEST_COMMITS}`]).catch((error) =>
    refusesShallow(error) ? fetchBranch(connection) : Promise.reject(error),
  );
  // Without `mailbox.json` at the tip, only the root commit shows whether the branch is a mailbox.
  const needsRoot = found && hasBoundary(store) && !namesFormat(store, readRef(store, 'incoming') ?? '');
  return needsRoot ? fetchBranch(connection, ['--unshallow']) : found;
}
