import { directoryOf, FORMAT_FILE, folderOf } from '../../mail/layout.ts';
import type { Signed } from '../../mail/records.ts';
import { changesOf, isArchiving } from '../branch/archive.ts';
import { readFormat } from '../branch/format.ts';
import { type Commit, fileKey, isAncestor, isRegularFile, type Range } from '../branch/history.ts';
import { commitsIn, oneAhead, readFilesIn } from '../branch/read-range.ts';
import { readTips, type Tips } from '../branch/refs.ts';
import type { Database } from '../database.ts';
import { withObjects } from '../objects/read-objects.ts';
import { deleteOtherIndexes, type Store } from '../store.ts';
import { believableDates } from './believable-dates.ts';
import { type ChangedFile, examineFile, maxBytesOf, type PastRosters, type Verdict } from './examine-file.ts';
import { addMessage, settle, type Unsettled } from './index-messages.ts';
import { addToOutbox, forgetFile, indexAttachment, indexRecord, type Trust } from './index-records.ts';
import { readStamp, setMeta, stampIndex } from './meta.ts';
import { lastActivityOfAnyone, revokedKeys } from './read-roster.ts';

type Place = 'remote' | 'queued' | 'lost';

/** Key fingerprint → revocation hash → the record hashes that it trusts. */
export type Revocations = Map<string, Map<string, Set<string>>>;

interface Pass {
  store: Store;
  revocations: Revocations;
  revokedBefore: Set<string>;
  pastRosters: PastRosters;
  /** Set on finding a new revocation, or a record of a revoked key whose lists are not loaded. The index is rebuilt. */
  mustRestart: boolean;
  formatChanged: boolean;
  hadOutbox: boolean;
  /** The outbox files that this pass found still on the branch. */
  kept: Set<string>;
  /** Set when indexing older history after a shallow join. Called before each group of files. */
  onOlderGroup?: () => void;
}

function reportProblem(index: Database, path: string, kind: 'set aside' | 'changed', cause: string): void {
  index.run('INSERT OR REPLACE INTO problems VALUES (?, ?, ?)', path, kind, cause);
}

/** Returns true if the record is a revocation that was not known before. */
export function noteRevocation(revocations: Revocations, { record, signer, hash }: Signed): boolean {
  const lists = revocations.get(signer) ?? new Map<string, Set<string>>();
  if (record.kind !== 'revocation' || lists.has(hash)) return false;
  revocations.set(signer, lists.set(hash, new Set(record.trusted)));
  return true;
}

/**
 * A thief can also revoke a stolen key. Trusting any one list would let them keep signing, and requiring all lists
 * would let them hide old mail. So a record in all lists is trusted, and a message in only some is unverified.
 */
function trustOf(pass: Pass, signed: Signed): Trust {
  const { record, signer, hash } = signed;
  if (noteRevocation(pass.revocations, signed)) pass.mustRestart = true;
  if (record.kind === 'revocation') return 'trusted';
  const lists = pass.revocations.get(signer) ?? new Map<string, Set<string>>();
  pass.mustRestart ||= lists.size === 0 && pass.revokedBefore.has(signer);
  const listing = [...lists.values()].filter((list) => list.has(hash)).length;
  if (listing === lists.size || (listing > 0 && record.kind === 'machine')) return 'trusted';
  return listing > 0 && record.kind === 'message' ? 'doubted' : 'void';
}

function indexSigned(pass: Pass, unsettled: Unsettled, file: ChangedFile, signed: Signed, came: number): void {
  const { index } = pass.store;
  const trust = trustOf(pass, signed);
  const original = indexRecord(index, unsettled, signed, file.path, { trust, came });
  if (trust === 'void') reportProblem(index, file.path, 'set aside', 'it is signed with a key that was revoked');
  else if (original && file.how === 'added')
    reportProblem(index, file.path, 'set aside', `it is a duplicate of ${original}`);
}

function indexChange(index: Database, { path, how, movedFrom, commit }: ChangedFile): void {
  if (how === 'removed' && isArchiving(commit)) {
    index.run("DELETE FROM problems WHERE path BETWEEN ?1 || '/' AND ?1 || '0'", directoryOf(path));
    return;
  }
  const when = `it was ${how} in commit ${commit.oid.slice(0, 10)}`;
  if (index.value('SELECT kind FROM problems WHERE path = ?', movedFrom ?? path) !== 'set aside') {
    reportProblem(
      index,
      path,
      'changed',
      `${when}, which changes nothing: the version that was first added still counts`,
    );
  } else if (how === 'removed') {
    index.run('DELETE FROM problems WHERE path = ?', path);
  } else {
    reportProblem(
      index,
      path,
      'set aside',
      `${when}, but only new files count. Add the corrected text under a new name`,
    );
  }
}

function indexFile(
  pass: Pass,
  unsettled: Unsettled,
  place: Place,
  file: ChangedFile,
  verdict: Verdict,
  came: number,
): void {
  const { index } = pass.store;
  const { signed, typed, setAside, deliveredTo } = verdict;
  if (signed) indexSigned(pass, unsettled, file, signed, came);
  if (typed) addMessage(index, unsettled, typed, came);
  if (deliveredTo)
    index.run('INSERT OR IGNORE INTO typed VALUES (?, ?, ?)', file.path, file.blob, JSON.stringify(deliveredTo));
  if (file.how !== 'added') indexChange(index, file);
  else if (setAside) reportProblem(index, file.path, 'set aside', setAside);
  if (file.how !== 'added' || !isRegularFile(file)) return;
  if (folderOf(file.path) === 'attachments') indexAttachment(index, file);
  const messageId = signed?.record.kind === 'message' ? signed.id : typed?.id;
  if (place !== 'remote') addToOutbox(index, file, messageId, place === 'lost');
}

/** A file in the outbox is already indexed, so only update its sync state. Returns whether it was in the outbox. */
function moveKnownFile({ store: { index }, kept }: Pass, place: Place, { path, blob }: ChangedFile): boolean {
  if (place !== 'remote') kept.add(fileKey({ path, blob }));
  if (place === 'remote') return index.run('DELETE FROM outbox WHERE (path, blob) = (?, ?)', path, blob) > 0;
  return index.run('UPDATE outbox SET lost = ? WHERE (path, blob) = (?, ?)', +(place === 'lost'), path, blob) > 0;
}

/** Pipelined: while one group of files is indexed, git reads the next, and other threads verify signatures. */
async function indexRange(pass: Pass, place: Place, range: Range): Promise<void> {
  const { store } = pass;
  const { index } = store;
  const newFiles = (commits: Commit[]): ChangedFile[] => {
    for (const { oid } of commits.filter(({ isBoundary }) => isBoundary))
      setMeta(index, 'partial', String(withObjects(store.git.cwd, (objects) => objects.commit(oid).committed * 1000)));
    const changed = commits.flatMap((commit) =>
      changesOf(commit).map((change) => ({ ...change, commit, maxBytes: maxBytesOf(change) })),
    );
    if (changed.length === 0) return [];
    pass.formatChanged ||= changed.some(({ path }) => path === FORMAT_FILE);
    const isKnown = (file: ChangedFile): boolean =>
      pass.hadOutbox && file.how === 'added' && moveKnownFile(pass, place, file);
    return index.transaction(() => changed.filter((file) => folderOf(file.path) && !isKnown(file)));
  };
  const examined = oneAhead(readFilesIn(store, range, newFiles), (group) =>
    Promise.all(
      group.map(async ([file, bytes]) => [file, await examineFile(store, file, bytes, pass.pastRosters)] as const),
    ),
  );
  for await (const group of examined) {
    pass.onOlderGroup?.();
    const dates = group.map(([, { signed, typed }]) => (signed?.record ?? typed)?.date);
    const isNews = place === 'remote' && range.except.some(Boolean) && !pass.onOlderGroup;
    const came = believableDates(dates, () => lastActivityOfAnyone(index), isNews ? Date.now() : undefined);
    index.transaction(() => {
      const unsettled: Unsettled = new Map();
      for (const [at, [file, verdict]] of group.entries())
        indexFile(pass, unsettled, place, file, verdict, came[at] ?? 0);
      settle(index, unsettled);
    });
  }
}

/** Unindexes outbox files that are no longer on the branch. Returns false if a rebuild is needed. */
function forgetDropped({ store, kept }: Pass, old: Tips, now: Tips): boolean {
  const { index } = store;
  const dropped = commitsIn(store, { tips: [old.tip, old.lost], except: [now.tip, now.base, now.lost] })
    .flatMap(({ changes }) => changes)
    .filter((file) => file.how === 'added' && !kept.has(fileKey(file)));
  if (dropped.length === 0) return true;
  return index.transaction(() => {
    const unsettled: Unsettled = new Map();
    const isUndone = dropped.every((file) => forgetFile(index, unsettled, file));
    settle(index, unsettled);
    return isUndone;
  });
}

/** Whether the index can be updated incrementally from `old` to `now`. It cannot after the remote is rewritten. */
function canUpdateIncrementally(store: Store, old: Tips, now: Tips): boolean {
  const commits = [old.tip, old.base, old.lost].flatMap((oid) => oid ?? []);
  if (!withObjects(store.git.cwd, (objects) => commits.every((oid) => objects.has(oid)))) return false;
  return !old.base || (now.base !== undefined && isAncestor(store, old.base, now.base));
}

function startPass(store: Store, revocations: Revocations): Pass {
  return {
    store,
    revocations,
    revokedBefore: new Set(revokedKeys(store.index)),
    pastRosters: new Map(),
    mustRestart: false,
    formatChanged: false,
    hadOutbox: store.index.value('SELECT 1 FROM outbox LIMIT 1') === 1,
    kept: new Set(),
  };
}

/** Indexes one step of older history. Returns false if a rebuild is needed. */
export async function indexOlderRange(
  store: Store,
  range: Range,
  revocations: Revocations,
  onOlderGroup: () => void,
): Promise<boolean> {
  const pass = { ...startPass(store, revocations), onOlderGroup };
  await indexRange(pass, 'remote', range);
  return !pass.mustRestart;
}

/** Returns false if a rebuild is needed. */
async function runPass(store: Store, now: Tips, revocations: Revocations): Promise<boolean> {
  const { index } = store;
  const old = readStamp(index);
  if (!canUpdateIncrementally(store, old, now)) return false;
  const pass = { ...startPass(store, revocations), formatChanged: old.lost !== now.lost };
  try {
    await indexRange(pass, 'remote', { tips: [now.base], except: [old.base] });
    await indexRange(pass, 'queued', { tips: [now.tip], except: [now.base, old.tip] });
    await indexRange(pass, 'lost', { tips: [now.lost], except: [now.base, old.lost] });
  } finally {
    store.progress?.();
  }
  if (pass.mustRestart || (pass.hadOutbox && !forgetDropped(pass, old, now))) return false;
  if (pass.formatChanged) setMeta(index, 'format', String(readFormat(store, now.tip)));
  stampIndex(index, now);
  return true;
}

/** Indexes new commits. Indexing a file is idempotent, so an interrupted run is simply repeated. */
export async function indexBranch(store: Store): Promise<void> {
  const { index } = store;
  const now = readTips(store);
  const revocations: Revocations = new Map();
  const pass = (): Promise<boolean> => runPass(store, now, revocations);
  const firstPass = (): Promise<boolean> => {
    deleteOtherIndexes(store);
    return index.buildAside(pass);
  };
  while (!(await (store.writable && !readStamp(index).tip ? firstPass() : pass()))) index.discard();
}
