import { HARNESSES } from '../../../harnesses/all.ts';
import { HARNESS_NAMES } from '../../../harnesses/harness.ts';
import { choice, text } from '../../../mail/fields.ts';
import { AS, TRACK } from '../../../operations/call/operation.ts';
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
      // Our only exit code 2: Claude Code wakes the agent when a background hook exits with it.
      cli.remark(wake);
      cli.exitCode = 2;
    },
  }),
};
