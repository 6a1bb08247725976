// The shape in which every surface returns a message: seats by name, and null for absent fields.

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
  /** False for unsigned mail, which a person committed by hand. */
  verified: boolean;
  /** The repository that it was sent from, when several share the mailbox. */
  repository?: string;
  /** Set only on a task. */
  task?: TaskState;
  /** Set only on a request: whether an answer is still owed. In an inbox, whether this reader owes it. */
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
  /** The seat that wrote it on an owner's behalf. */
  by: string | null;
  codeBranch: string | null;
  codeCommit: string | null;
  attachments: Attachment[];
  /** A task's holder, who may take it, and who last gave it back. */
  holder?: string | null;
  pool?: string[];
  released?: TaskView['released'];
  /** This message cancels the request in `replyTo`. */
  cancels?: true;
  /** This answers a task that its sender no longer held, so the task is unchanged. */
  late?: true;
  body: string;
}

export function summarise(store: Store, message: StoredMessage): MessageSummary {
  const { id, subject, thread, date, recipients, reply = 'optional', salience = 'normal' } = message;
  const roster = readRoster(store.index);
  const repository = shownRepository(store, message.repository);
  // `recipients` is empty for a reply to unsigned mail, and for a task sent to a role that nobody has yet.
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
