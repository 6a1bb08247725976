// After a shallow join, older history is fetched in steps into a separate repository, `history.git`. It moves into
// `mail.git` only when it is complete and indexed. So it does not block writes, and a crash loses only one step.
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf, flush, readJsonCache, replaceFile } from '../../system/files.ts';
import type { GitPlace } from '../../system/git.ts';
import { formatOf } from '../objects/git-object.ts';
import { HISTORY_PACK_PREFIX, listPacks, packFolder, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { commitsWithoutParents } from './boundary.ts';
import { createMailRepository } from './create-repository.ts';
import { isAncestor } from './history.ts';
import { readRef } from './refs.ts';

export interface OlderHistory {
  /** The commit on the remote's branch where the first step starts. */
  head: string;
  /** Newest first. Each step runs from its `tips` back to those of the next. */
  steps: { tips: string[]; packs: string[] }[];
  /** Where the next step starts. Empty once the root commit has been fetched. */
  next: string[];
}

const FOLDER = 'history.git';

function placeAt({ git }: Store, folder: string): GitPlace {
  return { cwd: folder, env: { ...git.env, GIT_DIR: folder } };
}

export function historyPlace(store: Store): GitPlace {
  return placeAt(store, join(store.directory, FOLDER));
}

const notesPath = (store: Store): string => join(historyPlace(store).cwd, 'steps.json');

export function readOlderHistory(store: Store): OlderHistory | undefined {
  return readJsonCache(notesPath(store));
}

/** The progress of an earlier attempt, unless the remote's branch no longer contains its `head`. */
export function unfinishedHistory(store: Store): OlderHistory | undefined {
  const [history, base] = [readOlderHistory(store), readRef(store, 'base')];
  if (!history || !base || !withObjects(store.git.cwd, (objects) => objects.has(history.head))) return undefined;
  return isAncestor(store, history.head, base) ? history : undefined;
}

const randomWord = (): string => Math.random().toString(36).slice(2);

/**
 * Renames each folder before deleting it, so that a running git cannot write to it, and a partial delete is never used.
 */
function removeFolders(parent: string, prefix: string): void {
  for (const name of readdirSync(parent).filter((each) => each.startsWith(prefix))) {
    const unused = join(parent, `${prefix}-${randomWord()}`);
    try {
      renameSync(join(parent, name), unused);
      rmSync(unused, { recursive: true, force: true });
    } catch (error) {
      // Another process is removing it too.
      if (errnoOf(error) !== 'ENOENT') throw error;
    }
  }
}

export function discardOlderHistory(store: Store): void {
  removeFolders(store.directory, FOLDER);
}

function save(store: Store, history: OlderHistory): OlderHistory {
  replaceFile(notesPath(store), JSON.stringify(history));
  return history;
}

export function startOlderHistory(store: Store, head: string): OlderHistory {
  discardOlderHistory(store);
  createMailRepository(historyPlace(store), formatOf(head));
  return save(store, { head, steps: [], next: [head] });
}

/**
 * Creates an empty repository for one step. Git checks a deepening fetch by walking the whole repository, so reusing
 * one would make each step slower than the last.
 */
export function startStep(store: Store, { head }: OlderHistory): string {
  removeFolders(historyPlace(store).cwd, 'fetching');
  // A killed process's git may still be fetching, so use a new name each time.
  const place = placeAt(store, join(historyPlace(store).cwd, `fetching-${randomWord()}.git`));
  createMailRepository(place, formatOf(head));
  return place.cwd;
}

/** Moves the `.idx` last, since git sees a pack only once that exists. */
function movePack(from: string, name: string, to: string, newName = name): void {
  for (const extension of ['pack', 'rev', 'idx']) {
    const file = join(packFolder(from), `${name}.${extension}`);
    if (existsSync(file)) renameSync(file, join(packFolder(to), `${newName}.${extension}`));
  }
}

/** Saves a step's packs. Undefined if the fetch lacks the requested commits, or got no further back. */
export function finishStep(store: Store, history: OlderHistory, fetched: string): OlderHistory | undefined {
  const next = commitsWithoutParents(fetched);
  const hasTips = withObjects(fetched, (objects) => history.next.every((oid) => objects.has(oid)));
  if (!hasTips || history.next.every((oid) => next.includes(oid))) return undefined;
  const { cwd } = historyPlace(store);
  const packs = listPacks(fetched).map((name) => {
    const newName = name.replace('pack-', HISTORY_PACK_PREFIX);
    movePack(fetched, name, cwd, newName);
    return newName;
  });
  flush(packFolder(cwd));
  return save(store, { ...history, steps: [...history.steps, { tips: history.next, packs }], next });
}

/** Moves the fetched packs into `mail.git`. Returns false if any is missing. Needs both locks. */
export function adoptPacks(store: Store, { steps }: OlderHistory): boolean {
  const names = steps.flatMap(({ packs }) => packs);
  for (const name of names) movePack(historyPlace(store).cwd, name, store.git.cwd);
  flush(packFolder(store.git.cwd));
  // If an earlier attempt crashed here, an `erase` since then may have deleted the packs as unreachable.
  const files = readdirSync(packFolder(store.git.cwd));
  return names.every((name) => files.includes(`${name}.pack`) && files.includes(`${name}.idx`));
}

/** The date of the oldest commit fetched so far, in epoch milliseconds. */
export function oldestFetched(store: Store, { steps, next: [oid = ''] }: OlderHistory): number {
  const gitDir = steps.length > 0 ? historyPlace(store).cwd : store.git.cwd;
  return withObjects(gitDir, (objects) => objects.commit(oid).author.seconds * 1000);
}
