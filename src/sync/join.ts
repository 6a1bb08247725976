// Joining a large mailbox: its latest commits at once, and the rest in steps. docs/store.md draws it.

import { hasBoundary } from '../store/branch/boundary.ts';
import { namesFormat } from '../store/branch/format.ts';
import { clearStaleLock, readRef } from '../store/branch/refs.ts';
import { isPartial, outboxCounts } from '../store/index/read-files.ts';
import { shallowFile } from '../store/objects/read-objects.ts';
import type { Store } from '../store/store.ts';
import { RemoteError } from './failures.ts';
import { type Connection, fetchBranch } from './transport.ts';

/** A mailbox with no more than this is whole at once. */
export const LATEST_COMMITS = 1000;
/** A clone with more has moved here, and needs the whole branch to see which of its mail is there already. */
const MOST_RECORDS_OF_A_NEWCOMER = 100;

const SAYS_NO_STEPS =
  /shallow|deepen|not our ref|unadvertised|RPC failed; HTTP (40[035]|422|50[01])|remote end hung up/i;
const BROKE_OFF = /early EOF|unexpected disconnect|index-pack/;

/** Whether the server was reached, and would not give part of a history. */
export function refusesSteps(error: unknown): boolean {
  return error instanceof RemoteError && SAYS_NO_STEPS.test(error.words) && !BROKE_OFF.test(error.words);
}

/** As `fetchBranch`, but a clone's first fetch takes only the latest commits. */
export async function fetchOrJoin(store: Store, connection: Connection): Promise<boolean> {
  if (
    readRef(store, 'base') ||
    isPartial(store) ||
    outboxCounts(store.index, false).records > MOST_RECORDS_OF_A_NEWCOMER
  )
    return fetchBranch(connection);
  clearStaleLock(shallowFile(store.git.cwd));
  const found = await fetchBranch(connection, [`--depth=${LATEST_COMMITS}`]).catch((error) =>
    refusesSteps(error) ? fetchBranch(connection) : Promise.reject(error),
  );
  // If `mailbox.json` has been removed, only the root commit can say whether this is a mailbox.
  const needsRoot = found && hasBoundary(store) && !namesFormat(store, readRef(store, 'incoming') ?? '');
  return needsRoot ? fetchBranch(connection, ['--unshallow']) : found;
}
