import { spawn, spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MailboxError } from '../mail/errors.ts';
import { errnoOf } from './files.ts';

export interface GitPlace {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Stops glibc from returning zlib's buffers to the kernel after each object, which dominates git's bulk work. */
export const KEEP_HEAP = { MALLOC_TOP_PAD_: String(4 * 1024 * 1024) };

/** Git sets these for its hooks. If inherited, they would point our git commands at the user's index and objects. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|CONFIG|QUARANTINE_PATH|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE|INTERNAL_SUPER_PREFIX)$/;

export function withoutRepositoryVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** Returns `output` if git succeeded, and otherwise its error text as `complaint`. */
export function runGit(
  place: GitPlace,
  args: string[],
  input?: Buffer | string,
): { output?: Buffer; complaint: string } {
  const result = spawnSync('git', args, { ...place, input, maxBuffer: Number.POSITIVE_INFINITY });
  if (errnoOf(result.error) === 'ENOENT') {
    throw new MailboxError('storage', `Cannot run git in ${place.cwd}. Install git 2.39 or later, and put it on PATH.`);
  }
  if (result.status === 0) return { output: result.stdout, complaint: '' };
  return { complaint: result.stderr?.toString().trim() || result.error?.message || `ended by ${result.signal}` };
}

/** Runs git and returns its stdout. Throws if it fails. */
export function git(place: GitPlace, args: string[], input?: Buffer | string): Buffer {
  const { output, complaint } = runGit(place, args, input);
  if (!output) throw new MailboxError('storage', `git ${args[0]} failed: ${complaint}`);
  return output;
}

/** Opens unlinked temp files: stdin, stdout, and a reader of stdout. Undefined if TMPDIR is unusable. */
function openUnnamedFiles(input: Buffer | string): [number, number, number] | undefined {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'git-mailbox-'));
    const [inPath, outPath] = [join(folder, 'in'), join(folder, 'out')];
    writeFileSync(inPath, input);
    return [openSync(inPath, 'r'), openSync(outPath, 'w'), openSync(outPath, 'r')];
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true });
  }
}

/**
 * Like `git`, but keeps running while our event loop is busy. It uses temp files, because a full pipe would stall it.
 */
export async function gitInBackground(place: GitPlace, args: string[], input: Buffer | string): Promise<Buffer> {
  const files = openUnnamedFiles(input);
  if (!files) return git(place, args, input);
  const [stdin, stdout, written] = files;
  try {
    const child = spawn('git', args, { ...place, stdio: [stdin, stdout, 'ignore'] });
    const status = await new Promise((resolve) => child.on('exit', resolve).on('error', resolve));
    // On failure, run it again synchronously to get the error message.
    return status === 0 ? readFileSync(written) : git(place, args, input);
  } finally {
    for (const descriptor of [stdin, stdout, written]) closeSync(descriptor);
  }
}

/** Runs git and returns its stdout without the final newline, or undefined if it fails. */
export function askGit(place: GitPlace, args: string[]): string | undefined {
  return runGit(place, args).output?.toString().replace(/\n$/, '');
}

/** For running git in the user's repository, with the user's config. */
export function userPlace(top: string, env: NodeJS.ProcessEnv): GitPlace {
  return { cwd: top, env: withoutRepositoryVariables(env) };
}

export function gitVersion(place: GitPlace): string {
  return askGit(place, ['version']) ?? '';
}
