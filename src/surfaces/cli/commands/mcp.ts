import { type Command, READER_FLAGS } from '../command.ts';

export const command: Command = {
  describe: 'Serve the mailbox to an agent over MCP, on stdio.',
  flags: READER_FLAGS,
  examples: ['mcp'],
  waits: true,
  async run(cli) {
    const { serveMcp } = await import('../../mcp/server.ts');
    await serveMcp({ ...cli.place, progress: undefined }, cli.call);
  },
};
