import { MailboxError } from '../../../mail/errors.ts';
import { text } from '../../../mail/fields.ts';
import { parseInput } from '../../../mail/input.ts';
import { MAX_NAMES, someNames } from '../../../mail/some-names.ts';
import type { Sent } from '../../../operations/sending/after-send.ts';
import type { Content } from '../../../operations/sending/compose.ts';
import { REPLY } from '../../../operations/sending/reply.ts';
import { RETRACT } from '../../../operations/sending/retract.ts';
import { SEND } from '../../../operations/sending/send.ts';
import { command, performing } from '../command.ts';
import type { Invocation } from '../invocation.ts';
import { BODY_FILE, readContent } from '../read-content.ts';

const FROM = { from: text('seat', 'The same as --as') };

function forPipe(sent: Sent): object {
  const { id, thread, to, sync, wake } = sent;
  return {
    // Without this, `queued` and `held` read as failure.
    sent: sync !== 'refused',
    ...sent,
    thread: thread === id ? undefined : thread,
    ...(to.length > MAX_NAMES && { to: someNames(to), wake: wake.filter(({ state }) => state !== 'remote') }),
  };
}

async function printSent(cli: Invocation, sent: Sent, { reply, task }: Content & { task?: boolean }): Promise<void> {
  const wakes = sent.wake
    .filter(({ state }) => state !== 'remote')
    .map(({ seat, state, reason }) => `${seat} ${state}${reason ? ` (${reason})` : ''}`);
  await cli.print(
    sent,
    (terminal) =>
      terminal.fields({
        [sent.repeated ? 'already sent' : 'sent']: [sent.id, 'cyan'],
        to: someNames(sent.to),
        subject: sent.subject,
        task: sent.task,
        thread: sent.thread !== sent.id && sent.thread,
        sync: [sent.sync, sent.sync === 'pushed' ? 'green' : sent.sync === 'refused' ? 'red' : 'yellow'],
        wake: someNames(wakes),
      }),
    forPipe(sent),
  );
  if (reply === 'required' || task) cli.suggest(`To wait for the answer: mailbox await ${sent.id}`);
}

const SEND_EXAMPLES = [
  'send --to bob --subject "Schema plan" --body "Shall we split the orders table?"',
  'send --to role:reviewer --reply required --body-file plan.md',
  'send --task --to role:worker --body "Port the parser"',
];
const REPLY_EXAMPLES = [
  'reply k3v9 --body "Yes, split it."',
  'reply k3v9 --resolution partial --body "Half way there."',
];

export const COMMANDS = {
  send: command({
    ...performing(SEND, SEND_EXAMPLES, printSent),
    input: { ...SEND.input, ...BODY_FILE, ...FROM },
    prepare(cli, typed) {
      const { from } = parseInput(FROM, typed);
      if (cli.call.as !== undefined && from !== undefined)
        throw new MailboxError('usage', '--from is another name for --as. Give one of them.');
      cli.call.as ??= from;
      return readContent(cli, typed);
    },
  }),

  reply: command({
    ...performing(REPLY, REPLY_EXAMPLES, printSent),
    input: { ...REPLY.input, ...BODY_FILE },
    prepare: readContent,
  }),

  retract: performing(RETRACT, ['retract k3v9'], (cli, result) =>
    cli.printFields(result, { [result.result]: result.id, sync: result.sync }),
  ),
};
