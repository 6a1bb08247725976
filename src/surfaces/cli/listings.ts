import { count } from '../../mail/text.ts';
import type { Found, History, HistoryRow } from '../../operations/reading/history.ts';
import type { Listing } from '../../operations/reading/inbox.ts';
import type { MessageSummary } from '../../operations/reading/message-view.ts';
import { groupCell } from '../../output/data.ts';
import type { Cell, Terminal } from '../../output/terminal.ts';
import type { Invocation } from './invocation.ts';

function notesOf({ salience, owed, task }: Pick<MessageSummary, 'salience' | 'owed' | 'task'>): Cell {
  return [
    [salience === 'high' && 'high', task ? `${task} task` : owed && 'needs reply'].filter(Boolean).join(' '),
    salience === 'high' ? 'red' : 'yellow',
  ];
}

/** Prints a table, then its total and how many rows are not shown. */
export function printRows<Result extends { stale: boolean }>(
  cli: Invocation,
  result: Result,
  tally: string,
  remaining: number,
  table: (terminal: Terminal) => string,
  forPipe: object = result,
): Promise<void> {
  const summary = [tally, remaining > 0 && `${remaining} not shown (--limit 0 shows all)`, result.stale && 'STALE']
    .filter(Boolean)
    .join(', ');
  return cli.print(result, (terminal) => [table(terminal), terminal.paint(summary, result.stale ? 'yellow' : 'dim')], {
    ...forPipe,
    summary,
  });
}

export async function printListing(cli: Invocation, listing: Listing): Promise<void> {
  const { messages, total, unread } = listing;
  await printRows(cli, listing, `${count(total, 'message')} (${unread} unread)`, total - messages.length, (terminal) =>
    terminal.table(
      ['', 'ID', 'WHEN', 'FROM', 'IN', 'OWED BY', '', 'SUBJECT'],
      messages.map((message) => [
        !message.read && ['●', 'cyan'],
        message.id,
        terminal.ago(message.date),
        !message.owedBy && message.from,
        message.repository,
        message.owedBy && groupCell(message.owedBy),
        notesOf(message),
        [message.subject, !message.read && 'bold'],
      ]),
    ),
  );
  const next = messages.find(({ read }) => !read);
  if (next?.task === 'open') cli.suggest(`To take it: mailbox take ${next.id}${cli.callerFlags}`);
  else if (next) cli.suggest(`To read and ack: mailbox claim ${next.id}${cli.callerFlags}`);
}

function conversationTable(terminal: Terminal, rows: (HistoryRow & { excerpt?: string })[]): string {
  return terminal.table(
    ['ID', 'WHEN', 'MESSAGES', 'FROM', 'IN', 'TO', '', 'SUBJECT', 'EXCERPT'],
    rows.map((row) => [
      row.id,
      terminal.ago(row.date),
      row.messages,
      row.from,
      row.repository,
      groupCell(row.to),
      notesOf(row),
      row.subject,
      [row.excerpt ?? '', 'dim'],
    ]),
  );
}

export async function printConversation(
  cli: Invocation,
  result: History | Found,
  { all, threads }: { all?: boolean; threads?: boolean },
): Promise<void> {
  const { messages, total, more } = result;
  const tally = threads
    ? `${count(total, 'thread')}${more ? ', and older ones not shown (--limit 0 shows all)' : ''}`
    : `${more ? 'at least ' : ''}${count(total, 'message')}`;
  await printRows(cli, result, tally, total - messages.length, (terminal) => conversationTable(terminal, messages));
  const latest = threads ? messages.at(-1) : undefined;
  if (latest) cli.suggest(`To read one: mailbox show --thread ${latest.id}${cli.callerFlags}`);
  if (total === 0 && !all) cli.suggest("That covers what this seat sent and received. For everyone's mail, add --all.");
}
