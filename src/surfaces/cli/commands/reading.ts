import { list, operand, text } from '../../../mail/fields.ts';
import { count } from '../../../mail/text.ts';
import { OFFLINE } from '../../../operations/call/operation.ts';
import { ACK } from '../../../operations/reading/ack.ts';
import { CLAIM } from '../../../operations/reading/claim.ts';
import { DELETE } from '../../../operations/reading/delete.ts';
import { MESSAGES } from '../../../operations/reading/deliveries.ts';
import { HISTORY, SEARCH } from '../../../operations/reading/history.ts';
import { listLog, logText } from '../../../operations/reading/log.ts';
import { DEFAULT_LIMIT } from '../../../operations/reading/message-view.ts';
import { READ } from '../../../operations/reading/read.ts';
import { SHOW, type Shown } from '../../../operations/reading/show.ts';
import { claimText, envelope, threadText } from '../../../output/envelope.ts';
import { gitPager } from '../../../store/branch/git-log.ts';
import { command, handingOver, performing } from '../command.ts';
import type { Invocation } from '../invocation.ts';
import { printConversation, printRows } from '../listings.ts';
import { page } from '../pager.ts';
import { isTerminal, STDOUT, write } from '../streams.ts';

function mentionSaved(cli: Invocation, { saved = [] }: { saved?: string[] }): void {
  for (const path of saved) cli.suggest(`Saved ${path}`);
}

async function printShown(cli: Invocation, shown: Shown): Promise<void> {
  const { recipients, stale } = shown;
  if (cli.format !== 'json') cli.printEnvelope(shown);
  await cli.print(
    shown,
    (terminal) =>
      terminal.table(
        ['RECIPIENT', 'TRACK', 'SEEN', 'ACKED', 'BY', 'ANSWERED', 'RESOLUTION', 'WHY'],
        recipients.map(({ seat, track, seen, acked, by, answered, resolution, reason }) => {
          const ago = (time: string | null): string => terminal.ago(time) || '-';
          return [seat, track, ago(seen), ago(acked), by, ago(answered), resolution, reason];
        }),
      ),
    { recipients, stale },
  );
  mentionSaved(cli, shown);
}

export const COMMANDS = {
  read: handingOver(READ, ['read k3v9', 'read k3v9 --ack --save ./attachments'], envelope, mentionSaved),

  claim: handingOver(CLAIM, ['claim k3v9', 'claim ring-5d41402abc'], claimText),

  ack: performing(ACK, ['ack k3v9', 'ack --all'], (cli, result) => {
    const { acked } = result;
    const forPipe = { ...result, acked: acked.length > DEFAULT_LIMIT ? acked.length : acked };
    return cli.print(result, () => `Acked ${count(acked.length, 'message')}.`, forPipe);
  }),

  delete: performing(DELETE, ['delete k3v9'], (cli, result) =>
    cli.print(result, () => `Deleted ${result.id}. ${result.note}`),
  ),

  show: performing(SHOW, ['show k3v9', 'show k3v9 --save ./attachments', 'show --thread k3v9'], (cli, result, input) =>
    'recipients' in result
      ? printShown(cli, result)
      : cli.printText(result, () =>
          threadText(result, { ...cli.wording, brief: true, offset: input.limit === undefined ? 0 : undefined }),
        ),
  ),

  history: performing(
    HISTORY,
    ['history --with bob', 'history --all --threads', 'history --all --code-branch main --since 2d'],
    printConversation,
  ),
  search: performing(SEARCH, ['search orders table', 'search --all --since 7d schema'], printConversation),

  messages: performing(MESSAGES, ['messages', 'messages --from alice --limit 10'], (cli, result) => {
    const shown = new Set(result.messages.map(({ id }) => id)).size;
    return printRows(cli, result, count(result.total, 'message'), result.total - shown, ({ table, ago }) =>
      table(
        ['ID', 'WHEN', 'FROM', 'TO', 'MAILBOX', 'SYNC', 'WAKE', 'SUBJECT'],
        result.messages.map((row) => [
          row.id,
          ago(row.date),
          row.from,
          row.to,
          row.mailbox,
          row.sync,
          row.wake,
          row.subject,
        ]),
      ),
    );
  }),

  log: command({
    describe: 'Run git log on the mail branch, unpushed mail included.',
    input: { options: operand(list(text('git-log-option', 'For git'))), ...OFFLINE },
    passesFlagsOn: true,
    examples: ['log --oneline', 'log --author alice -- messages'],
    run: (cli, { options = [] }) =>
      cli.operate(async (context): Promise<unknown> => {
        if (cli.format === 'json') return cli.printText(await listLog(context, options), String);
        const log = logText(context, options);
        if (isTerminal(STDOUT)) return page(gitPager(context.store), cli.place.env, log);
        for await (const chunk of log) if (!write(STDOUT, chunk)) return;
      }),
  }),
};
