import { constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { openStore, readConfig, type Store } from '../../store/store.ts';
import { permits } from '../../system/files.ts';
import { findRepository, findSuperproject, type Repository } from '../../system/repository.ts';
import type { Call, Place } from './context.ts';

/** A submodule with no mailbox of its own uses its superproject's. */
function openStoreOf(repository: Repository, place: Place): Store | undefined {
  const config = readConfig(repository);
  if (config) return openStore(repository, place, config);
  const folder = join(repository.commonDir, 'mailbox');
  if (existsSync(folder) && !permits(folder, constants.X_OK)) {
    throw new MailboxError(
      'not_allowed',
      `This clone has a mailbox, but you may not read ${folder}. Run this as its owner, or use a clone of your own.`,
    );
  }
  const project = findSuperproject(repository, place.env);
  return project && openStoreOf(project, place);
}

export function openExistingStore(place: Place): Store | undefined {
  return openStoreOf(findRepository(place.cwd, place.env), place);
}

/** Like `openExistingStore`, but returns undefined outside a repository too. */
export function openStoreIfAny(place: Place): Store | undefined {
  try {
    return openExistingStore(place);
  } catch (error) {
    if (error instanceof MailboxError && error.code === 'not_a_repository') return undefined;
    throw error;
  }
}

/** With MAILBOX_KEY set, this joins the mailbox automatically if needed. */
export async function openMailboxStore(place: Place, call: Call): Promise<Store> {
  const store = openExistingStore(place);
  if (place.env.MAILBOX_KEY) return (await import('../clone/enrol-machine.ts')).joinWithKey(place, call, store);
  if (store) return store;
  throw new MailboxError('not_initialised', 'This clone has no mailbox yet. Run `mailbox init`.');
}
