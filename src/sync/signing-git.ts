// Runs git with the user's identity and signing program, with a timeout, and with no prompts unless interactive.

import { spawn } from 'node:child_process';
import { basename, join } from 'node:path';
import { readIfPresent, replaceFile } from '../system/files.ts';
import { tryKill } from '../system/processes.ts';
import { explained, type RemoteError, slowRemote } from './failures.ts';
import { EXTENDED_SILENCE_MS } from './transfer-timeout.ts';
import { type Connection, environment, SILENT_SSH } from './transport.ts';

const LONGEST_SIGNING_MS = 20_000;
/** Only `--pinentry-mode error` stops gpg-agent from opening a dialog. Git cannot pass it, hence this wrapper. */
const SILENT_GPG = '#!/bin/sh\nexec "$MAILBOX_GPG" --batch --no-tty --pinentry-mode error "$@"\n';

export type SigningGit = (args: string[], variables?: NodeJS.ProcessEnv, input?: string) => Promise<string>;

function cannotCommit(words: string): RemoteError {
  const cause = 'Git could not make a commit as you, which `mailbox.commitAsUser` asks for';
  const wayOut =
    'Make `git commit` work here without a prompt (`user.name`, `user.email`, and the signing key unlocked in its agent), or run `mailbox sync` at a terminal, where it may ask.';
  return explained({ kind: 'commit_rule', cause, wayOut }, { outcome: 'not sent', words });
}

function signingEnvironment(connection: Connection): NodeJS.ProcessEnv {
  const settings = [...(connection.remote.userCommits?.settings ?? [])];
  settings.push(['i18n.commitEncoding', 'UTF-8']);
  const gpg = settings.findLast(([key]) => /^gpg\.(openpgp\.)?program$/.test(key))?.[1] ?? 'gpg';
  if (connection.interactive) return environment(connection, settings);
  const silent = (): NodeJS.ProcessEnv => ({ ...environment(connection, settings), ...SILENT_SSH });
  if (!/^gpg2?(\.exe)?$/.test(basename(gpg))) return silent();
  const script = join(connection.gitDir, 'silent-gpg');
  if (readIfPresent(script) !== SILENT_GPG) replaceFile(script, SILENT_GPG, 0o700);
  const MAILBOX_GPG = gpg.replace(/^~(?=\/)/, () => connection.env.HOME ?? '~');
  settings.push(['gpg.openpgp.program', script]);
  return { ...silent(), MAILBOX_GPG };
}

export function signingGit(connection: Connection): SigningGit {
  const { remote, interactive, signal, finishTransfer } = connection;
  const deadline = (!finishTransfer && connection.deadline) || Number.POSITIVE_INFINITY;
  const timeoutMs = interactive ? EXTENDED_SILENCE_MS : LONGEST_SIGNING_MS;
  const env = signingEnvironment(connection);
  return (args, variables, input) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // Detached, the signer has no terminal to prompt on, and we can kill its whole process group.
      const child = spawn('git', args, { cwd: remote.cwd, env: { ...env, ...variables }, detached: !interactive });
      const [output, errors]: [Buffer[], Buffer[]] = [[], []];
      const giveUp = (reason: unknown): void => {
        reject(reason);
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
        if (child.pid) tryKill(interactive ? child.pid : -child.pid, 'SIGKILL');
      };
      const abort = (): void => giveUp(signal?.reason);
      const left = deadline - Date.now();
      const timer = setTimeout(
        () => giveUp(left < timeoutMs ? slowRemote('not sent') : cannotCommit('the signing program did not answer')),
        Math.min(left, timeoutMs),
      );
      signal?.addEventListener('abort', abort);
      child.stdout.on('data', (chunk) => output.push(chunk));
      child.stderr.on('data', (chunk) => errors.push(chunk));
      child.stdin.on('error', () => {}).end(input);
      child.on('error', reject).on('close', (status) => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        if (status === 0) resolve(Buffer.concat(output).toString().trim());
        else reject(cannotCommit(Buffer.concat(errors).toString()));
      });
    });
}
