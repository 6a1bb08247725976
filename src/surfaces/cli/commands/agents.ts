import { MailboxError } from '../../../mail/errors.ts';
import { choice, operand, required, text } from '../../../mail/fields.ts';
import { attach } from '../../../operations/agents/attach.ts';
import { listRings, RECOVERIES, recoverRing, showRing } from '../../../operations/agents/recover-ring.ts';
import { AS } from '../../../operations/call/operation.ts';
import { LIMIT } from '../../../operations/reading/inbox.ts';
import type { Cell } from '../../../output/terminal.ts';
import { command } from '../command.ts';
import type { Invocation } from '../invocation.ts';

async function printRings(cli: Invocation, limit: number | undefined): Promise<void> {
  const result = await cli.operate((context) => listRings(context, { limit }));
  const hidden = result.total - result.rings.length;
  if (hidden > 0) cli.suggest(`${hidden} older rings are not shown. --limit 0 shows all.`);
  await cli.print(result, ({ table, ago }) => {
    const rows = result.rings.map(({ token, seat, state, attention, since, messages, reason }): Cell[] => [
      token,
      seat,
      [state, attention && 'red'],
      ago(since),
      messages.length,
      reason,
    ]);
    return table(['TOKEN', 'SEAT', 'STATE', 'SINCE', 'MESSAGES', 'WHY'], rows) || 'No rings.';
  });
}

export const COMMANDS = {
  attach: command({
    describe: "Show your own mail's notices in this pane, or have this agent handle them.",
    input: {
      owner: text('name', "Ring this agent for that owner's mail"),
      pane: text('id', 'Show the notices in that pane instead'),
      ...AS,
    },
    examples: ['attach', 'attach --owner admin'],
    async run(cli, input) {
      const result = await cli.operate((context) => attach(context, input));
      const { owner, presence, pane } = result;
      await cli.print(result, () =>
        owner ? `${presence} is now rung for mail to ${owner}.` : `Notices of owners' mail now appear in pane ${pane}.`,
      );
    },
  }),

  wake: command({
    describe:
      'Inspect and recover rings. For a notice that was typed but not sent, complete presses Enter and discard erases it. Withdraw drops a held ring, and requeue rings again.',
    input: {
      action: required(operand(choice(['list', 'show', ...RECOVERIES], 'What to do'))),
      token: operand(text('token', 'The ring')),
      ...LIMIT,
      ...AS,
    },
    examples: ['wake list', 'wake show ring-5d41402abc', 'wake requeue ring-5d41402abc'],
    async run(cli, { action, token, limit }) {
      if (action === 'list') return printRings(cli, limit);
      if (token === undefined)
        throw new MailboxError('usage', `\`wake ${action}\` needs a ring's token. \`mailbox wake list\` shows them.`);
      const ring = await cli.operate((context) =>
        action === 'show' ? showRing(context, token) : recoverRing(context, action, token),
      );
      const { seat, state, reason: why, route, line } = ring;
      const messages = ring.messages.join(', ');
      await cli.print(ring, ({ fields, ago }) =>
        fields({ ring: ring.token, seat, state, since: ago(ring.since), why, route, messages, line }),
      );
      if (action === 'complete' && state !== 'rung') cli.exitCode = 1;
    },
  }),
};
