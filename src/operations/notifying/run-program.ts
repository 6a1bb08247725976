import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { oneLine } from '../../mail/text.ts';
import { readIfPresent } from '../../system/files.ts';
import { pollUntil } from '../../system/pause.ts';
import { hasEnded, processId, seenRunning, tryKill } from '../../system/processes.ts';
import type { Attempt, Ledger } from './ledger.ts';

export interface Program {
  words: string[];
  /** One line, for its stdin. */
  input: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const TIME_LIMIT_MS = 60_000;
const TOO_SLOW = `it had not ended after ${TIME_LIMIT_MS / 1000} s, and was stopped`;

/**
 * The shell waits for a first line, which we send once its pid is in the ledger, and writes the success marker itself.
 * So whenever the courier is killed, the next one can tell whether the program ran. `cat` is needed because Node's
 * pipes are sockets, which a program cannot open as /dev/stdin.
 */
const WRAPPER = 'marker=$1; shift; read -r go && cat | "$@" && : > "$marker"';

/** Waits for a program that an earlier courier started, and kills it at the time limit. */
async function waitForEarlier({ at, process: id }: Attempt, signal: AbortSignal | undefined): Promise<void> {
  await pollUntil(() => signal?.aborted || hasEnded(id), Math.min(at + TIME_LIMIT_MS - Date.now(), TIME_LIMIT_MS), 250);
  signal?.throwIfAborted();
  const running = seenRunning(id);
  if (running) tryKill(-running.pid, 'SIGKILL');
}

/** The end of the program's stderr, with URLs cut to their host, since a webhook URL is a secret. */
function stderrTail(path: string): string {
  const text = (readIfPresent(path) ?? '').replace(/\b(https?:\/\/)(?:\S*@)?([^\s/?]*)\S*/gi, '$1$2');
  return oneLine(text.slice(-300));
}

/** Runs a program once per `key`, and waits for it. If `signal` aborts, the program keeps running. */
export async function runProgram(
  ledger: Ledger,
  key: string,
  { words, input, cwd, env }: Program,
  signal?: AbortSignal,
): Promise<void> {
  const earlier = ledger.openAttempt(key);
  if (earlier) await waitForEarlier(earlier, signal);
  if (ledger.isDone(key)) return;
  // Use a file: a pipe would break when the courier exits, and kill the program.
  const stderr = openSync(ledger.errorsFile, 'w');
  const child = spawn('/bin/sh', ['-c', WRAPPER, 'sh', ledger.markerOf(key), ...words], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'ignore', stderr],
  });
  closeSync(stderr);
  await once(child, 'spawn');
  const pid = child.pid as number;
  let isTooSlow = false;
  const timer = setTimeout(() => {
    isTooSlow = true;
    tryKill(-pid, 'SIGKILL');
  }, TIME_LIMIT_MS);
  try {
    ledger.noteAttempt(key, processId(pid));
    child.stdin?.on('error', () => {}).end(`go\n${input}\n`);
    const [code, killedBy] = await once(child, 'exit', { signal });
    ledger.closeAttempt(key);
    if (ledger.isDone(key)) return;
    const cause = isTooSlow ? TOO_SLOW : killedBy ? `it was ended by ${killedBy}` : `it exited ${code}`;
    throw new Error([cause, stderrTail(ledger.errorsFile)].filter(Boolean).join(': '));
  } finally {
    clearTimeout(timer);
    child.stdin?.destroy();
    child.unref();
  }
}
