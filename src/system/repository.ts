import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { readIfPresent } from './files.ts';
import { askGit, git, runGit, userPlace } from './git.ts';

/** The user's repository. Nothing here writes to it. */
export interface Repository {
  /** The root of the caller's work tree, or the git directory if there is no work tree. */
  top: string;
  gitDir: string;
  /** Shared by all worktrees. */
  commonDir: string;
}

/** Finds an ordinary checkout or worktree without starting git. Undefined for any other layout. */
function findPlainCheckout(start: string): Repository | undefined {
  for (let top = start; top !== dirname(top) && !existsSync(join(top, 'HEAD')); top = dirname(top)) {
    const entry = statSync(join(top, '.git'), { throwIfNoEntry: false });
    if (!entry) continue;
    // Leave another user's repository to git, which applies `safe.directory`.
    if (entry.uid !== process.getuid?.()) return undefined;
    const link = /^gitdir: (.*)/.exec(readIfPresent(join(top, '.git')) ?? '')?.[1];
    const gitDir = resolve(top, link ?? '.git');
    if (!existsSync(join(gitDir, 'HEAD'))) return undefined;
    const commonDir = resolve(gitDir, readIfPresent(join(gitDir, 'commondir'))?.trimEnd() ?? '.');
    return { top, gitDir, commonDir: realpathSync.native(commonDir) };
  }
  return undefined;
}

function askGitForRepository(cwd: string, env: NodeJS.ProcessEnv): Repository {
  const ask = (question: string): string | undefined =>
    askGit({ cwd, env }, ['rev-parse', '--path-format=absolute', question]);
  const { output, complaint } = runGit({ cwd, env: { ...env, LC_ALL: 'C' } }, ['rev-parse', '--absolute-git-dir']);
  if (!output) throw new MailboxError('not_a_repository', explainRefusal(cwd, complaint));
  const gitDir = output.toString().slice(0, -1);
  const commonDir = ask('--git-common-dir') ?? gitDir;
  // With only GIT_DIR set, git reports the current directory as the work tree. Check that it leads back to `gitDir`.
  const top = ask('--show-toplevel');
  const reachable = top && askGit(userPlace(top, env), ['rev-parse', '--absolute-git-dir']) === gitDir;
  return { top: reachable ? (findPlainCheckout(top)?.top ?? top) : gitDir, gitDir, commonDir };
}

export function findRepository(cwd: string, env: NodeJS.ProcessEnv): Repository {
  const start = resolve(cwd, env.MAILBOX_REPO ?? '.');
  const steered = env.GIT_DIR || env.GIT_COMMON_DIR || env.GIT_CEILING_DIRECTORIES;
  if (!existsSync(start))
    throw new MailboxError('not_a_repository', `${start} does not exist, or you may not enter it.`);
  return (!steered && findPlainCheckout(realpathSync.native(start))) || askGitForRepository(start, env);
}

/** The nearest folder, from `start` up, that has a `.git`. */
function nearestCheckout(start: string): string | undefined {
  if (existsSync(join(start, '.git'))) return start;
  return start === dirname(start) ? undefined : nearestCheckout(dirname(start));
}

function explainRefusal(start: string, complaint: string): string {
  if (!complaint.includes('not a git repository (or any'))
    return `Git will not open the repository at ${start}: ${complaint.replace(/^fatal: /, '').replace(/\s+/g, ' ')}`;
  const checkout = nearestCheckout(start);
  return checkout
    ? `Git cannot open ${join(checkout, '.git')} from ${start}. Check that it is not damaged and that you have permission to read it.`
    : `${start} is not in a git repository. Go to your team's clone (or run \`git init\`), then run \`mailbox init\`.`;
}

/**
 * The superproject, if this repository is a submodule. It avoids starting git, since hooks call it in every repository.
 */
export function findSuperproject({ top, gitDir }: Repository, env: NodeJS.ProcessEnv): Repository | undefined {
  const outer = top === dirname(top) ? undefined : nearestCheckout(dirname(top));
  if (!outer) return undefined;
  const paths = readIfPresent(join(outer, '.gitmodules'))?.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gim) ?? [];
  const isListed = [...paths].some(([, path]) => path === relative(outer, top));
  if (!isListed && !gitDir.includes('/modules/')) return undefined;
  const project = findPlainCheckout(outer) ?? askGitForRepository(outer, userPlace(outer, env).env);
  // A sparse checkout may hide .gitmodules.
  return isListed || gitDir.startsWith(join(project.gitDir, 'modules/')) ? project : undefined;
}

/** A directory of the repository that outlives its linked worktrees. */
export function mainCheckout({ commonDir }: Repository): string {
  return basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
}

/** Reads a ref of a repository in git's `files` format, without the cost of starting git. */
export function readRefFile(gitDir: string, ref: string): string | undefined {
  const loose = readIfPresent(join(gitDir, ref))?.trim();
  if (loose) return loose;
  const packed = readIfPresent(join(gitDir, 'packed-refs'))?.split('\n');
  return packed?.find((line) => line.endsWith(` ${ref}`))?.split(' ')[0];
}

export interface CodePosition {
  codeBranch?: string;
  codeCommit?: string;
}

function readHead(gitDir: string): string {
  return readIfPresent(join(gitDir, 'HEAD'))?.trim() ?? '';
}

/** The branch that the worktree with this git directory is on. */
export function branchIn(gitDir: string, env: NodeJS.ProcessEnv): string | undefined {
  const named = /^ref: refs\/heads\/(.*)/.exec(readHead(gitDir))?.[1];
  // With reftable, the HEAD file is a stub that names `refs/heads/.invalid`.
  return named === '.invalid'
    ? askGit(userPlace(gitDir, env), ['--git-dir=.', 'branch', '--show-current']) || undefined
    : named;
}

export function codePosition(repository: Repository, env: NodeJS.ProcessEnv): CodePosition {
  const place = userPlace(repository.top, env);
  const codeBranch = branchIn(repository.gitDir, env);
  const tip = codeBranch ? readRefFile(repository.commonDir, `refs/heads/${codeBranch}`) : readHead(repository.gitDir);
  const codeCommit =
    /^[0-9a-f]{40,64}$/m.exec(tip ?? '')?.[0] ?? askGit(place, ['rev-parse', '-q', '--verify', 'HEAD']);
  return { codeBranch, codeCommit };
}

/** `sha1` or `sha256`. */
export function objectFormatOf({ top }: Repository, env: NodeJS.ProcessEnv): string {
  return git(userPlace(top, env), ['rev-parse', '--show-object-format']).toString().trim();
}

export function isBranchName({ top }: Repository, env: NodeJS.ProcessEnv, name: string): boolean {
  return !name.startsWith('-') && askGit(userPlace(top, env), ['check-ref-format', `refs/heads/${name}`]) !== undefined;
}
