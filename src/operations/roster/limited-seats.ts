import { operation } from '../call/operation.ts';
import { LIMIT } from '../reading/inbox.ts';
import { DEFAULT_LIMIT } from '../reading/message-view.ts';
import { SEATS } from './seats.ts';

/** `seats` with a row limit, for the command line and MCP. */
export const LIMITED_SEATS = operation({
  ...SEATS,
  input: { ...LIMIT, ...SEATS.input },
  async run(context, { limit = DEFAULT_LIMIT, ...rest }) {
    const roster = await SEATS.run(context, rest, {});
    return { ...roster, seats: roster.seats.slice(0, limit || undefined), total: roster.seats.length };
  },
});
