// For hosts with commit rules. Mail is committed with its seat as author, so just before a push the queued commits are
// rewritten with the user's identity and signature. Trees and dates do not change.
import { productAuthor } from '../store/branch/create-repository.ts';
import type { Store } from '../store/store.ts';
import { git } from '../system/git.ts';
import { signingGit } from './signing-git.ts';
import type { Connection } from './transport.ts';
import type { UserCommits } from './user-commit-settings.ts';

const FIELDS = {
  oid: '%H',
  tree: '%T',
  parents: '%P',
  name: '%an',
  email: '%ae',
  authorDate: '%ad',
  committerDate: '%cd',
  message: '%B',
};

type QueuedCommit = Record<keyof typeof FIELDS, string>;

/** Parents first. After a move to a new remote this is the whole history, which may include merges. */
function queuedCommits(store: Store, tip: string, base: string | undefined): QueuedCommit[] {
  const names = Object.keys(FIELDS);
  const options = ['-z', '--reverse', '--topo-order', '--date=raw', `--format=${Object.values(FIELDS).join('%x00')}`];
  const values = git(store.git, ['log', ...options, tip, ...(base ? [`^${base}`] : [])])
    .toString()
    .split('\0');
  return Array.from(
    { length: Math.floor(values.length / names.length) },
    (_, row) => Object.fromEntries(names.map((name, at) => [name, values[row * names.length + at]])) as QueuedCommit,
  );
}

/** True for our synthetic authors. A real author must be kept, because typed mail takes its sender from the commit. */
function hasSyntheticAuthor({ name, email }: QueuedCommit): boolean {
  const [machine, identity] = name.split('/');
  return email === `${identity}@${machine}.invalid` || email === productAuthor().email;
}

/** After a heal or a move, the commit may already have the prefix and trailers. */
function messageFor({ message }: QueuedCommit, { prefix }: UserCommits, trailers: string[]): string {
  const text = (message.startsWith(prefix) ? message : `${prefix} ${message}`).trimEnd();
  const missing = trailers.filter((trailer) => !text.split('\n').includes(trailer));
  const endsInTrailers = /\n\n([\w-]+: .*\n)+$/.test(`${text}\n`);
  return `${[endsInTrailers ? text : `${text}\n`, ...missing].join('\n')}\n`;
}

/** Returns the rewritten `tip`. No ref moves, so a failed push needs no undo. Needs only the sync lock. */
export async function commitAsUser(
  store: Store,
  connection: Connection,
  tip: string,
  base: string | undefined,
): Promise<string> {
  const how = connection.remote.userCommits;
  if (!how) return tip;
  const run = signingGit(connection);
  const [, userName, userEmail] = /^(.*) <(.*)>/.exec(await run(['var', 'GIT_COMMITTER_IDENT'])) ?? [];
  const copies = new Map<string, string>();
  for (const commit of queuedCommits(store, tip, base)) {
    const isSynthetic = hasSyntheticAuthor(commit);
    const renames = isSynthetic && !how.seatAsAuthor;
    const seat = renames && commit.name.includes('/') ? [`Seat: ${commit.name}`] : [];
    const parents = commit.parents.split(' ').flatMap((oid) => (oid ? ['-p', copies.get(oid) ?? oid] : []));
    const variables = {
      GIT_AUTHOR_NAME: renames ? userName : commit.name,
      GIT_AUTHOR_EMAIL: isSynthetic ? userEmail : commit.email,
      GIT_AUTHOR_DATE: `@${commit.authorDate}`,
      GIT_COMMITTER_DATE: `@${commit.committerDate}`,
    };
    const message = messageFor(commit, how, [...seat, `Signed-off-by: ${userName} <${userEmail}>`]);
    const args = ['commit-tree', how.signs ? '--gpg-sign' : '--no-gpg-sign', ...parents, commit.tree];
    copies.set(commit.oid, await run(args, variables, message));
  }
  return copies.get(tip) ?? tip;
}
