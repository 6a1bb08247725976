// Messages as every surface gives them out: with seats by name, and null for what is absent.

import { splitReader } from '../../mail/names.ts';
import type { Attachment, ReplyPolicy, Resolution, Salience } from '../../mail/records.ts';
import { showSeat } from '../../mail/roster.ts';
import type { TaskState } from '../../mail/tasks.ts';
import { readBody, type StoredMessage } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';
import { shownRepository } from '../../sync/code-repository.ts';
import { senderOf } from '../../wake/notice.ts';
import type { TaskView } from '../teamwork/task-view.ts';
import { isLateAnswer, showPool, taskStateOf, taskViewOf } from '../teamwork/task-view.ts';
import { isOwed } from './recipient-state.ts';

export const DEFAULT_LIMIT = 50;

export interface MessageSummary {
  id: string;
  from: string;
  to: string[];
  subject: string;
  thread: string;
  date: string;
  reply: ReplyPolicy;
  salience: Salience;
  /** False for mail that a person typed, which nobody signed. */
  verified: boolean;
  /** Which it was sent from, where repositories share the mailbox. */
  repository?: string;
  /** Only a task has it. */
  task?: TaskState;
  /** Only a request has it: whether an answer is still owed. In an inbox, that means by its reader. */
  owed?: boolean;
}

export interface MessageView extends MessageSummary {
  summary: string;
  replyTo: string | null;
  resolution: Resolution | null;
  measured: string | null;
  /** The sender's track, and the tracks that it was sent to. */
  track: string | null;
  toTracks: string[];
  /** Who wrote it for an owner. */
  by: string | null;
  codeBranch: string | null;
  codeCommit: string | null;
  attachments: Attachment[];
  /** A task's holder, who may take it, and who last gave it back. */
  holder?: string | null;
  pool?: string[];
  released?: TaskView['released'];
  /** It closes the request that it follows. */
  cancels?: true;
  /** It answers a task that its sender no longer held, and closes nothing. */
  late?: true;
  body: string;
}

export function summarise(store: Store, message: StoredMessage): MessageSummary {
  const { id, subject, thread, date, recipients, reply = 'optional', salience = 'normal' } = message;
  const roster = readRoster(store.index);
  const repository = shownRepository(store, message.repository);
  // An answer to unverified mail has a label to go to, but no seat. A task may have only a role.
  const to =
    recipients.length === 0
      ? [...message.to, ...showPool(store, message)]
      : recipients.map((reader, at) => showSeat(roster, splitReader(reader).seat, message.to[at]));
  return {
    id,
    from: senderOf(roster, message),
    to: [...new Set(to)],
    subject,
    thread,
    date,
    reply,
    salience,
    verified: Boolean(message.sender),
    ...(repository && { repository }),
    ...(message.task && { task: taskStateOf(store, message)?.state }),
    ...(reply === 'required' && { owed: isOwed(store, message) }),
  };
}

export function viewOf(store: Store, message: StoredMessage): MessageView {
  const { state: _, ...task } = taskViewOf(store, message) ?? {};
  return {
    ...summarise(store, message),
    ...task,
    ...(message.cancels && { cancels: true }),
    ...(isLateAnswer(store, message) && { late: true }),
    summary: message.summary ?? message.subject,
    replyTo: message.replyTo ?? null,
    resolution: message.resolution ?? null,
    measured: message.measured ?? null,
    track: message.track ?? null,
    toTracks: [...new Set(message.recipients.flatMap((reader) => splitReader(reader).track || []))],
    by: message.by ?? null,
    codeBranch: message.codeBranch ?? null,
    codeCommit: message.codeCommit ?? null,
    attachments: message.attachments ?? [],
    body: readBody(store.index, message),
  };
}
