import { answerHook } from '../../hook.ts';
import { AS_FLAG, type Command } from '../command.ts';
import { isTerminal, STDIN } from '../streams.ts';

export const command: Command = {
  describe: "What a harness's hook calls. It reads that harness's JSON on stdin, and prints its JSON or nothing.",
  flags: {
    '--event <name>': "The harness's own name for the event. The default is SessionStart",
    '--harness <claude|codex|cursor|gemini>': 'The default follows from the event',
    ...AS_FLAG,
    '--track <slug>': 'Act as this track of the seat',
  },
  examples: ['hook --harness claude --event UserPromptSubmit'],
  async run(cli) {
    const { stdout, wake } = await answerHook(
      cli.place,
      cli.call,
      { event: cli.text('event'), harness: cli.text('harness') },
      isTerminal(STDIN) ? undefined : process.stdin,
    );
    if (stdout) cli.line(stdout);
    if (!wake) return;
    // The one deliberate exit 2: it is how Claude Code's background hook wakes the agent.
    cli.remark(wake);
    cli.exitCode = 2;
  },
};
