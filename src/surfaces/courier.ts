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

const MOST_LOG_BYTES = 128 * 1024;

/** Keeps the present file and the one before it. */
function logTo(store: Store, text: string): void {
  if (!isIntact(store)) return;
  const path = join(store.directory, COURIER_LOG);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MOST_LOG_BYTES) renameSync(path, `${path}.old`);
    appendFileSync(path, `${isoTime(Date.now())} ${oneLine(withoutCredentials(text), 2000)}\n`);
  } catch {
    // The clone has gone or the disk is full, and there is nowhere else to say so.
  }
}

/** The courier's second process. Returns false if it has failed in a way that waiting may not cure. */
export async function fetchHistoryForCourier(place: Place, signal: AbortSignal | undefined): Promise<boolean> {
  const store = openExistingStore({ ...place, progress: undefined });
  if (!store) return true;
  try {
    const failure = await fetchHistory(store, { signal });
    logTo(store, failure ? `Older mail was not fetched. ${failure.message}` : 'The history is whole.');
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
