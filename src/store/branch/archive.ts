// Git's connectivity check walks the whole tree at the tip on every push and fetch. To keep that fast, an archive
// commit deletes old mail and roster files from the tree. Nothing is lost, because readers index the history.

import { formatCommit } from '../../mail/commit-text.ts';
import { directoryOf } from '../../mail/layout.ts';
import { isoTime } from '../../mail/text.ts';
import { getMeta } from '../index/meta.ts';
import { hasRecord, isPartial } from '../index/read-files.ts';
import { lastArrival, lastMark } from '../index/read-messages.ts';
import { countRosterChanges, currentRosterHashes } from '../index/read-roster.ts';
import { hint } from '../local/notes.ts';
import { isDirectory, type TreeEntry } from '../objects/git-object.ts';
import { type Objects, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { productAuthor } from './create-repository.ts';
import type { Commit, FileChange } from './history.ts';
import { readRef } from './refs.ts';
import type { NewCommit } from './write-commits.ts';

const MAX_FILES = 4000;
const FILES_KEPT = 2000;
const MINUTE_FOLDERS_KEPT = 150;
const HOUR_MS = 60 * 60_000;
const DAYS_KEPT_MS = 2 * 24 * HOUR_MS;
const RECOUNT_EVERY = 250;
const OLD_ROSTER_FILES = 50;
const TITLE = 'Leave old mail to history';
const DAY = /^(?:messages|receipts)\/(\d{4}\/\d\d\/\d\d)\//;
const HOUR = /^(?:messages|receipts)\/(\d{4}\/\d\d\/\d\d\/\d\d)(\/|$)/;

interface Shard {
  directory: string;
  files: number;
}

/** Cache keys from the last check that found nothing to archive. */
const lastMailCheck = hint<string>('small-enough');
const lastRosterCheck = hint<string>('roster-is-tidy');

function firstKeptDay(now: number): string {
  return isoTime(now - DAYS_KEPT_MS)
    .slice(0, 10)
    .replaceAll('-', '/');
}

/** The days to archive, newest first. */
function oldDays(shards: Shard[], now: number): string[] {
  const days = new Map<string, number>();
  for (const { directory, files } of shards) {
    const day = DAY.exec(directory)?.[1];
    if (day) days.set(day, (days.get(day) ?? 0) + files);
  }
  const firstKept = firstKeptDay(now);
  let [files, archivedFiles] = [0, 0];
  const old = [...days.keys()]
    .sort()
    .reverse()
    .filter((day) => {
      const isOld = files >= FILES_KEPT && day < firstKept;
      files += days.get(day) ?? 0;
      if (isOld) archivedFiles += days.get(day) ?? 0;
      return isOld;
    });
  return files > MAX_FILES && archivedFiles >= FILES_KEPT / 2 ? old : [];
}

/** The hours to archive, newest first. Git's walk is slowest for many folders, and a busy hour has one a minute. */
function oldHours(shards: Shard[], now: number): string[] {
  const hours = new Map<string, number>();
  for (const { directory } of shards) {
    const [, hour, minute] = HOUR.exec(directory) ?? [];
    if (hour) hours.set(hour, (hours.get(hour) ?? 0) + (minute ? 1 : 0));
  }
  const firstKept = isoTime(now - HOUR_MS)
    .slice(0, 13)
    .replace(/[-T]/g, '/');
  let folders = 0;
  const old = [...hours.keys()]
    .sort()
    .reverse()
    .filter((hour) => {
      const isOld = folders >= MINUTE_FOLDERS_KEPT && hour < firstKept;
      folders += hours.get(hour) ?? 0;
      return isOld;
    });
  const files = shards.reduce((sum, shard) => sum + shard.files, 0);
  return files > FILES_KEPT && folders > 2 * MINUTE_FOLDERS_KEPT ? old : [];
}

/** The commit that deletes the oldest hours or days, or undefined if the tree is small enough. */
export function archiveCommit(shards: Shard[], now: number): NewCommit | undefined {
  const hours = oldHours(shards, now);
  const old = hours.length > 0 ? hours : oldDays(shards, now);
  if (!old[0]) return undefined;
  const [year, month, day, hour] = old[0].split('/');
  return {
    author: productAuthor(),
    message: formatCommit({ title: `${TITLE}, up to ${year}-${month}-${day}${hour ? ` ${hour}:59` : ''}` }),
    files: [],
    removed: old.flatMap((time) => ['messages', 'receipts', 'attachments'].map((folder) => `${folder}/${time}`)),
  };
}

/** Every folder of messages and receipts that holds files. */
function shardsAt(objects: Objects, tip: string): Shard[] {
  const below = (directory: string, tree: TreeEntry | undefined): Shard[] => {
    const entries = isDirectory(tree) ? objects.tree(tree?.oid) : [];
    const folders = entries.filter(isDirectory);
    const files = entries.length - folders.length;
    const own = files > 0 ? [{ directory, files }] : [];
    return [...own, ...folders.flatMap((entry) => below(`${directory}/${entry.name}`, entry))];
  };
  return ['messages', 'receipts'].flatMap((folder) => below(folder, objects.entryAt(tip, folder)));
}

/** Counting the files is slow, so it is repeated only on a new day, or after RECOUNT_EVERY more messages and marks. */
function oldMailCommit(store: Store, tip: string): NewCommit | undefined {
  // A fresh CI clone has no cached count. Let only one in sixteen count, which is enough to keep the tree small.
  if (isPartial(store) && lastMailCheck.get(store) === undefined && !tip.startsWith('0')) {
    lastMailCheck.set(store, 'not counted');
    return undefined;
  }
  const stretch = Math.floor((lastArrival(store.index) + lastMark(store.index)) / RECOUNT_EVERY);
  const state = `${firstKeptDay(Date.now())} ${stretch}`;
  if (lastMailCheck.get(store) === state) return undefined;
  const commit = archiveCommit(
    withObjects(store.git.cwd, (objects) => shardsAt(objects, tip)),
    Date.now(),
  );
  if (!commit) lastMailCheck.set(store, state);
  return commit;
}

/** The commit that deletes roster files that are superseded, or belong to seats that have left. */
function oldRosterCommit(store: Store, tip: string): NewCommit | undefined {
  const { index } = store;
  const state = `${Math.floor(countRosterChanges(index) / OLD_ROSTER_FILES)} ${getMeta(index, 'expiry')}`;
  // While there is lost mail, a lost record could supersede the only one that the remote has. Do not delete that.
  if (lastRosterCheck.get(store) === state || readRef(store, 'lost')) return undefined;
  const current = new Set(currentRosterHashes(index));
  const paths = withObjects(store.git.cwd, (objects) => objects.filesUnder(tip, 'roster')).map(({ path }) => path);
  // Keep files that are not in the index: they may be of a kind that only a later release knows.
  const removed = paths.filter((path) => {
    const hash = path.slice(-19, -3);
    return !current.has(hash) && hasRecord(index, hash);
  });
  if (removed.length >= OLD_ROSTER_FILES)
    return {
      author: productAuthor(),
      message: formatCommit({ title: `${TITLE}: the old roster` }),
      files: [],
      removed,
    };
  lastRosterCheck.set(store, state);
  return undefined;
}

/** The commit to push on top of `tip`, if its tree has grown too large. */
export function archiveCommitFor(store: Store, tip: string): NewCommit | undefined {
  return oldMailCommit(store, tip) ?? oldRosterCommit(store, tip);
}

/** Anyone can forge this title, but it only hides a `doctor` warning. A host's commit rules may add a prefix to it. */
export function isArchiving({ message }: Commit): boolean {
  return message.split('\n', 1).join().includes(TITLE);
}

/** A commit's changes. An archive commit's removals are collapsed to one for each directory. */
export function changesOf(commit: Commit): FileChange[] {
  if (!isArchiving(commit)) return commit.changes;
  const keyOf = ({ how, path }: FileChange): string => (how === 'removed' ? `${directoryOf(path)}/` : path);
  return [...new Map(commit.changes.map((change) => [keyOf(change), change])).values()];
}
