import { toggle } from '../../../mail/fields.ts';
import { READER } from '../../../operations/call/operation.ts';
import { fetchHistoryForCourier, serveAsCourier } from '../../courier.ts';
import { command } from '../command.ts';

export const COMMANDS = {
  mcp: command({
    describe: 'Serve the mailbox to an agent over MCP, on stdio. With --json, results have structured content too.',
    input: READER,
    examples: ['mcp'],
    waits: true,
    async run(cli) {
      const { serveMcp } = await import('../../mcp/server.ts');
      await serveMcp({ ...cli.place, progress: undefined }, cli.call, { structured: cli.format === 'json' });
    },
  }),

  courier: command({
    describe: 'The background process that pushes, fetches and rings. Commands start it when it is needed.',
    input: {
      history: toggle('Only fetch the older mail that a new clone lacks, as the courier does in a second process'),
    },
    examples: ['courier'],
    waits: true,
    async run(cli, { history }) {
      if (!history) return serveAsCourier(cli.place, cli.call.signal);
      if (!(await fetchHistoryForCourier(cli.place, cli.call.signal))) cli.exitCode = 1;
    },
  }),
};
