import { serveAsCourier } from '../../courier.ts';
import type { Command } from '../command.ts';

export const command: Command = {
  describe: 'The background process that pushes, fetches and rings. Commands start it when it is needed.',
  examples: ['courier'],
  waits: true,
  run: (cli) => serveAsCourier(cli.place, cli.call.signal),
};
