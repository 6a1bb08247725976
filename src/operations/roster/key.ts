import { findMachine } from '../../mail/addresses.ts';
import { MailboxError } from '../../mail/errors.ts';
import { fingerprintOf, formatKey, parseKey } from '../../mail/machine-key.ts';
import { ADMIN, parseName } from '../../mail/names.ts';
import { labelOf, showMachine } from '../../mail/roster.ts';
import { generateKey, loadPrivateKey } from '../../mail/signatures.ts';
import { oneLine } from '../../mail/text.ts';
import { append, nextDate } from '../../store/branch/append.ts';
import { lostUnfetched } from '../../store/branch/queue.ts';
import { readRef } from '../../store/branch/refs.ts';
import { withBranch } from '../../store/branch/with-branch.ts';
import { hasRecord, recordsSignedBy } from '../../store/index/read-files.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { rebuildIndex } from '../../store/index/refresh.ts';
import { createKeyFile, findKey, keyPath, readKeyFile, replaceKeyFile } from '../../system/keys.ts';
import { findCaller, findOwnSeat, requireMachine } from '../call/caller.ts';
import type { Context } from '../call/context.ts';
import { fetchBeforeRead } from '../call/fetch-before-read.ts';
import { requireAnyMessage } from '../call/lookup.ts';
import { requireHistory } from '../call/partial-history.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';

/** A key for another machine, such as CI. It is saved nowhere. */
export function newKey(machine?: string): { key: string } {
  return { key: formatKey(generateKey(machine === undefined ? undefined : parseName('a machine name', machine))) };
}

export function exportKey(env: NodeJS.ProcessEnv): { key: string } {
  const key = findKey(env);
  if (key) return { key: formatKey(key) };
  throw new MailboxError('bad_key', 'This machine has no key yet. `mailbox init` makes one.');
}

export function importKey(
  env: NodeJS.ProcessEnv,
  text: string,
  { replace = false } = {},
): { key: string; path: string; backup?: string } {
  const key = parseKey(text, 'The input');
  loadPrivateKey(key);
  const imported = { key: fingerprintOf(key.publicKey), path: keyPath(env) };
  const old = readKeyFile(env) ?? createKeyFile(env, key);
  if (old.publicKey === key.publicKey) return imported;
  if (replace) return { ...imported, backup: replaceKeyFile(env, old, key) };
  throw new MailboxError(
    'bad_key',
    `${imported.path} holds another key, and this machine's seats belong to it. Pass --replace to switch; the old one is kept beside it.`,
  );
}

export interface Revoked extends Published {
  machine: string;
  result: 'revoked' | 'gone';
  /** How many of the key's records stay trusted. */
  trusted?: number;
}

/**
 * Revokes this machine's key. The revocation lists every record of the key that this clone has, less `except`, as still
 * trusted.
 */
export async function revokeKey(context: Context, { except = [] }: { except?: string[] } = {}): Promise<Revoked> {
  const { store } = context;
  const { name, fingerprint } = requireMachine(store);
  // Fetch first, or records that the key's other clones pushed would be missing from `trusted` and be ignored.
  if (await fetchBeforeRead(context, { optional: true })) {
    throw new MailboxError(
      'remote',
      'Nothing was revoked: without a fetch, what other clones signed with this key would stop being trusted. Try again when the remote can be reached, or pass --offline.',
    );
  }
  if (context.offline && store.config.remote && !readRef(store, 'base'))
    throw new MailboxError(
      'remote',
      'Nothing was revoked: this clone has never fetched, so every record on the remote would stop being trusted. Run `mailbox sync` first.',
    );
  await requireHistory(context, 'Nothing was revoked, since every older record would stop being trusted.');
  if (readRef(store, 'lost') && lostUnfetched.get(store)) {
    throw new MailboxError(
      'not_allowed',
      'Nothing was revoked: the remote has lost mail that this clone never fetched, and it would stop being trusted. Run `mailbox sync --heal` in a clone that has it, or `mailbox sync --accept-remote` here.',
    );
  }
  const disowned = new Set<string>();
  for (const id of except) {
    disowned.add(hasRecord(store.index, id) ? id : ((await requireAnyMessage(context, id)).hash ?? ''));
  }
  const trusted = await append(store, (write) => {
    const hashes = recordsSignedBy(store.index, fingerprint).filter((hash) => !disowned.has(hash));
    write({ kind: 'revocation', from: `${name}/${ADMIN}`, date: nextDate(), trusted: hashes });
    return hashes.length;
  });
  await withBranch(store, () => rebuildIndex(store));
  context.warn(
    'Revoke it in every other mailbox that knows it too. Then run `mailbox key new | mailbox key import --replace`, and `mailbox init`.',
  );
  return { machine: name, result: 'revoked', trusted, ...(await pushAfterWrite(context, { urgent: true })) };
}

/** For a machine whose key is lost. Its seats cannot be addressed until it runs `init` again. */
export async function markGone(context: Context, machineName: string): Promise<Revoked> {
  const { store } = context;
  const owner = (await findCaller(context))?.seat ?? findOwnSeat(store, ADMIN);
  if (owner.type !== 'owner')
    throw new MailboxError(
      'not_allowed',
      `Only an owner can mark a machine as gone, and ${owner.identity} is not one. A person can run it with --as admin.`,
    );
  await fetchBeforeRead(context, { optional: true });
  const roster = readRoster(store.index);
  const machine = findMachine(roster, machineName.trim().toLowerCase());
  if (!machine)
    throw new MailboxError(
      'unknown_address',
      `No machine is called ${oneLine(machineName, 80)}. \`mailbox seats\` shows their names.`,
    );
  if (machine === owner.machine)
    throw new MailboxError(
      'usage',
      'That is this machine. To end its key for good, run `mailbox key revoke` with no name.',
    );
  const name = showMachine(roster, machine.fingerprint, machine.name);
  if (machine.goneMarks.length === 0) {
    await append(store, (write) =>
      write({ kind: 'gone', from: labelOf(owner), date: nextDate(), machine: machine.fingerprint }),
    );
  }
  return { machine: name, result: 'gone', ...(await pushAfterWrite(context, { urgent: true })) };
}
