// Every change to the branch other than an append. See docs/store.md. Each needs both locks, and updates the index.

import type { MailRecord, Signed } from '../../mail/records.ts';
import { flush } from '../../system/files.ts';
import { hasQueued, isPartial, lostRosterPaths, queuedFilesOf, requireKnownFormat } from '../index/read-files.ts';
import { catchUp, rebuildIndex } from '../index/refresh.ts';
import { fact } from '../local/notes.ts';
import { packFolder, withObjects } from '../objects/read-objects.ts';
import type { Store } from '../store.ts';
import { archiveCommitFor } from './archive.ts';
import { trimBoundary } from './boundary.ts';
import { firstCommit } from './create-repository.ts';
import { drafter } from './draft-commit.ts';
import { holdsOnlyMail, namesFormat } from './format.ts';
import { fileKey, isAncestor } from './history.ts';
import { noteShared, offerQueue } from './offers.ts';
import { discardOlderHistory } from './older-history.ts';
import type { Tips } from './refs.ts';
import { moveRefs, readRef, readTips } from './refs.ts';
import { type Addition, additionsIn, keysOf, notYetIn, replay, withoutQuotesOf } from './replay.ts';
import { erase, pruneUnreachable } from './upkeep.ts';
import { type CommitWriter, writeCommits } from './write-commits.ts';

/** A replay leaves the old commits unreachable. Above this many, prune them now and not at the next repack. */
const MAX_REPLACED_COMMITS = 50;

/** The remote was rewritten while this clone was still shallow, so more mail may be lost than this clone knows of. */
export const lostUnfetched = fact<true>('lostUnfetched');

/** Whether `takeIn` has nothing to do. A shallow clone cannot push its history, so a missing branch always needs it. */
export function isTakenIn(store: Store, remote: string | undefined): boolean {
  return remote === readRef(store, 'base') && (remote !== undefined || !isPartial(store));
}

/**
 * Makes the remote's tip the new `base`, and replays the queue on it. Mail that the remote has dropped moves to `lost`,
 * where it stays readable but is not pushed. Returns false, changing nothing, if the branch is not a mailbox.
 */
export async function takeIn(store: Store, remote: string | undefined): Promise<boolean> {
  const old = readTips(store);
  if (isTakenIn(store, remote)) return true;
  const movedOn = Boolean(remote && old.base && isAncestor(store, old.base, remote));
  const isMailbox = movedOn || (remote !== undefined && namesFormat(store, remote));
  if (remote && !isMailbox && !(old.base && holdsOnlyMail(store, remote))) {
    moveRefs(store, { incoming: old.base });
    return false;
  }

  const unpushed = additionsIn(store, { tips: [old.tip], except: [old.base, remote] });
  const held = additionsIn(store, { tips: [old.lost, movedOn ? undefined : old.base], except: [remote] });
  // Skip files that the remote now has: a failed push may have landed, or another clone may have restored lost mail.
  const arrived = keysOf(
    unpushed.length + held.length > 0 ? additionsIn(store, { tips: [remote], except: [old.base] }) : [],
  );
  const stillLost = notYetIn(arrived, held);
  const lostIsUnchanged = movedOn && keysOf(stillLost).size === keysOf(held).size;
  const lost = lostIsUnchanged ? old.lost : stillLost.length > 0 ? replay(store, remote, stillLost) : undefined;
  const queue = withoutQuotesOf(stillLost, notYetIn(arrived, unpushed));
  const tip = replay(store, remote, isMailbox ? queue : [firstCommit(), ...queue]);
  // Git fsyncs the fetched pack, but not its directory.
  if (tip === remote) flush(packFolder(store.git.cwd));
  const wasPartial = isPartial(store);
  if (!movedOn) discardOlderHistory(store);
  moveRefs(store, { lost, tip, base: remote, incoming: remote, ...(old.tip ? {} : { packed: remote }) });
  if (!movedOn) trimBoundary(store);
  await catchUp(store);
  if (!movedOn && (wasPartial || !old.lost)) lostUnfetched.set(store, (wasPartial && !isPartial(store)) || undefined);
  if (unpushed.length > MAX_REPLACED_COMMITS) pruneUnreachable(store);
  return true;
}

/** Completes a `takeIn` that was killed between moving the tip and moving the base. */
export async function finishTakingIn(store: Store): Promise<void> {
  const { tip, base } = readTips(store);
  const incoming = readRef(store, 'incoming');
  if (!tip || !incoming || incoming === base) return;
  if (isAncestor(store, incoming, tip) && !(base && isAncestor(store, incoming, base)))
    moveRefs(store, { base: incoming });
  await catchUp(store);
}

/** Writes records, such as holds, that must not be replayed. They join the branch only if this push succeeds. */
export type Proposal = (write: (record: MailRecord) => Signed) => void;

/** Builds what to push: the queue, the proposal, then any archive commit. No ref points at the last two. */
export async function prepareToPush(
  store: Store,
  propose: Proposal | undefined,
): Promise<Tips & { outgoing?: string; newlyOffered: string[] }> {
  requireKnownFormat(store);
  await restoreOwnRoster(store);
  const { tip, base } = readTips(store);
  // The outbox has rows but `tip` equals `base`, so the index is stale. Rebuild it, or the courier retries for ever.
  if (tip === base && hasQueued(store)) await rebuildIndex(store);
  const archiving = tip ? archiveCommitFor(store, tip) : undefined;
  const addCommits = (writer: CommitWriter): void => {
    const draft = drafter(store, writer);
    propose?.((record) => {
      const { commit, signed } = draft(record);
      writer.add(commit);
      return signed;
    });
    if (archiving && writer.tip !== base) writer.add(archiving);
  };
  const outgoing = propose || archiving ? writeCommits(store, tip, addCommits) : tip;
  // From here the queue may reach the remote even if git reports failure, so `retract` must not claim to erase it.
  return { tip, base, outgoing, newlyOffered: offerQueue(store) };
}

/** Call after a push succeeds. `pushed` is `tip`, or was built from it by adding or rewriting commits. */
export async function markPushed(store: Store, pushed: string, tip: string | undefined): Promise<void> {
  if (pushed !== tip) return void (await takeIn(store, pushed));
  moveRefs(store, { base: pushed, incoming: pushed });
  await catchUp(store);
}

/** Removes a queued message from the branch, and erases it from disk. */
export async function drop(store: Store, id: string): Promise<void> {
  const { tip, base } = readTips(store);
  const files = queuedFilesOf(store.index, id);
  const holdsIt = (addition: Addition): boolean =>
    addition.files.some(({ blob }) => files.some((file) => file.blob === blob));
  // With no remote the queue is the whole history, so walk back from the tip only as far as the message.
  const start = withObjects(store.git.cwd, (objects) => {
    const holds = (commit: string): boolean =>
      files.some(({ path, blob }) => objects.entryAt(commit, path)?.oid === blob);
    let commit = tip;
    while (commit && commit !== base && holds(commit)) [commit] = objects.commit(commit).parents;
    return commit;
  });
  const later = additionsIn(store, { tips: [tip], except: [start] });
  const kept = later.filter((addition) => !holdsIt(addition));
  moveRefs(store, { tip: replay(store, start, withoutQuotesOf(later.filter(holdsIt), kept)) });
  await catchUp(store);
  erase(
    store,
    files.map(({ blob }) => blob),
  );
}

async function restore(store: Store, choose: (addition: Addition) => boolean): Promise<Set<string>> {
  const old = readTips(store);
  const held = additionsIn(store, { tips: [old.lost], except: [old.base] });
  const rest = held.filter((addition) => !choose(addition));
  const queued = keysOf(additionsIn(store, { tips: [old.tip], except: [old.base] }));
  // Move `tip` before `lost`, so that a crash leaves the mail in both and not in neither.
  moveRefs(store, { tip: replay(store, old.tip, notYetIn(queued, held.filter(choose))) });
  moveRefs(store, { lost: rest.length > 0 ? replay(store, old.base, rest) : undefined });
  await catchUp(store);
  return keysOf(held.filter(choose));
}

/** Queues all lost mail again. Returns the `fileKey` of each file. */
export function restoreLost(store: Store): Promise<Set<string>> {
  noteShared(store);
  return restore(store, () => true);
}

/** Requeues this machine's lost roster records without waiting for a heal, since its new mail depends on them. */
export async function restoreOwnRoster(store: Store): Promise<void> {
  const paths = new Set(readRef(store, 'lost') ? lostRosterPaths(store.index, store.machine ?? '') : []);
  if (paths.size > 0) await restore(store, ({ files }) => files.some(({ path }) => paths.has(path)));
}

/** Undoes `restoreLost`, for those of its files that are still queued. */
export async function loseAgain(store: Store, keys: Set<string>): Promise<void> {
  const old = readTips(store);
  const queue = additionsIn(store, { tips: [old.tip], except: [old.base] });
  const restored = queue.filter(({ files }) => files.some((file) => keys.has(fileKey(file))));
  const start = old.base && namesFormat(store, old.base) ? [] : [firstCommit()];
  const rest = withoutQuotesOf(restored, notYetIn(keys, queue));
  moveRefs(store, {
    lost: restored.length > 0 ? replay(store, old.lost ?? old.base, restored) : old.lost,
    tip: replay(store, old.base, [...start, ...rest]),
  });
  await catchUp(store);
}

/** Drops the `lost` ref, and erases its mail from disk. */
export async function dropLost(store: Store): Promise<void> {
  // Discard the index first, so that a crash cannot leave the dropped mail in it.
  if (readRef(store, 'lost')) store.index.discard();
  moveRefs(store, { lost: undefined });
  await catchUp(store);
  erase(store, 'everything unreachable');
}

/** For a change of remote. With no `base`, all mail counts as queued, and is pushed to the new remote. */
export async function replaceBase(store: Store, base: string | undefined): Promise<void> {
  noteShared(store);
  moveRefs(store, { base, incoming: base });
  await catchUp(store);
}
