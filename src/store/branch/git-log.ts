import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { printable } from '../../mail/text.ts';
import { askGit, type GitPlace, git, withoutRepositoryVariables } from '../../system/git.ts';
import type { Store } from '../store.ts';

/** For running git in the mail repository, but with the user's config. */
function asTheUser(store: Store): GitPlace {
  return { cwd: store.git.cwd, env: { ...withoutRepositoryVariables(store.env), GIT_DIR: store.git.cwd } };
}

export function gitPager(store: Store): string {
  return askGit(asTheUser(store), ['var', 'GIT_PAGER']) ?? 'cat';
}

const gitRefused = (cause: string): MailboxError => new MailboxError('usage', cause.trim());

/**
 * Streams `git log` with control characters escaped, since anyone who can push can put them in a commit. Colour is off,
 * because git's escape codes could not be told from an attacker's.
 */
export async function* streamLog(store: Store, gitArguments: string[]): AsyncGenerator<string> {
  const paths = gitArguments.includes('--') ? gitArguments.indexOf('--') : gitArguments.length;
  const options = gitArguments.filter((word, at) => at > paths || !/^--color(=|$)/.test(word));
  const child = spawn('git', ['log', '--no-color', ...options], asTheUser(store));
  const [closed, complaint] = [once(child, 'close'), child.stderr.toArray()];
  child.stdin.end();
  // NULs stay, for `-z`.
  const safe = (text: string): string => text.split('\0').map(printable).join('\0');
  let unfinished = '';
  try {
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      const end = chunk.lastIndexOf('\n') + 1;
      if (end > 0) yield safe(unfinished + chunk.slice(0, end));
      unfinished = (end > 0 ? '' : unfinished) + chunk.slice(end);
    }
    yield safe(unfinished);
    if ((await closed)[0] !== 0) throw gitRefused(`git log failed: ${(await complaint).join('')}`);
  } finally {
    child.kill();
  }
}

export interface LogEntry {
  commit: string;
  author: string;
  date: string;
  subject: string;
}

export function readLog(store: Store, gitArguments: string[]): LogEntry[] {
  let lines: string[];
  try {
    lines = git(store.git, ['log', '--format=%x00%H%x00%an%x00%aI%x00%s', ...gitArguments])
      .toString()
      .split('\n');
  } catch (error) {
    throw gitRefused(messageOf(error));
  }
  return lines
    .filter((line) => line.startsWith('\0'))
    .map((line) => {
      const [, commit = '', author = '', date = '', subject = ''] = line.split('\0');
      return { commit, author, date, subject };
    });
}
