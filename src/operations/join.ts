import { existsSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { MailboxError, messageOf } from '../mail/errors.ts';
import { fingerprintOf, type MachineKey } from '../mail/machine-key.ts';
import { ADMIN, CI_SERVICE, parseName } from '../mail/names.ts';
import type { Machine } from '../mail/roster.ts';
import { generateKey } from '../mail/signatures.ts';
import { append, nextDate, type Write } from '../store/append.ts';
import { createMailRepository, firstCommit } from '../store/create-store.ts';
import { setFact } from '../store/facts.ts';
import { noteLocalSeat } from '../store/local-seats.ts';
import { readRoster } from '../store/read-roster.ts';
import { refresh, withBranch } from '../store/refresh.ts';
import { moveRefs, readRef } from '../store/refs.ts';
import {
  type CloneConfig,
  closeStore,
  discardIndex,
  openStore,
  REVOKED_KEY,
  readConfig,
  requireKey,
  type Store,
  storeGitPlace,
  writeConfig,
} from '../store/store.ts';
import { writeCommits } from '../store/write-commits.ts';
import { exchange, refusePublicRemote } from '../sync/exchange.ts';
import { withBranchAlone } from '../sync/heal.ts';
import { findRemote, remoteOf } from '../sync/remote.ts';
import { remoteObjectFormat } from '../sync/transport.ts';
import { git, userPlace } from '../system/git.ts';
import { createKeyFile, findKey } from '../system/keys.ts';
import { findRepository, type Repository } from '../system/repository.ts';
import { chooseRemote, type RemoteChoice } from './choose-remote.ts';
import type { Call, Place } from './context.ts';
import { writeSeat } from './roster-changes.ts';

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

/** A separate remote has its own. Where that cannot be asked, the clone's is the best guess. */
async function objectFormatFor(
  { env }: Place,
  repository: Repository,
  config: CloneConfig,
  call: Call,
): Promise<string> {
  const isSeparate = config.remote !== undefined && config.remote !== 'origin';
  const gitDir = storeGitPlace(repository, env).cwd;
  const connection = isSeparate && {
    remote: findRemote({ repository, env, config }),
    env,
    gitDir,
    interactive: call.atTerminal,
  };
  const remotes = connection && (await remoteObjectFormat(connection).catch(() => undefined));
  return remotes || git(userPlace(repository.top, env), ['rev-parse', '--show-object-format']).toString().trim();
}

/** Forgetting the base makes all of this clone's mail unpushed, so it follows to the new place. */
function pointAt(store: Store, config: CloneConfig, base?: string): Promise<void> {
  return withBranchAlone(store, () => {
    if (readRef(store, 'lost')) {
      throw new MailboxError(
        'not_allowed',
        'The present remote has lost mail that this clone holds. Run `mailbox sync --heal` or `--accept-remote` before moving the mailbox.',
      );
    }
    discardIndex(store);
    moveRefs(store, {}, { base, incoming: base });
    for (const fact of ['checkedRemote', 'fetchFailure', 'pushFailure', 'fetched'] as const)
      setFact(store, fact, undefined);
    writeConfig(store.repository, config);
    store.config = config;
  });
}

/** Opens the store with this config, and takes in the remote's branch. One that is no mailbox leaves all as it was. */
async function connect(place: Place, repository: Repository, config: CloneConfig, call: Call): Promise<Store> {
  const earlier = readConfig(repository);
  const gitPlace = storeGitPlace(repository, place.env);
  const isNew = !existsSync(gitPlace.cwd);
  if (isNew) createMailRepository(gitPlace, await objectFormatFor(place, repository, config, call));
  const moves = earlier !== undefined && (earlier.remote !== config.remote || earlier.branch !== config.branch);
  if (!moves) writeConfig(repository, config);
  const store = Object.assign(openStore(repository, place.env, moves ? earlier : config), { progress: place.progress });
  const base = readRef(store, 'base');
  if (moves) await pointAt(store, config);
  const failure = config.remote ? await exchange(store, { fetch: true, interactive: call.atTerminal }) : undefined;
  if (failure?.kind !== 'not_a_mailbox') {
    if (failure) call.warn(`Going on without the remote; its mail is taken in at the next sync. ${failure.message}`);
    return store;
  }
  if (moves) await pointAt(store, earlier, base);
  closeStore(store);
  if (isNew) rmSync(store.directory, { recursive: true, force: true });
  throw new MailboxError('not_a_mailbox', failure.message);
}

function writeMachine(store: Store, write: Write, asked: string | undefined, fallback: string): Machine {
  const roster = readRoster(store.index);
  const known = roster.machines.get(store.machine ?? '');
  if (known?.revoked) throw new MailboxError('bad_key', REVOKED_KEY);
  const name = asked ?? known?.name ?? fallback;
  if (known?.name === name && known.goneMarks.length === 0) return known;
  if (known?.name !== name && roster.holders.has(name)) {
    throw new MailboxError(
      'seat_taken',
      `Another key has the machine name ${name}. Choose another with \`mailbox init --machine <name>\`, or if that machine is you, bring its key with \`mailbox key import\`.`,
    );
  }
  const disputes = known?.goneMarks.length ? known.goneMarks.map(({ hash }) => hash) : undefined;
  const title = !known
    ? `${name} joined the mailbox`
    : known.name === name
      ? `${name} is back`
      : `${known.name} is now ${name}`;
  write(
    [{ kind: 'machine', from: `${name}/${ADMIN}`, date: nextDate(), counter: (known?.counter ?? 0) + 1, disputes }],
    () => ({ title }),
  );
  return readRoster(store.index).machines.get(store.machine ?? '') as Machine;
}

/** Starts the branch if there is none, and puts this machine and its standing seats on the roster. */
async function enrol(store: Store, name: string | undefined, asCi: boolean): Promise<void> {
  await withBranch(store, () => readRef(store, 'tip') || writeCommits(store, 'tip', undefined, [firstCommit()]));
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

/** Creates or joins the mailbox. It installs nothing, and leaves the push to the caller. */
export async function join(place: Place, call: Call, options: JoinOptions): Promise<Store> {
  const { cwd, env } = place;
  const repository = findRepository(cwd, env);
  const name = options.machine === undefined ? undefined : parseName('a machine name', options.machine);
  const config = await chooseRemote(place, repository, readConfig(repository), options);
  const remote = config.remote ? findRemote({ repository, env, config }) : undefined;
  const mustCheck = remote && !remote.directory && !config.public;
  if (mustCheck)
    await refusePublicRemote(remote.address).catch((error) =>
      Promise.reject(new MailboxError('public_remote', messageOf(error))),
    );
  if (!findKey(env)) {
    const key = generateKey(name);
    createKeyFile(env, { ...key, name: defaultName(key) });
  }
  const store = await connect(place, repository, config, call);
  await enrol(store, name, Boolean(env.MAILBOX_KEY));
  noteLocalSeat(store, `${store.machine}/${ADMIN}`);
  return store;
}

/** What `init` would do, for a checkout that has only MAILBOX_KEY, as in CI. */
export async function joinWithKey(place: Place, call: Call, existing: Store | undefined): Promise<Store> {
  if (existing) await refresh(existing);
  if (existing && readRoster(existing.index).machines.has(existing.machine ?? '')) return existing;
  const repository = findRepository(place.cwd, place.env);
  const store =
    existing ??
    (await connect(
      place,
      repository,
      await chooseRemote(place, repository, undefined, { remote: place.env.MAILBOX_REMOTE || undefined }),
      call,
    ));
  // A mailbox that is there already was put there by someone who chose to.
  if (!existing && readRef(store, 'base') && !remoteOf(store).directory)
    setFact(store, 'checkedRemote', remoteOf(store).address);
  await enrol(store, undefined, true);
  return store;
}
