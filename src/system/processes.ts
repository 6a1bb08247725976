import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { readIfPresent } from './files.ts';

/** Process ids are reused, so a process is known by its id and its start time together. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface Process extends ProcessId {
  parent: number;
  group: number;
  /** The group that has its terminal's keyboard, or a number below 1 without a terminal. */
  foregroundGroup: number;
  stopped: boolean;
  args: string[];
}

function readProc(pid: number): Process | undefined {
  const stat = readIfPresent(`/proc/${pid}/stat`);
  const [state, parent, group, , , foregroundGroup, ...rest] = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  if (!state || state === 'Z') return undefined;
  return {
    pid,
    started: rest[13] ?? '',
    parent: Number(parent),
    group: Number(group),
    foregroundGroup: Number(foregroundGroup),
    stopped: /t/i.test(state),
    args: readIfPresent(`/proc/${pid}/cmdline`)?.replace(/\0+$/, '').split('\0') ?? [],
  };
}

/** For systems without /proc, such as macOS. */
export function askPs(selection: string[]): Process[] {
  const columns = ['pid', 'ppid', 'pgid', 'tpgid', 'stat', 'lstart', 'args'].flatMap((column) => ['-o', `${column}=`]);
  const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' };
  const rows = spawnSync('ps', ['-ww', ...selection, ...columns], { env, encoding: 'utf8' }).stdout ?? '';
  return rows.split('\n').flatMap((row) => {
    const [pid, parent, group, foregroundGroup, state, ...rest] = row.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      started: rest.slice(0, 5).join(' '),
      parent: Number(parent),
      group: Number(group),
      foregroundGroup: Number(foregroundGroup),
      stopped: state.startsWith('T'),
      args: rest.slice(5),
    };
  });
}

const hasProc = process.platform === 'linux';

export function findProcess(pid: number): Process | undefined {
  return hasProc ? readProc(pid) : askPs(['-p', String(pid)])[0];
}

function allProcesses(): Process[] {
  if (!hasProc) return askPs(['-A']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readProc(Number(name))) || []);
}

export function processId(pid: number): ProcessId {
  return { pid, started: findProcess(pid)?.started ?? '' };
}

/** The process, if it is still the one that was meant. */
export function stillRunning(id: ProcessId | undefined): Process | undefined {
  const found = id && findProcess(id.pid);
  return found?.started === id?.started ? found : undefined;
}

/** The processes that led to this one, nearest first. */
export function ancestors(): Process[] {
  const table = hasProc ? undefined : allProcesses();
  const lookUp = (pid: number): Process | undefined => (table ? table.find((row) => row.pid === pid) : readProc(pid));
  const chain: Process[] = [];
  for (let next = lookUp(process.ppid); next; next = next.parent > 0 ? lookUp(next.parent) : undefined)
    chain.push(next);
  return chain;
}

/** The process and everything under it, parents before their children. */
export function processTree(pid: number): Process[] {
  const table = allProcesses();
  const tree = table.filter((row) => row.pid === pid);
  for (const member of tree) tree.push(...table.filter((row) => row.parent === member.pid));
  return tree;
}
