import { choice, operand, required } from '../../../mail/fields.ts';
import { oneLine, printable } from '../../../mail/text.ts';
import { OFFLINE } from '../../../operations/call/operation.ts';
import { doctor } from '../../../operations/clone/doctor.ts';
import { INIT_INPUT, init } from '../../../operations/clone/init.ts';
import { uninstall } from '../../../operations/clone/uninstall.ts';
import { command } from '../command.ts';
import { COMPLETIONS } from '../completion.ts';

export const COMMANDS = {
  init: command({
    describe: 'Create or join the mailbox, and install the hooks. Safe to repeat.',
    input: INIT_INPUT,
    examples: ['init', 'init --machine laptop --agent claude,codex', 'init --remote git@example.com:team/mail.git'],
    async run(cli, input) {
      const result = await init(cli.place, cli.syncingCall, input);
      const { machine, owner, remote, branch, sync, changes } = result;
      const mail = remote ? `branch ${branch} of ${remote}` : 'local';
      await cli.print(result, ({ fields }) => [fields({ machine: [machine, 'cyan'], owner, mail, sync }), ...changes]);
      if (result.offer)
        cli.suggest(`For a mailbox in your own name, which your other machines can share: ${result.offer}`);
      cli.suggest('Next, in each agent: mailbox register <identity>');
    },
  }),

  doctor: command({
    describe: 'Check the set-up, the remote and the branch, and print each fix.',
    input: OFFLINE,
    examples: ['doctor'],
    async run(cli) {
      const result = await cli.operate(doctor);
      await cli.print(result, ({ paint }) =>
        result.checks.flatMap(({ name, ok, detail, fix }) => [
          `${paint(ok ? '✓' : '✗', ok ? 'green' : 'red')} ${paint(name, 'bold')}: ${oneLine(detail)}`,
          fix && `  ${paint('fix:', 'dim')} ${printable(fix).replaceAll('\n', '\n       ')}`,
        ]),
      );
      cli.exitCode = result.ok ? 0 : 1;
    },
  }),

  uninstall: command({
    describe: "Undo what init installed, and keep the mail. Your agents' settings go with the last clone.",
    input: {
      agents: {
        ...INIT_INPUT.agents,
        help: "Remove only these agents' settings, even if clones use them. Works outside a clone",
      },
      project: { ...INIT_INPUT.project, help: "With --agent: the project's files, not your own settings" },
    },
    examples: ['uninstall', 'uninstall --agent claude,codex'],
    async run(cli, input) {
      const result = await uninstall(cli.place, cli.call, input);
      await cli.print(result, () => {
        if (result.kept) return [...result.changes, `The mail is kept in ${result.kept}, and on the remote.`];
        return result.changes.length > 0 ? result.changes : ['There was nothing to remove.'];
      });
    },
  }),

  completion: command({
    describe: 'Print a shell completion script.',
    input: { shell: required(operand(choice(['bash', 'zsh', 'fish'], 'The shell'))) },
    examples: ['completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/mailbox.fish'],
    run: async (cli, { shell }) => cli.line(COMPLETIONS[shell](await cli.commands())),
  }),
};
