import type { Command } from '../command.ts';
import { completionScript } from '../completion.ts';

export const command: Command = {
  operands: '<bash|zsh|fish>',
  describe: 'Print a shell completion script.',
  examples: ['completion bash >> ~/.bashrc', 'completion fish > ~/.config/fish/completions/mailbox.fish'],
  async run(cli) {
    cli.line(completionScript(cli.operand, await cli.commands()));
  },
};
