import type { Harness } from '../../harnesses/harness.ts';
import { showThing } from '../../mail/holds.ts';
import { showSeat } from '../../mail/roster.ts';
import { someNames } from '../../mail/some-names.ts';
import { count, oneLine } from '../../mail/text.ts';
import { listInbox } from '../../store/index/list-messages.ts';
import { isPartial } from '../../store/index/read-files.ts';
import { inboxCounts } from '../../store/index/read-messages.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import type { Store } from '../../store/store.ts';
import { heldTasks, openTasksFor } from '../../store/tasks-of.ts';
import { hasTools } from '../../wake/has-tools.ts';
import type { Caller } from '../call/caller.ts';
import { reservationsOf } from '../teamwork/reservations.ts';

import { ADVICE, listMessages, MAX_LISTED, withinLimit } from './hook-text.ts';

const MAX_HOLDS_NAMED = 5;

function teamwork(store: Store, caller: Caller, byTool: boolean): string[] {
  const tool = (name: string): string => (byTool ? `the MCP tool ${name}` : `\`mailbox ${name}\``);
  const quoted = (text: string): string => JSON.stringify(oneLine(text, 80));
  const held = heldTasks(store, caller.reader).map(({ id, subject }) => `${id} ${quoted(subject)}`);
  const reserved = reservationsOf(store, caller.reader).map(({ thing }) => quoted(showThing(thing)));
  const open = openTasksFor(store, caller).length;
  return [
    held.length > 0 &&
      `It holds ${count(held.length, 'task')}, to close with ${tool('reply')} or give back with ${tool('release')}: ${someNames(held, MAX_HOLDS_NAMED)}.`,
    reserved.length > 0 && `It has reserved ${someNames(reserved, MAX_HOLDS_NAMED)}.`,
    open > 0 && `It may take ${count(open, 'open task')}, each with ${tool('take')}.`,
    `To see who is doing what, with the team's tasks and reserved files, use ${tool('board')}.`,
  ].filter((line) => line !== false);
}

/** The text that a hook gives an agent when it starts, or after its context was cleared or compacted. */
export function briefing(store: Store, caller: Caller, harness: Harness): string {
  const { seat, track, reader } = caller;
  const { unread, owed } = inboxCounts(store.index, reader);
  const name = showSeat(readRoster(store.index), seat.id);
  const about = [seat.role && `role ${seat.role}`, track && `track ${track}`].filter(Boolean).join(', ');
  const byTool = hasTools(store, harness);
  const lines = [
    `git-mailbox: this agent has the seat ${name}${about ? ` (${about})` : ''}, with ${count(unread, 'unread message')} and ${count(owed, 'answer')} owed.`,
    ...(isPartial(store) ? ['That counts only the latest mail: older mail and holds are still being fetched.'] : []),
    ...teamwork(store, caller, byTool),
    ...listMessages(store, reader, listInbox(store.index, reader, 'unread', {}, MAX_LISTED).messages, unread),
  ];
  const how = byTool
    ? 'The mailbox MCP tools use it: inbox lists mail, claim prints a message, send and reply write.'
    : '`mailbox list` shows unread mail, `mailbox claim <id>` prints a message, `mailbox tray` shows what is owed, and `mailbox send --help` says how to write.';
  return withinLimit(lines, `${how} ${ADVICE}`);
}
