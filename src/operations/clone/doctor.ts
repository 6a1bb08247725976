import { statSync } from 'node:fs';
import { messageOf } from '../../mail/errors.ts';
import { knownMachine, showMachine } from '../../mail/roster.ts';
import { count } from '../../mail/text.ts';
import { checkAll } from '../../setup/all-parts.ts';
import type { Finding } from '../../setup/part.ts';
import { branchBytes, countPacks, isLarge } from '../../store/branch/upkeep.ts';
import { DatabaseError } from '../../store/database.ts';
import { fileProblems, hasQueued, isPartial, outboxCounts, upgradeNotice } from '../../store/index/read-files.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { readSettings } from '../../store/local/team-settings.ts';
import { REVOKED_KEY, type Store } from '../../store/store.ts';
import { remoteOf } from '../../sync/remote.ts';
import { checkedRemote, currentSyncProblem, historyFailure } from '../../sync/sync-notes.ts';
import { gitVersion } from '../../system/git.ts';
import { keyPath } from '../../system/keys.ts';
import { attentionItems } from '../../wake/attention.ts';
import { NOT_JOINED } from '../call/choose-identity.ts';
import type { Context } from '../call/context.ts';
import { fetchQuietly, lossNotice } from '../call/fetch-before-read.ts';
import { checkNotify } from '../notifying/set-up.ts';
import { courierIsAllowed, courierPid } from './courier-control.ts';
import { checkSignal } from './signal-set-up.ts';

const MAX_HEALTHY_PACKS = 200;
/** About 13,000 messages. A larger index is not checked, since any command that hits a corrupt page rebuilds it. */
const LARGEST_INDEX_READ = 40 * 1024 * 1024;

const fine = (name: string, detail: string): Finding => ({ name, ok: true, detail });
const wrong = (name: string, detail: string, fix?: string): Finding => ({ name, ok: false, detail, fix });

function checkGit(store: Store): Finding {
  const version = gitVersion(store.git);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || minor >= 39 ? fine('git', version) : wrong('git', version, 'Install git 2.39 or later.');
}

function checkMachine(store: Store): Finding {
  const roster = readRoster(store.index);
  const machine = knownMachine(roster, store.machine);
  if (!machine) return wrong('machine', NOT_JOINED, 'mailbox init');
  const name = showMachine(roster, machine.fingerprint, machine.name);
  if (machine.revoked) return wrong('machine', REVOKED_KEY);
  if (machine.goneMarks.length > 0)
    return wrong('machine', `${name} is marked as gone, so nobody can address its seats.`, 'mailbox init');
  if (name !== machine.name)
    return wrong(
      'machine',
      `Another key claims the name ${machine.name} too, so this one is addressed as ${name}.`,
      'On one of the two: mailbox init --machine <name>',
    );
  const path = keyPath(store.env);
  const isExposed = !store.env.MAILBOX_KEY && (statSync(path).mode & 0o077) !== 0;
  return isExposed ? wrong('key', `Other users can read ${path}.`, `chmod 600 ${path}`) : fine('machine', name);
}

async function checkSettings(store: Store): Promise<Finding> {
  const { branch = store.config.branch } = await readSettings(store);
  if (branch === store.config.branch) return fine('.mailbox', 'Valid, or absent.');
  return wrong(
    '.mailbox',
    `The team uses the branch ${branch}, and this clone uses ${store.config.branch}.`,
    `mailbox init --branch ${branch}`,
  );
}

async function checkRemote(context: Context): Promise<Finding> {
  const { store } = context;
  if (!store.config.remote) return fine('remote', 'None, so mail is local.');
  await fetchQuietly(context);
  const problem = currentSyncProblem(store);
  if (problem) return wrong('remote', problem.message, 'mailbox sync');
  const remote = remoteOf(store);
  const place = `${remote.address}, branch ${store.config.branch}`;
  if (remote.directory || store.config.public || context.offline) return fine('remote', place);
  const { refusePublic } = await import('../../sync/public-check.ts');
  const isPrivate = await refusePublic({ remote, env: store.env, gitDir: store.git.cwd }).catch((error) => {
    // The remote has become public. Forget the last check, so that the next push checks again and is refused.
    checkedRemote.set(store, undefined);
    throw error;
  });
  return fine('remote', isPrivate ? place : `${place}. It did not answer the check for public access.`);
}

function checkQueue(store: Store): Finding {
  const courier = courierPid(store)
    ? 'The courier is running.'
    : `The courier is ${courierIsAllowed(store) ? 'idle' : 'off'}.`;
  if (!hasQueued(store)) return fine('queue', `Nothing waits to be pushed. ${courier}`);
  return fine(
    'queue',
    `${count(outboxCounts(store.index, false).records, 'record')} to push, which \`mailbox sync\` does now. ${courier}`,
  );
}

function checkStorage(store: Store): Finding {
  if (!store.writable)
    return wrong('storage', `${store.directory} is read-only here.`, 'Run it outside the sandbox, or fix who owns it.');
  const isIndexLarge = statSync(store.index.path).size > LARGEST_INDEX_READ;
  // `perform` catches this, repairs the databases, and runs `doctor` again.
  if (!(isIndexLarge || store.index.isSound()) || !store.state.isSound())
    throw new DatabaseError('a page is damaged', 'damaged');
  const packs = countPacks(store);
  const unread = isIndexLarge
    ? '. The index is too large to check whole, and is rebuilt if a command finds it damaged.'
    : '';
  if (packs <= MAX_HEALTHY_PACKS) return fine('storage', count(packs, 'pack') + unread);
  return wrong(
    'storage',
    `${packs} packs are not being merged.`,
    `git --git-dir ${store.git.cwd} repack -d --geometric=2`,
  );
}

function checkHistory(store: Store): Finding[] {
  if (isPartial(store)) {
    const failure = historyFailure.get(store);
    if (failure) return [wrong('history', `Older mail has not been fetched. ${failure.message}`, 'mailbox sync')];
    return [fine('history', 'This clone has only the latest mail so far. `mailbox sync` fetches the rest now.')];
  }
  if (store.config.remote !== 'origin' || !isLarge(store)) return [];
  const size = `The mail branch is about ${Math.round(branchBytes(store) / 2 ** 20)} MB`;
  return [
    fine(
      'size',
      `${size}, and a plain \`git clone\` of the code downloads it. To avoid that, move it to a separate remote with \`mailbox init --remote <url>\` in every clone.`,
    ),
  ];
}

function checkBranch(store: Store): Finding[] {
  const notices = [upgradeNotice(store), lossNotice(store)].flatMap((notice) =>
    notice ? wrong('branch', notice) : [],
  );
  // An edited or removed file is harmless and stays in history for ever, so report it without failing.
  const files = fileProblems(store.index).map(({ path, kind, cause }) =>
    kind === 'changed'
      ? fine('branch', `${path}: ${cause}.`)
      : wrong(
          'branch',
          `${path} is set aside: ${cause}.`,
          'Delete the file on the mail branch. If it was mail, add it again, corrected, under a new name.',
        ),
  );
  return notices.length + files.length > 0 ? [...notices, ...files] : [fine('branch', 'Every file is in order.')];
}

export async function doctor(context: Context): Promise<{ ok: boolean; checks: Finding[] }> {
  const { store } = context;
  const site = { top: store.repository.top, env: store.env };
  const checks = [
    checkGit(store),
    await checkSettings(store).catch((error) => wrong('.mailbox', messageOf(error))),
    await checkRemote(context).catch((error) => wrong('remote', messageOf(error))),
    checkMachine(store),
    checkQueue(store),
    checkStorage(store),
    ...checkHistory(store),
    ...checkBranch(store),
    ...checkAll(site),
    ...checkNotify(store),
    ...(await checkSignal(context)),
    ...attentionItems(store).map(({ seat, detail, fix }) => wrong('ring', `${seat}: ${detail}`, fix)),
  ];
  return { ok: checks.every(({ ok }) => ok), checks };
}
