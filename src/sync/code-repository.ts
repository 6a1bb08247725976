import type { Roster } from '../mail/roster.ts';
import { oneLine } from '../mail/text.ts';
import { readRoster, repositoriesOfSeats } from '../store/index/read-roster.ts';
import { fact, hint } from '../store/local/notes.ts';
import type { Store } from '../store/store.ts';
import { askGit, userPlace } from '../system/git.ts';
import { configValues, readGitConfig } from '../system/git-config.ts';
import { mainCheckout } from '../system/repository.ts';

/** Cached, because finding the root commit walks the code's whole history. */
const rootCommit = fact<string>('rootCommit');

/** The last segment of a URL, which stays the same across forks, mirrors and ssh aliases. */
function nameIn(url = ''): string {
  return /([^/:@]*?)(?:\/?\.git)?\/*$/.exec(url.toLowerCase())?.[1] ?? '';
}

function findRoot(store: Store): string {
  const ask = (...args: string[]): string | undefined => askGit(userPlace(store.repository.top, store.env), args);
  if (ask('rev-parse', '--is-shallow-repository') !== 'false') return '';
  const rootOf = (ref: string): string | undefined => ask('rev-list', '--first-parent', '--max-parents=0', ref, '--');
  return (rootOf('origin/HEAD') ?? rootOf('HEAD'))?.slice(0, 12) ?? '';
}

/** Identifies this clone's code repository when several share one mailbox. Compare with `isSameRepository`. */
export function codeRepositoryOf(store: Store): string {
  const { remote = 'origin' } = store.config;
  if (remote === 'origin') return '';
  const config = readGitConfig(store.repository.top, store.env);
  const [origin, mail = remote] = ['origin', remote].map((name) => configValues(config, `remote.${name}.url`)[0]);
  if (nameIn(origin) === nameIn(mail)) return '';
  const root = rootCommit.get(store) ?? findRoot(store);
  rootCommit.set(store, root);
  return `${nameIn(origin)}@${root}`;
}

const knownName = hint<string>('repository');

/** The repository name put on messages and seats: the last segment of `origin`'s URL, or else the folder name. */
export function repositoryName(store: Store, { afresh = false } = {}): string {
  const find = (): string => {
    const [origin] = configValues(readGitConfig(store.repository.top, store.env), 'remote.origin.url');
    return oneLine(nameIn(origin ?? mainCheckout(store.repository)), 100);
  };
  const name = (afresh ? undefined : knownName.get(store)) ?? find();
  knownName.set(store, name);
  return name;
}

const knownRepositories = new WeakMap<Roster, Set<string | undefined>>();

/** Returns `repository` only if more than one repository shares the mailbox. */
export function shownRepository(store: Store, repository: string | undefined): string | undefined {
  if (!repository) return undefined;
  const roster = readRoster(store.index);
  const known = knownRepositories.get(roster) ?? new Set([knownName.get(store), ...repositoriesOfSeats(store.index)]);
  knownRepositories.set(roster, known);
  return [...known].some((other) => other && other !== repository) ? repository : undefined;
}
