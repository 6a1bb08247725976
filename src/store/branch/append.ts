import { MailboxError } from '../../mail/errors.ts';
import { BadFile } from '../../mail/record-kinds.ts';
import type { MailRecord, Signed } from '../../mail/records.ts';
import { isoTime } from '../../mail/text.ts';
import type { Database } from '../database.ts';
import { indexWritten } from '../index/index-records.ts';
import { readStamp, stampIndex } from '../index/meta.ts';
import { requireKnownFormat } from '../index/read-files.ts';
import { catchUp } from '../index/refresh.ts';
import type { Store } from '../store.ts';
import { firstCommit } from './create-repository.ts';
import { type Draft, drafter, type NewAttachment } from './draft-commit.ts';
import { moveRefs, readRef } from './refs.ts';
import { withBranch } from './with-branch.ts';
import { CommitWriter, writeCommits } from './write-commits.ts';

/** Writes a record as one commit, authored by its seat. The index reflects it as soon as this returns. */
export type Write = <R extends MailRecord>(record: R, attachments?: NewAttachment[]) => Signed<R>;

interface Request {
  /** The caller's own store, since calls in one batch may have different keys. */
  store: Store;
  /** Returns a callback that resolves the caller's promise. */
  build(write: Write): () => void;
  reject(error: unknown): void;
}

let lastDate = 0;

/** Strictly increasing within a process, so that a burst keeps its order and identical messages get different ids. */
export function nextDate(): string {
  const now = Date.now();
  lastDate = now > lastDate || now < lastDate - 60_000 ? now : lastDate + 1;
  return isoTime(lastDate);
}

const writers = new WeakSet<Store>();

/** Whether the call that owns this store has committed anything. */
export function hasWritten(store: Store): boolean {
  return writers.has(store);
}

/** Gives a clone that has no branch its first commit. */
export function startBranch(store: Store): Promise<void> {
  return withBranch(store, () => {
    if (readRef(store, 'tip')) return;
    moveRefs(store, { tip: writeCommits(store, undefined, (writer) => writer.add(firstCommit())) });
    return catchUp(store);
  });
}

/** Runs one request of a batch, which sees the earlier ones' writes. Returns a callback that settles its promise. */
function buildRequest({ store, build, reject }: Request, writer: CommitWriter): () => void {
  const draft = drafter(store, writer);
  const drafts: Draft[] = [];
  try {
    const resolve = store.index.transaction(() =>
      build((record, attachments) => {
        const drafted = draft(record, attachments);
        indexWritten(store.index, drafted);
        drafts.push(drafted);
        return drafted.signed;
      }),
    );
    for (const { commit } of drafts) writer.add(commit);
    return () => {
      if (drafts.length > 0) writers.add(store);
      resolve();
    };
  } catch (error) {
    if (error instanceof BadFile)
      return () =>
        reject(new MailboxError('usage', `Nothing was written, because the record is invalid: ${error.message}.`));
    if (!(error instanceof MailboxError) || error.code === 'storage') throw error;
    return () => reject(error);
  }
}

/** The last CommitWriter of each open clone. It is reused because it caches the tip's tree. */
const lastWriters = new WeakMap<Database, CommitWriter>();

function commitBatch(store: Store, requests: Request[]): void {
  const { index } = store;
  requireKnownFormat(store);
  const tips = readStamp(index);
  if (!tips.tip) throw new MailboxError('not_initialised', 'This clone has no mail branch yet. Run `mailbox init`.');
  const last = lastWriters.get(index);
  const writer = last?.tip === tips.tip ? last : new CommitWriter(store, tips.tip);
  lastWriters.delete(index);
  let outcomes: (() => void)[] = [];
  let isDurable = false;
  try {
    index.transaction(() => {
      outcomes = requests.map((request) => buildRequest(request, writer));
      moveRefs(store, { tip: writer.save() });
      isDurable = true;
    });
    if (writer.tip !== tips.tip) stampIndex(index, { ...tips, tip: writer.tip });
    lastWriters.set(index, writer);
  } catch (error) {
    // Once `tip` has moved, the mail is sent. Reporting an index error now would make the caller send it again.
    if (!isDurable) throw error;
  } finally {
    writer.close();
  }
  for (const outcome of outcomes) outcome();
}

const waiting = new WeakMap<Database, Request[]>();

async function commitWaiting(store: Store, requests: Request[]): Promise<void> {
  const closeBatch = (): unknown => waiting.get(store.index) === requests && waiting.delete(store.index);
  try {
    await withBranch(store, () => {
      closeBatch();
      commitBatch(store, requests);
    });
  } catch (error) {
    closeBatch();
    for (const request of requests) request.reject(error);
  }
}

/**
 * Runs `build` under the write lock with a current index, and resolves once its records are on disk. If `build` throws,
 * none are written. Calls that arrive together are batched into one write.
 */
export function append<T>(store: Store, build: (write: Write) => T): Promise<T> {
  return new Promise((resolve, reject) => {
    const requests = waiting.get(store.index) ?? [];
    const request: Request = {
      store,
      reject,
      build(write) {
        const result = build(write);
        return () => resolve(result);
      },
    };
    if (requests.push(request) > 1) return;
    waiting.set(store.index, requests);
    setImmediate(commitWaiting, store, requests);
  });
}
