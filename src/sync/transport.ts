import { simpleGit } from 'simple-git';
import { REFS } from '../store/branch/refs.ts';
import { askGit, KEEP_HEAP, withoutRepositoryVariables } from '../system/git.ts';
import { configVariables } from '../system/git-config.ts';
import { processTree, tryKill } from '../system/processes.ts';
import { classifyFailure } from './classify-failure.ts';
import type { RemoteError } from './failures.ts';
import { REMOTE_NAME, type Remote } from './remote.ts';
import { type TransferLimits, watchTransfer } from './transfer-timeout.ts';

export interface Connection extends TransferLimits {
  remote: Remote;
  env: NodeJS.ProcessEnv;
  gitDir: string;
  signal?: AbortSignal;
  progress?: (text?: string) => void;
}

/** Git prints fetch progress only after each whole packet. */
const LARGEST_PACKET_BYTES = 65_520;

/** Stops ssh from prompting on the terminal, however it is started, by forcing an askpass program that fails. */
export const SILENT_SSH = { SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };

/** The environment for running git in mail.git, with the user's `settings` passed as config variables. */
export function environment(
  { remote, env, gitDir, interactive }: Connection,
  settings = remote.settings,
): NodeJS.ProcessEnv {
  const inherited = Object.entries(withoutRepositoryVariables(env)).filter(
    // Git's traces contain credentials, and its output ends up in errors and logs.
    ([name]) =>
      !/^(GIT_(TRACE.*|CURL_VERBOSE|CONFIG_(PARAMETERS|KEY_.*|VALUE_.*)|EDITOR|PAGER)|EDITOR|VISUAL|PAGER|MAILBOX_KEY)$/.test(
        name,
      ),
  );
  const silentSsh = env.SSH_ASKPASS_REQUIRE ? {} : SILENT_SSH;
  return {
    ...Object.fromEntries(inherited),
    ...(interactive ? {} : { GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never', ...silentSsh }),
    ...configVariables([...settings, ['color.ui', 'never'], ['color.remote', 'never']]),
    ...KEEP_HEAP,
    GIT_DIR: gitDir,
    LC_ALL: 'C',
  };
}

/** Kills the git whose arguments contain `mark`, and its ssh or http helper, which would otherwise keep hanging. */
function endGit(mark: string): void {
  const started = processTree(process.pid).find(({ args }) => args.includes(mark));
  for (const { pid } of started ? processTree(started.pid) : []) tryKill(pid, 'SIGTERM');
}

let calls = 0;

/** `unseenBytes` is how much data can be in flight while git prints nothing. */
async function runGit(
  connection: Connection,
  args: string[],
  unseenBytes = (): number => LARGEST_PACKET_BYTES,
): Promise<{ ok: boolean; output: string }> {
  const { remote, signal, progress } = connection;
  const env = environment(connection);
  const mark = `mailbox.call=${++calls}`;
  let result = { ok: false, output: '' };
  let failure: RemoteError | undefined;
  const ending = new AbortController();
  const end = (): void => {
    endGit(mark);
    // Also stops a git that has not started yet, or that a sandbox hides from `ps`.
    ending.abort();
  };
  signal?.throwIfAborted();
  const timeout = watchTransfer(connection, unseenBytes, (reason) => {
    failure = reason;
    end();
  });
  const heard = (chunk: Buffer): void => {
    timeout.heard(String(chunk));
    const received = /Receiving objects: +(\d+%) \(\d+\/\d{4}/.exec(String(chunk))?.[1];
    if (received) progress?.(`Fetching mail: ${received}`);
  };
  const git = simpleGit({
    baseDir: remote.cwd,
    config: [mark],
    abort: ending.signal,
    // simple-git blocks unsafe variables and config by default. These come from the user's own setup, so allow them.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    // By default, simple-git treats a failure with empty stderr as a success.
    errors(error, { exitCode, stdOut, stdErr }) {
      result = { ok: exitCode === 0, output: Buffer.concat([...stdErr, ...stdOut]).toString() || String(error ?? '') };
      return undefined;
    },
  });
  signal?.addEventListener('abort', end);
  try {
    await git
      .env(env)
      .outputHandler((_command, _stdout, stderr) => stderr.on('data', heard))
      .raw(args);
  } catch (error) {
    if (!ending.signal.aborted) throw error;
  } finally {
    timeout.stop();
    signal?.removeEventListener('abort', end);
    progress?.();
  }
  signal?.throwIfAborted();
  if (failure && !result.ok) throw failure;
  return result;
}

// `--verbose` makes git print even when nothing is new: simple-git sleeps 50 ms after a command that prints nothing.
const FETCH = [
  // Resolving deltas is a third of a large fetch, and mail.git's config allows only one thread.
  ...['-c', 'pack.threads=2'],
  'fetch',
  '--verbose',
  '--progress',
  '--no-tags',
  '--no-prune',
  '--no-write-fetch-head',
  '--no-auto-gc',
  '--no-recurse-submodules',
  '--no-show-forced-updates',
];

/** Fetches the branch into `incoming`. Returns false when the remote has no such branch. */
export async function fetchBranch(connection: Connection, options: string[] = []): Promise<boolean> {
  const refspec = `+${connection.remote.branchRef}:${REFS.incoming}`;
  const { ok, output } = await runGit(connection, [...FETCH, ...options, REMOTE_NAME, refspec]);
  if (ok || output.includes("couldn't find remote ref")) return ok;
  throw classifyFailure(output, connection.remote);
}

/** Fetches commits by id, to the given depth. No ref moves. */
export async function fetchCommits(connection: Connection, commits: string[], depth: number): Promise<void> {
  const args = [...FETCH, `--depth=${depth}`, REMOTE_NAME, ...commits];
  const { ok, output } = await runGit(connection, args);
  if (!ok) throw classifyFailure(output, connection.remote);
}

/**
 * Pushes `tip`, a descendant of `base`, only if the remote is still exactly at `base`. Despite its name, the lease is
 * stricter than a plain push, which would restore commits that were rewound or deleted on the remote.
 */
export async function pushBranch(connection: Connection, tip: string, base: string | undefined): Promise<void> {
  const { branchRef } = connection.remote;
  const options = [
    '--porcelain',
    '--progress',
    '--no-verify',
    '--no-signed',
    '--no-follow-tags',
    '--recurse-submodules=no',
  ];
  const lease = `--force-with-lease=${branchRef}:${base ?? ''}`;
  const args = ['push', ...options, lease, REMOTE_NAME, `${tip}:${branchRef}`];
  // Git reports 100% once ssh, curl and the kernel have buffered the data, so the whole push may still be in flight.
  const sizeOfPush = (): number => {
    const place = { cwd: connection.gitDir, env: environment(connection) };
    return Number(askGit(place, ['rev-list', '--objects', '--disk-usage', tip, ...(base ? [`^${base}`] : [])]) ?? 0);
  };
  const { ok, output } = await runGit(connection, args, sizeOfPush);
  if (!ok) throw classifyFailure(output, connection.remote);
}

/** The output of `git ls-remote` for HEAD and the mail branch. */
export async function listRemote(connection: Connection): Promise<string> {
  const { ok, output } = await runGit(connection, ['ls-remote', REMOTE_NAME, 'HEAD', connection.remote.branchRef]);
  if (!ok) throw classifyFailure(output, connection.remote);
  return output;
}

/** Inferred from the length of an object id. Undefined for an empty remote. */
export async function remoteObjectFormat(connection: Connection): Promise<'sha1' | 'sha256' | undefined> {
  const oid = /^([0-9a-f]+)\t/m.exec(await listRemote(connection))?.[1];
  if (!oid) return undefined;
  return oid.length === 64 ? 'sha256' : 'sha1';
}
