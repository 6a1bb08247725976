import { hostname } from 'node:os';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { fingerprintOf, type MachineKey } from '../../mail/machine-key.ts';
import { ADMIN, CI_SERVICE, parseName } from '../../mail/names.ts';
import { knownMachine, type Machine } from '../../mail/roster.ts';
import { generateKey } from '../../mail/signatures.ts';
import { append, nextDate, startBranch, type Write } from '../../store/branch/append.ts';
import { readRef } from '../../store/branch/refs.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { refresh } from '../../store/index/refresh.ts';
import { noteLocalSeat } from '../../store/local/local-seats.ts';
import { closeStore, REVOKED_KEY, readConfig, requireKey, type Store, storeGitPlace } from '../../store/store.ts';
import { notePublicCheck } from '../../sync/pace.ts';
import { findRemote, remoteOf } from '../../sync/remote.ts';
import { checkedRemote, fetchFailure } from '../../sync/sync-notes.ts';
import type { Connection } from '../../sync/transport.ts';
import { createKeyFile, findKey } from '../../system/keys.ts';
import { findRepository } from '../../system/repository.ts';
import { type Call, isCi, type Place } from '../call/context.ts';
import { wantHistory } from '../call/partial-history.ts';
import { counterAfter, writeSeat } from '../roster/roster-changes.ts';
import { chooseRemote, type RemoteChoice } from './choose-remote.ts';
import { connect, placeOf } from './set-remote.ts';

export interface JoinOptions extends RemoteChoice {
  machine?: string;
}

function defaultName(key: MachineKey, prefix = hostname()): string {
  const host = prefix
    .toLowerCase()
    .replace(/\..*/, '')
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 40);
  return key.name ?? `${host || 'machine'}-${fingerprintOf(key.publicKey).slice(0, 4)}`;
}

function writeMachine(store: Store, write: Write, asked: string | undefined, fallback: string): Machine {
  const roster = readRoster(store.index);
  const known = roster.machines.get(store.machine ?? '');
  if (known?.revoked) throw new MailboxError('bad_key', REVOKED_KEY);
  const name = asked ?? knownMachine(roster, store.machine)?.name ?? fallback;
  if (known?.name === name && known.goneMarks.length === 0) return known;
  if (known?.name !== name && roster.holders.has(name)) {
    throw new MailboxError(
      'seat_taken',
      `Another key has the machine name ${name}. Choose another with \`mailbox init --machine <name>\`, or if that machine is you, bring its key with \`mailbox key import\`.`,
    );
  }
  const disputes = known?.goneMarks.length ? known.goneMarks.map(({ hash }) => hash) : undefined;
  const counter = counterAfter(known?.counter ?? 0);
  write({ kind: 'machine', from: `${name}/${ADMIN}`, date: nextDate(), counter, disputes });
  return readRoster(store.index).machines.get(store.machine ?? '') as Machine;
}

/** Creates the branch if needed, and adds this machine and its `admin` (and in CI, `ci`) seats to the roster. */
async function enrol(store: Store, name: string | undefined, asCi: boolean): Promise<void> {
  await startBranch(store);
  await append(store, (write) => {
    const isNew = !readRoster(store.index).machines.has(store.machine ?? '');
    const machine = writeMachine(store, write, name, defaultName(requireKey(store), asCi ? CI_SERVICE : undefined));
    for (const [identity, type] of [
      [ADMIN, 'owner'],
      ...(asCi && isNew ? [[CI_SERVICE, 'service'] as const] : []),
    ] as const) {
      const id = `${machine.fingerprint}/${identity}`;
      if (!readRoster(store.index).seats.has(id)) writeSeat(store, write, { id, identity, machine }, { type });
    }
  });
}

/** Throws if the remote is public. Returns false if the check must be repeated before a push. */
async function checkIsPrivate(connection: Connection, { warn }: Call): Promise<boolean> {
  const { mustAnswerAnonymously, refusePublic } = await import('../../sync/public-check.ts');
  const isPrivate = await refusePublic(connection).catch((error) =>
    Promise.reject(new MailboxError('public_remote', messageOf(error))),
  );
  if (isPrivate || mustAnswerAnonymously(connection)) return isPrivate;
  warn(`${connection.remote.address} did not answer the check for public access. Make sure that it is private.`);
  return true;
}

/** Creates or joins the mailbox. It installs nothing, and leaves the push to the caller. */
export async function join(place: Place, call: Call, options: JoinOptions): Promise<Store> {
  const { cwd, env } = place;
  const repository = findRepository(cwd, env);
  const name = options.machine === undefined ? undefined : parseName('a machine name', options.machine);
  const config = await chooseRemote(place, repository, readConfig(repository), options);
  const remote = config.remote ? findRemote({ repository, env, config }) : undefined;
  const gitDir = storeGitPlace(repository, env).cwd;
  const isChecked =
    remote && !remote.directory && !config.public && (await checkIsPrivate({ remote, env, gitDir }, call));
  if (!findKey(env)) {
    const key = generateKey(name);
    createKeyFile(env, { ...key, name: defaultName(key) });
  }
  const store = await connect(place, repository, config, call);
  // If our own fetch failed too, an unanswered anonymous request does not prove that the remote is private.
  if (isChecked && !fetchFailure.get(store)) notePublicCheck(store, remote);
  await enrol(store, name, Boolean(env.MAILBOX_KEY));
  noteLocalSeat(store, `${store.machine}/${ADMIN}`);
  if (!isCi(env)) wantHistory(store);
  return store;
}

/** Joins without `init`, for a checkout that has MAILBOX_KEY, as in CI. */
export async function joinWithKey(place: Place, call: Call, existing: Store | undefined): Promise<Store> {
  const repository = existing?.repository ?? findRepository(place.cwd, place.env);
  // A runner may keep its checkout between jobs, while the token in MAILBOX_REMOTE changes.
  const config =
    existing && !place.env.MAILBOX_REMOTE
      ? existing.config
      : await chooseRemote(place, repository, existing?.config, {});
  if (existing && placeOf(existing.config) !== placeOf(config)) {
    closeStore(existing);
    throw new MailboxError(
      'usage',
      'This checkout has a mailbox already, and MAILBOX_REMOTE names a different remote. Unset it, or run `mailbox init` to move all of this mail there.',
    );
  }
  const isConnected = existing !== undefined && existing.config.remote === config.remote;
  if (existing && !isConnected) closeStore(existing);
  const store = isConnected ? existing : await connect(place, repository, config, call);
  // Skip the public check for an existing mailbox: whoever created it has already passed or accepted it.
  if (!isConnected && readRef(store, 'base') && !remoteOf(store).directory)
    checkedRemote.set(store, remoteOf(store).address);
  await refresh(store);
  if (!readRoster(store.index).machines.has(store.machine ?? '')) await enrol(store, undefined, true);
  return store;
}
