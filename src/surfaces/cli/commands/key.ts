import { MailboxError } from '../../../mail/errors.ts';
import { choice, list, operand, required, text, toggle } from '../../../mail/fields.ts';
import { AS, OFFLINE, REQUIRE_SYNC } from '../../../operations/call/operation.ts';
import { exportKey, importKey, markGone, newKey, revokeKey } from '../../../operations/roster/key.ts';
import { readLimited } from '../../../system/read-limited.ts';
import { command } from '../command.ts';
import type { Invocation } from '../invocation.ts';
import { isTerminal, STDIN } from '../streams.ts';

const MAX_KEY_BYTES = 4096;

async function runImport(cli: Invocation, path = '-', replace = false): Promise<void> {
  if (path.startsWith('mailbox-key-'))
    throw new MailboxError(
      'usage',
      'Give the key in a file or on stdin. As an argument, other users and your shell history can see it.',
    );
  if (path === '-' && isTerminal(STDIN)) cli.remark('Paste the key, then press Enter and Ctrl-D.');
  const bytes = await readLimited(
    path,
    MAX_KEY_BYTES,
    () => new MailboxError('bad_key', 'That is too long to be a key.'),
  );
  const result = importKey(cli.place.env, bytes.toString(), { replace });
  await cli.printFields(result, { imported: result.key, to: result.path, 'old key': result.backup });
  cli.suggest('Next, in each clone: mailbox init');
}

export const key = command({
  describe:
    "Make a key for CI, move this machine's key, or revoke one. With a machine's name, revoke marks that machine as gone.",
  input: {
    action: required(operand(choice(['new', 'export', 'import', 'revoke'], 'What to do'))),
    target: operand(text('file|machine', 'The file to import, or the machine that is gone')),
    machine: text('name', 'With new: the name that the machine will take'),
    replace: toggle("With import: replace this machine's key"),
    except: list(text('id', 'With revoke: a record signed with this key that you did not write')),
    ...AS,
    ...OFFLINE,
    ...REQUIRE_SYNC,
  },
  examples: [
    'key new --machine ci',
    'key export > laptop.key',
    'key import laptop.key',
    'key revoke',
    'key revoke old-laptop',
  ],
  async run(cli, { action, target, machine, replace, except }) {
    if (action === 'import') return runImport(cli, target, replace);
    // Otherwise `key revoke --machine old-laptop` would revoke this machine's key.
    if (machine !== undefined && action !== 'new')
      throw new MailboxError('usage', '--machine is for `key new`. To mark one as gone, use `key revoke <machine>`.');
    if (action === 'revoke') {
      const result = await cli.operate((context) =>
        target === undefined ? revokeKey(context, { except }) : markGone(context, target),
      );
      const { trusted, sync } = result;
      return cli.printFields(result, { [result.result]: result.machine, 'records still trusted': trusted, sync });
    }
    if (target !== undefined) throw new MailboxError('usage', `\`key ${action}\` takes no file or machine.`);
    const result = action === 'new' ? newKey(machine) : exportKey(cli.place.env);
    cli.printText(result, () => result.key);
    cli.suggest(
      'Keep this secret: whoever has it can speak for the machine. It goes in MAILBOX_KEY, or into `mailbox key import`.',
    );
  },
});
