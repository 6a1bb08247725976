import { MailboxError } from '../../../mail/errors.ts';
import { path, wholeNumber } from '../../../mail/fields.ts';
import { count } from '../../../mail/text.ts';
import { OFFLINE } from '../../../operations/call/operation.ts';
import { FILTERS } from '../../../operations/reading/history.ts';
import { exportPage, servePage } from '../../web/main.ts';
import { command } from '../command.ts';

export const COMMANDS = {
  ui: command({
    describe: 'Review the mail on a local web page, or export it as one HTML file.',
    input: {
      port: wholeNumber("The port to listen on. The default is the last run's, or a free one", 65_535),
      export: path('file', 'Write a read-only page of all mail, or of what these filters select'),
      ...FILTERS,
      onTrack: { ...FILTERS.onTrack, flag: 'track' },
      ...OFFLINE,
    },
    examples: ['ui', 'ui --port 7420', 'ui --export review.html --code-branch orders-table'],
    waits: true,
    async run(cli, { port, export: file, offline: _, ...filters }) {
      if (file !== undefined) {
        if (port !== undefined) throw new MailboxError('usage', '--export writes a file, so it takes no --port.');
        const result = await exportPage(cli.place, cli.syncingCall, file, filters);
        return cli.print(result, () => `Wrote ${count(result.messages, 'message')} to ${file}.`);
      }
      if (Object.keys(filters).length > 0)
        throw new MailboxError('usage', 'Filters choose what --export writes. The page has filters of its own.');
      return servePage(cli.place, cli.call, port, (url) => {
        cli.printText({ url }, () => url);
        cli.suggest('Open that link in a browser on this machine. Whoever has it can write as admin. Ctrl-C stops it.');
      });
    },
  }),
};
