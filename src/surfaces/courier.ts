import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../mail/errors.ts';
import { isoTime, oneLine } from '../mail/text.ts';
import type { Place } from '../operations/call/context.ts';
import { openExistingStore } from '../operations/call/open.ts';
import { runCourier } from '../operations/clone/courier.ts';
import { COURIER_LOG } from '../store/branch/upkeep.ts';
import { isIntact, type Store } from '../store/store.ts';
import { fetchHistory } from '../sync/fetch-history.ts';
import { withoutCredentials } from '../sync/urls.ts';

const MAX_LOG_BYTES = 128 * 1024;

/** Appends to the courier's log. Past MAX_LOG_BYTES it is rotated, and one old file is kept. */
function logTo(store: Store, text: string): void {
  if (!isIntact(store)) return;
  const path = join(store.directory, COURIER_LOG);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, `${isoTime(Date.now())} ${oneLine(withoutCredentials(text), 2000)}\n`);
  } catch {
    // The clone was deleted or the disk is full, and there is nowhere else to report it.
  }
}

/** Runs `courier --history`. Returns false after an unexpected error, which a retry is unlikely to fix. */
export async function fetchHistoryForCourier(place: Place, signal: AbortSignal | undefined): Promise<boolean> {
  const store = openExistingStore({ ...place, progress: undefined });
  if (!store) return true;
  try {
    const failure = await fetchHistory(store, { signal });
    logTo(store, failure ? `Older mail was not fetched. ${failure.message}` : 'The history is complete.');
    return true;
  } catch (error) {
    logTo(store, `Fetching older mail stopped: ${messageOf(error)}`);
    return false;
  }
}

export async function serveAsCourier(place: Place, signal: AbortSignal | undefined): Promise<void> {
  const store = openExistingStore({ ...place, progress: undefined });
  if (!store) return;
  const warn = (text: string): void => logTo(store, text);
  warn(`Started as process ${process.pid}.`);
  await runCourier({ store, signal, warn }).catch((error) => warn(`Failed: ${messageOf(error)}`));
  warn('Stopped.');
}
