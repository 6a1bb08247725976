import { formatCommit, type Known } from '../../mail/commit-text.ts';
import { MailboxError } from '../../mail/errors.ts';
import { attachmentPath, recordFileName, shardsFor } from '../../mail/layout.ts';
import { identityOf, machineOf } from '../../mail/names.ts';
import { sealRecord } from '../../mail/record-file.ts';
import { kindOf } from '../../mail/record-kinds.ts';
import type { MailRecord, Signed } from '../../mail/records.ts';
import { type BranchFile, syncStateOf } from '../index/read-files.ts';
import { getHold } from '../index/read-holds.ts';
import { getMessage } from '../index/read-messages.ts';
import { readRoster } from '../index/read-roster.ts';
import { REVOKED_KEY, requireKey, type Store } from '../store.ts';
import type { CommitWriter, NewCommit, NewFile } from './write-commits.ts';

const FILES_PER_SHARD = 64;

export interface NewAttachment {
  name: string;
  content: Buffer;
}

/** A signed record and its commit, neither of them written yet. */
export interface Draft<R extends MailRecord = MailRecord> {
  signed: Signed<R>;
  file: BranchFile;
  attachments: BranchFile[];
  commit: NewCommit;
}

function knownTo({ index }: Store): Known {
  return {
    roster: () => readRoster(index),
    hold: (id) => getHold(index, id),
    message(id) {
      const { thread = id, from = '', subject = id } = getMessage(index, id) ?? {};
      // Do not quote the subject of a lost message: it may have been purged because the subject held a secret.
      return { id, thread, from, subject: syncStateOf(index, id) === 'lost' ? id : subject };
    },
  };
}

/** Returns a function that signs a record and drafts its commit on the writer's tip. */
export function drafter(
  store: Store,
  writer: CommitWriter,
): <R extends MailRecord>(record: R, attachments?: NewAttachment[]) => Draft<R> {
  const drafted = new Map<string, number>();
  const filesIn = (shard: string): number => writer.tree.countEntries(shard) + (drafted.get(shard) ?? 0);

  return (record, attachments = []) => {
    if (record.kind !== 'revocation' && readRoster(store.index).machines.get(store.machine ?? '')?.revoked)
      throw new MailboxError('bad_key', REVOKED_KEY);
    const { signed, file } = sealRecord(record, requireKey(store));
    const { from, date } = record;
    const shards = shardsFor(kindOf(record).folder, date);
    const shard = shards.find((candidate) => filesIn(candidate) < FILES_PER_SHARD) ?? shards[2];
    drafted.set(shard, (drafted.get(shard) ?? 0) + 1);

    const path = `${shard}/${recordFileName(signed)}`;
    const newFile = (at: string, content: Buffer): BranchFile & NewFile => ({
      path: at,
      content,
      blob: writer.blobId(content),
    });
    const own = newFile(path, Buffer.from(file));
    const attached = attachments.map(({ name, content }, at) => newFile(attachmentPath(path, at, name), content));
    const email = `${identityOf(from)}@${machineOf(from)}.invalid`;
    const commit = {
      author: { name: from, email, seconds: Math.floor(Date.parse(date) / 1000) },
      message: formatCommit(kindOf(record).commit(signed, knownTo(store))),
      files: [own, ...attached],
    };
    return { signed, file: own, attachments: attached, commit };
  };
}
