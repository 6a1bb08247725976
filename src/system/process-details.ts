// A process's open files, ports and environment, for matching an agent's sessions to terminals.
import { readdirSync, readlinkSync } from 'node:fs';
import { errnoOf } from './files.ts';
import { askSystem, hasProc, readProcFile } from './process-table.ts';
import type { Process } from './processes.ts';

const LISTENING = '0A';

export function openFiles(pid: number): string[] {
  if (!hasProc) return askSystem('lsof', ['-nP', '-Fn', '-p', String(pid)]).match(/(?<=^n).*/gm) ?? [];
  const attempt = <T>(read: () => T): T | [] => {
    try {
      return read();
    } catch {
      // The file was closed, or the process has ended or is another user's.
      return [];
    }
  };
  const folder = `/proc/${pid}/fd`;
  return attempt(() => readdirSync(folder)).flatMap((name) => attempt(() => readlinkSync(`${folder}/${name}`)));
}

/** Only a refused connection proves that nothing listens on a loopback port. */
export function isPortClosed(port: number): Promise<boolean> {
  const socket = process.getBuiltinModule('node:net').connect(port, '127.0.0.1');
  return new Promise<boolean>((resolve) => {
    socket.on('connect', () => resolve(false)).on('error', (error) => resolve(errnoOf(error) === 'ECONNREFUSED'));
  }).finally(() => socket.destroy());
}

/** Which of these processes is listening on the IPv4 TCP port. */
export function listenerOn(port: number, candidates: Process[]): Process | undefined {
  if (!hasProc) {
    const among = ['-a', '-p', candidates.map(({ pid }) => pid).join()];
    const pids = askSystem('lsof', ['-nPt', `-iTCP:${port}`, '-sTCP:LISTEN', ...among]).split('\n');
    return candidates.find(({ pid }) => pids.includes(String(pid)));
  }
  const sockets = readProcFile('net/tcp')
    .split('\n')
    .map((row) => row.trim().split(/\s+/))
    .filter(([, local = '', , state]) => state === LISTENING && Number.parseInt(local.slice(-4), 16) === port)
    .map((row) => `socket:[${row[9]}]`);
  return candidates.find(({ pid }) => openFiles(pid).some((file) => sockets.includes(file)));
}

/** The variables with which a process was started. */
export function variablesOf({ pid, args }: Process): NodeJS.ProcessEnv {
  // `ps eww` prints them after the arguments, separated only by spaces.
  const settings = hasProc
    ? readProcFile(`${pid}/environ`).split('\0')
    : askSystem('ps', ['eww', '-o', 'args=', '-p', String(pid)])
        .slice(args.join(' ').length)
        .trim()
        .split(/ (?=\w+=)/);
  return Object.fromEntries(settings.map((setting) => setting.split(/=(.*)/s)));
}
