import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { readIfPresent } from './files.ts';
import { askGit, userPlace } from './git.ts';

/** The user's repository. Nothing here writes to it. */
export interface Repository {
  /** The top of the work tree that the caller is in, or the git directory where there is none. */
  top: string;
  gitDir: string;
  /** Shared by all worktrees. */
  commonDir: string;
}

/** The usual layouts, found without the cost of starting git. Anything else is left to git. */
function findPlainCheckout(start: string): Repository | undefined {
  for (let top = start; top !== dirname(top) && !existsSync(join(top, 'HEAD')); top = dirname(top)) {
    const entry = statSync(join(top, '.git'), { throwIfNoEntry: false });
    if (!entry) continue;
    // Whether to trust someone else's repository is for git's `safe.directory` to say.
    if (entry.uid !== process.getuid?.()) return undefined;
    const link = /^gitdir: (.*)/.exec(readIfPresent(join(top, '.git')) ?? '')?.[1];
    const gitDir = resolve(top, link ?? '.git');
    if (!existsSync(join(gitDir, 'HEAD'))) return undefined;
    const commonDir = resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trimEnd() ?? '.');
    return { top, gitDir, commonDir: realpathSync.native(commonDir) };
  }
  return undefined;
}

function askGitForRepository(cwd: string, env: NodeJS.ProcessEnv): Repository | undefined {
  const ask = (question: string): string | undefined =>
    askGit({ cwd, env }, ['rev-parse', '--path-format=absolute', question]);
  const gitDir = ask('--git-dir');
  if (!gitDir) return undefined;
  const commonDir = ask('--git-common-dir') ?? gitDir;
  // With GIT_DIR alone set, git takes any directory for the work tree, though `-C` there would not find it again.
  const top = ask('--show-toplevel');
  const reachable = top && askGit(userPlace(top, env), ['rev-parse', '--absolute-git-dir']) === gitDir;
  return { top: reachable ? (findPlainCheckout(top)?.top ?? top) : gitDir, gitDir, commonDir };
}

export function findRepository(cwd: string, env: NodeJS.ProcessEnv): Repository {
  const start = resolve(cwd, env.MAILBOX_REPO ?? '.');
  const steered = env.GIT_DIR || env.GIT_COMMON_DIR || env.GIT_CEILING_DIRECTORIES;
  const repository =
    existsSync(start) &&
    ((!steered && findPlainCheckout(realpathSync.native(start))) || askGitForRepository(start, env));
  if (repository) return repository;
  throw new MailboxError(
    'not_a_repository',
    `${start} is not in a git repository that git will open. Go to your team's clone (or run \`git init\`), then run \`mailbox init\`.`,
  );
}

/** A directory of the repository that outlives its linked worktrees. */
export function mainCheckout({ commonDir }: Repository): string {
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

export interface CodePosition {
  codeBranch?: string;
  codeCommit?: string;
}

export function codePosition(repository: Repository, env: NodeJS.ProcessEnv): CodePosition {
  const place = userPlace(repository.top, env);
  const head = readIfPresent(join(repository.gitDir, 'HEAD'))?.trim() ?? '';
  const named = /^ref: refs\/heads\/(.*)/.exec(head)?.[1];
  // A reftable repository keeps a decoy in HEAD.
  const codeBranch = named === '.invalid' ? askGit(place, ['branch', '--show-current']) || undefined : named;
  const loose = named ? readIfPresent(join(repository.commonDir, 'refs/heads', codeBranch ?? named)) : head;
  const codeCommit =
    /^[0-9a-f]{40,64}$/m.exec(loose ?? '')?.[0] ?? askGit(place, ['rev-parse', '-q', '--verify', 'HEAD']);
  return { codeBranch, codeCommit };
}
