import { existsSync, rmSync } from 'node:fs';
import { MailboxError } from '../../mail/errors.ts';
import { createMailRepository } from '../../store/branch/create-repository.ts';
import { replaceBase, restoreLost } from '../../store/branch/queue.ts';
import { readRef } from '../../store/branch/refs.ts';
import { withBothLocks } from '../../store/branch/with-branch.ts';
import { isPartial } from '../../store/index/read-files.ts';
import { withLock } from '../../store/lock.ts';
import {
  type CloneConfig,
  closeStore,
  openStore,
  readConfig,
  type Store,
  storeGitPlace,
  withCurrentConfig,
  writeConfig,
} from '../../store/store.ts';
import { exchange } from '../../sync/exchange.ts';
import { findRemote } from '../../sync/remote.ts';
import { branchWasDeleted, forgetRemote } from '../../sync/sync-notes.ts';
import { remoteObjectFormat } from '../../sync/transport.ts';
import { withoutCredentials } from '../../sync/urls.ts';
import type { Repository } from '../../system/repository.ts';
import { objectFormatOf } from '../../system/repository.ts';
import type { Call, Place } from '../call/context.ts';
import { waitForHistory } from '../call/partial-history.ts';

const OLD_REMOTE_TIMEOUT_MS = 15_000;

/** SHA-1 or SHA-256. A separate remote may differ from the clone, so ask it, and fall back to the clone's format. */
async function objectFormatFor(
  { env }: Place,
  repository: Repository,
  config: CloneConfig,
  call: Call,
): Promise<string> {
  const isSeparate = config.remote !== undefined && config.remote !== 'origin';
  const gitDir = storeGitPlace(repository, env).cwd;
  const connection = isSeparate && {
    remote: findRemote({ repository, env, config }),
    env,
    gitDir,
    interactive: call.atTerminal,
  };
  const remotes = connection && (await remoteObjectFormat(connection).catch(() => undefined));
  return remotes || objectFormatOf(repository, env);
}

/**
 * Saves `config` and returns the updated store. With no `base`, all of this clone's mail is queued for the new remote.
 */
function pointAt(store: Store, config: CloneConfig, base?: string): Promise<Store> {
  return withBothLocks(store, async () => {
    // Deleting the old branch is the last step of a move, not a purge, so keep its mail.
    if (branchWasDeleted.get(store) && readRef(store, 'lost')) await restoreLost(store);
    if (readRef(store, 'lost')) {
      throw new MailboxError(
        'not_allowed',
        'The present remote has lost mail that this clone holds. Run `mailbox sync --heal` or `mailbox sync --accept-remote` before moving the mailbox.',
      );
    }
    await replaceBase(store, base);
    forgetRemote(store);
    writeConfig(store.repository, config);
    return withCurrentConfig(store);
  });
}

/** Identifies the remote and branch. It ignores credentials, so that a new token does not count as a move. */
export function placeOf({ remote = '', branch }: CloneConfig): string {
  return `${withoutCredentials(remote)} ${branch}`;
}

/**
 * Opens the store with `config`, and fetches. If the remote's branch is not a mailbox, it undoes the change and throws.
 */
export async function connect(place: Place, repository: Repository, config: CloneConfig, call: Call): Promise<Store> {
  const earlier = readConfig(repository);
  const gitPlace = storeGitPlace(repository, place.env);
  const isNew = !existsSync(gitPlace.cwd);
  if (isNew) createMailRepository(gitPlace, await objectFormatFor(place, repository, config, call));
  const moves = earlier !== undefined && placeOf(earlier) !== placeOf(config);
  if (!moves) writeConfig(repository, config);
  let store = openStore(repository, place, moves ? earlier : config);
  // Discard any stale index left from a deleted mail.git.
  if (isNew) await withLock(store.directory, 'write', () => store.index.discard());
  // Fetch from the old remote first, so that we carry its new mail and not what was purged there.
  if (moves && earlier.remote) await exchange(store, { fetch: true, timeoutMs: OLD_REMOTE_TIMEOUT_MS });
  if (moves && (await waitForHistory({ ...call, store })) && isPartial(store))
    call.warn(
      'This clone has only the latest mail, and cannot fetch the rest. The older mail moves when a clone that has it runs this `init`.',
    );
  const base = readRef(store, 'base');
  if (moves) store = await pointAt(store, config);
  const failure = config.remote ? await exchange(store, { fetch: true, interactive: call.atTerminal }) : undefined;
  if (failure?.kind !== 'not_a_mailbox') {
    if (moves && base)
      call.warn('All mail in this clone follows it to the new place. Every other clone has to run the same `init`.');
    if (failure) call.warn(`Continuing without the remote. Its mail is fetched at the next sync. ${failure.message}`);
    return store;
  }
  if (moves) await pointAt(store, earlier, base);
  closeStore(store);
  if (isNew) rmSync(store.directory, { recursive: true, force: true });
  throw new MailboxError('not_a_mailbox', failure.message);
}
