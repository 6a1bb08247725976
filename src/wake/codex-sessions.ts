// After `/clear`, `/new` or `/resume`, Codex keeps the old session for about a minute, and fires no hook until the next
// prompt. A line queued to the old session would be answered off screen.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { codex } from '../harnesses/codex.ts';
import type { Occupant } from '../store/local/occupants.ts';
import { openFiles } from '../system/process-details.ts';
import { processTree, seenRunning } from '../system/processes.ts';

const SESSION_LOCK = /^(.*)\/thread-writer-locks\/([^/]+)\.lock$/;

/**
 * Without the daemon, Codex 0.177.4 keeps a lock file open for each session, and writes a marker for those opened in
 * its terminal.
 */
function sessionsInProcess({ process }: Occupant): string[] {
  const agent = seenRunning(process);
  const members = agent
    ? processTree(agent.pid).filter(({ group, args }) => group === agent.group && codex.runs(args))
    : [];
  return members
    .flatMap(({ pid }) => openFiles(pid))
    .flatMap((file) => {
      const [, home = '', session] = SESSION_LOCK.exec(file) ?? [];
      return session && existsSync(join(home, 'tui-thread-reference-capabilities', session)) ? session : [];
    });
}

async function openSessions(occupant: Occupant): Promise<string[]> {
  const { session, shared, terminalPort, queueEnv = {} } = occupant;
  if (terminalPort) return (await (await import('./codex-daemon.ts')).sessionsOnPort(queueEnv, terminalPort)) ?? [];
  const held = shared ? [] : sessionsInProcess(occupant);
  return held.length > 0 || !session ? held : [session];
}

/** Undefined if the terminal has several sessions, unless the last prompt went to the newest. */
export async function sessionOnScreen(occupant: Occupant): Promise<string | undefined> {
  // Session ids start with a timestamp, so they sort by age.
  const [newest, ...older] = [...new Set(await openSessions(occupant))].sort().reverse();
  return older.length === 0 || newest === occupant.session ? newest : undefined;
}
