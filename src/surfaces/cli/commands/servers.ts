// The commands that start another surface. Each but the hook is loaded only when it runs, since the hook must be quick.

import { HARNESSES } from '../../../harnesses/all.ts';
import { HARNESS_NAMES } from '../../../harnesses/harness.ts';
import { choice, text, toggle } from '../../../mail/fields.ts';
import { AS, READER, TRACK } from '../../../operations/call/operation.ts';
import { fetchHistoryForCourier, serveAsCourier } from '../../courier.ts';
import { answerHook } from '../../hook.ts';
import { command } from '../command.ts';
import { isTerminal, STDIN } from '../streams.ts';

export const COMMANDS = {
  hook: command({
    describe: "What a harness's hook calls. It reads that harness's JSON on stdin, and prints its JSON or nothing.",
    input: {
      event: text('name', "The harness's own name for the event. The default is SessionStart"),
      harness: choice(
        HARNESS_NAMES.filter((name) => HARNESSES[name].hooks),
        'The default follows from the event',
      ),
      ...AS,
      ...TRACK,
    },
    examples: ['hook --harness claude --event UserPromptSubmit'],
    async run(cli, input) {
      const { stdout, wake } = await answerHook(
        cli.place,
        cli.call,
        input,
        isTerminal(STDIN) ? undefined : process.stdin,
      );
      if (stdout) cli.line(stdout);
      if (!wake) return;
      // The one deliberate exit 2: it is how Claude Code's background hook wakes the agent.
      cli.remark(wake);
      cli.exitCode = 2;
    },
  }),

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
