import type { Store } from '../store/store.ts';
import { git, userPlace } from '../system/git.ts';
import { type ConfigEntry, configValues } from '../system/git-config.ts';

const COMMIT_AS_USER = 'mailbox.commitAsUser';
const COMMIT_PREFIX = 'mailbox.commitPrefix';

/** The user's settings for `mailbox.commitAsUser`. */
export interface UserCommits {
  signs: boolean;
  /** Prepended to each commit's subject. */
  prefix: string;
  /** If false, the user is the author too, and a `Seat:` trailer names the seat. */
  seatAsAuthor: boolean;
  /** The user's identity and signing config. */
  settings: [string, string][];
}

export function userCommitsIn(config: ConfigEntry[]): UserCommits | undefined {
  const text = (key: string): string | undefined => configValues(config, key.toLowerCase()).at(-1);
  const isOn = (key: string, otherwise: unknown): boolean => {
    const value = text(key);
    return value === undefined ? Boolean(otherwise) : !/^(false|no|off|0|)$/i.test(value);
  };
  const prefix = text(COMMIT_PREFIX)?.trim() ?? '';
  if (!isOn(COMMIT_AS_USER, prefix)) return undefined;
  return {
    signs: isOn('commit.gpgSign', text('user.signingKey') || text('gpg.ssh.defaultKeyCommand')),
    prefix,
    seatAsAuthor: isOn('mailbox.seatAsAuthor', true),
    settings: config.filter(({ key }) => /^(user|committer|gpg)\./.test(key)).map(({ key, value }) => [key, value]),
  };
}

export function saveUserCommits(
  { repository, env }: Store,
  { commitAsUser, commitPrefix }: { commitAsUser?: boolean; commitPrefix?: string },
): void {
  const save = (key: string, value: string): Buffer =>
    git(userPlace(repository.top, env), ['config', '--local', '--replace-all', '--', key, value]);
  if (commitAsUser || commitPrefix) save(COMMIT_AS_USER, 'true');
  if (commitPrefix !== undefined) save(COMMIT_PREFIX, commitPrefix);
}
