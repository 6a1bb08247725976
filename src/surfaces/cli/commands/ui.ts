import { MailboxError } from '../../../mail/errors.ts';
import { count } from '../../../mail/text.ts';
import { type Command, FILTER_FLAGS, type Flags, OFFLINE_FLAG } from '../command.ts';
import type { Invocation } from '../invocation.ts';
import { historyOptions } from '../listings.ts';

const EXPORT_FILTERS: Flags = { ...FILTER_FLAGS, '--track <slug>': 'Only mail from or to this track' };

function checkFlags(cli: Invocation): void {
  const filter = Object.keys(EXPORT_FILTERS).find((flag) => cli.has(flag.replace(/^--| .*/g, '')));
  if (cli.has('export') ? cli.has('port') : filter) {
    const cause = cli.has('export')
      ? '--export writes a file, so it takes no --port.'
      : `${filter?.split(' ')[0]} chooses what --export writes. The page has filters of its own.`;
    throw new MailboxError('usage', cause);
  }
  if ((cli.number('port') ?? 0) > 65_535) throw new MailboxError('usage', '--port must be 65535 or less.');
}

async function run(cli: Invocation): Promise<void> {
  const { exportPage, servePage } = await import('../../web/main.ts');
  const file = cli.text('export');
  if (file === undefined) {
    return servePage(cli.place, cli.call, cli.number('port') ?? 0, (url) => {
      cli.printText({ url }, () => url);
      cli.suggest('Open that link in a browser on this machine. Whoever has it can write as admin. Ctrl-C stops it.');
    });
  }
  const result = await exportPage(cli.place, cli.call, file, historyOptions(cli));
  await cli.print(result, () => `Wrote ${count(result.messages, 'message')} to ${file}.`);
}

export const command: Command = {
  describe: 'Review the mail on a local web page, or export it as one HTML file.',
  flags: {
    '--port <n>': 'The port to listen on. The default is a free one',
    '--export <file>': 'Write a read-only page of all mail, or of what these filters select',
    ...EXPORT_FILTERS,
    ...OFFLINE_FLAG,
  },
  examples: ['ui', 'ui --port 7420', 'ui --export review.html --code-branch orders-table'],
  waits: true,
  async run(cli) {
    checkFlags(cli);
    // The server is a bundle of its own, so its errors are of another class with the same name.
    await run(cli).catch((error) => {
      throw error.name === 'MailboxError' ? new MailboxError(error.code, error.message, error.candidates) : error;
    });
  },
};
