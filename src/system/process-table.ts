// Reads processes from /proc on Linux, and from `ps` elsewhere. A sandbox may hide a process that is running.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  started: string;
  parent: number;
  group: number;
  /** The terminal's foreground process group, or below 1 without a terminal. */
  foregroundGroup: number;
  stopped: boolean;
  zombie: boolean;
  args: string[];
}

export const hasProc = process.platform === 'linux';

/** Empty if the process has exited or the file is not readable. */
export function readProcFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function readProc(pid: number): ProcessRow | undefined {
  const stat = readProcFile(`${pid}/stat`);
  const [state, parent, group, , , foregroundGroup, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!state) return undefined;
  return {
    pid,
    started: rest[13] ?? '',
    parent: Number(parent),
    group: Number(group),
    foregroundGroup: Number(foregroundGroup),
    stopped: /t/i.test(state),
    zombie: state === 'Z',
    args: readProcFile(`${pid}/cmdline`).replace(/\0+$/, '').split('\0'),
  };
}

/** Runs `ps` or `lsof`, and returns its stdout. That is empty if a sandbox blocks it. */
export function askSystem(tool: 'ps' | 'lsof', args: string[]): string {
  // In the C locale, `ps` would escape non-ASCII characters in paths.
  const env = { PATH: '/bin:/usr/bin:/usr/sbin', LC_CTYPE: 'en_US.UTF-8', TZ: 'UTC' };
  return spawnSync(tool, args, { env, encoding: 'utf8', timeout: 5000, maxBuffer: 2 ** 26 }).stdout ?? '';
}

/** How many of the `next` words are part of `path`: the most that give a file name that exists on disk. */
function wordsToJoin(path: string, next: string[]): number {
  const isOnDisk = (_: string, at: number): boolean => {
    const [restOfName = '', ...deeper] = (next[at] ?? '').split('/');
    const joined = [path, ...next.slice(0, at), restOfName].join(' ');
    return restOfName !== '' && existsSync(joined) && (deeper.length === 0 || statSync(joined).isDirectory());
  };
  return next.findLastIndex(isOnDisk) + 1;
}

const MAX_SPACES_IN_A_NAME = 8;

/** `ps` joins arguments with spaces. Check the disk to keep `/Library/Application Support/x` as one argument. */
function splitCommandLine(line: string): string[] {
  const words = line.split(' ');
  for (let at = 0; at < words.length; at++) {
    while (words[at]?.startsWith('/')) {
      const joining = wordsToJoin(words[at] ?? '', words.slice(at + 1, at + 1 + MAX_SPACES_IN_A_NAME));
      if (joining === 0) break;
      words.splice(at, joining + 1, words.slice(at, at + joining + 1).join(' '));
    }
  }
  return words;
}

const PS_COLUMNS = ['pid', 'ppid', 'pgid', 'tpgid', 'stat', 'lstart', 'args'];
const PS_ROW = /^ *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +((?:\S+ +){4}\d+) *(.*)$/gm;

function askPs(selection: string[]): ProcessRow[] {
  const rows = askSystem('ps', ['-ww', ...selection, ...PS_COLUMNS.flatMap((column) => ['-o', `${column}=`])]);
  return [...rows.matchAll(PS_ROW)].map(([, pid, parent, group, foreground, state = '', started = '', line = '']) => {
    let args: string[] | undefined;
    return {
      pid: Number(pid),
      started: started.replace(/ +/g, ' '),
      parent: Number(parent),
      group: Number(group),
      foregroundGroup: Number(foreground),
      stopped: state.startsWith('T'),
      zombie: state.startsWith('Z'),
      // Lazy, since splitting touches the disk and most rows are never used.
      get args() {
        args ??= splitCommandLine(line);
        return args;
      },
    };
  });
}

export function readRow(pid: number): ProcessRow | undefined {
  return hasProc ? readProc(pid) : askPs(['-p', String(pid)])[0];
}

/** Returns a `readRow` for these pids. Without /proc, the first call runs one `ps` for all of them. */
export function rowReader(pids: number[]): typeof readRow {
  let rows: ProcessRow[] | undefined;
  const readTogether = (pid: number): ProcessRow | undefined => {
    rows ??= askPs(['-p', pids.join()]);
    return rows.find((row) => row.pid === pid);
  };
  return hasProc ? readProc : readTogether;
}

export function allProcesses(): ProcessRow[] {
  const rows = hasProc
    ? readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readProc(Number(name))) || [])
    : askPs(['-A']);
  return rows.filter(({ zombie }) => !zombie);
}
