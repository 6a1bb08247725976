import { type Reader, splitReader } from '../../mail/names.ts';
import type { TaskState } from '../../mail/tasks.ts';
import { unansweredInThread } from '../../store/index/list-pending.ts';
import { getMessage, inboxEntry, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import { senderOf } from '../../wake/notice.ts';
import { canStillAnswer, recipientName } from '../reading/recipient-state.ts';
import { taskStateOf } from '../teamwork/task-view.ts';

/** A request that has not been answered yet. */
export interface Debt {
  id: string;
  from: string;
  subject: string;
  /** Who owes the answer. Empty for an open task. */
  by: string[];
  task?: TaskState;
  /** The owner on this machine that owes it, if any. */
  owner?: string;
}

/** Formats a recipient as `machine/identity`, or `machine/identity#track`. */
export function readerName(store: Store, message: StoredMessage, reader: Reader): string {
  const { track } = splitReader(reader);
  return recipientName(store, message, reader) + (track && `#${track}`);
}

/** The thread's unanswered requests, oldest first. */
export function debtsOfThread(store: Store, thread: string, limit: number): Debt[] {
  const debts: Debt[] = [];
  for (const { id, readers } of unansweredInThread(store.index, thread)) {
    const debtors = readers.filter((reader) => canStillAnswer(store, reader));
    const message = (debtors.length > 0 || readers.length === 0) && getMessage(store.index, id);
    if (!message) continue;
    const [from, task] = [senderOf(readRoster(store.index), message), taskStateOf(store, message)?.state];
    const owner = localOwners(store).find((seat) => inboxEntry(store.index, seat.id, message)?.owed)?.identity;
    const by = debtors.map((reader) => readerName(store, message, reader));
    if (debts.push({ id, from, subject: message.subject, by, task, owner }) === limit) break;
  }
  return debts;
}
