import { existsSync, readlinkSync } from 'node:fs';
import { errnoOf } from './files.ts';
import { allProcesses, hasProc, type ProcessRow, readProcFile, readRow } from './process-table.ts';

export type Process = ProcessRow;

/** Pids are reused, so a process is identified by its pid and its start time. */
export interface ProcessId {
  pid: number;
  /** Empty if the process table was not readable when this was recorded. */
  started: string;
  /** The pid namespace. A container or sandbox has its own pids. */
  namespace?: string;
  /** Linux's boot id. */
  boot?: string;
}

/** The fixed inode number of Linux's root pid namespace. */
const OUTERMOST_NAMESPACE = '4026531836';
const NAMESPACE_LINK = '/proc/self/ns/pid';

let here: { namespace: string; boot?: string } | undefined;

export function ownNamespace(): NonNullable<typeof here> {
  here ??=
    hasProc && existsSync(NAMESPACE_LINK)
      ? {
          namespace: readlinkSync(NAMESPACE_LINK).replace(/\D/g, ''),
          boot: readProcFile('sys/kernel/random/boot_id').trim(),
        }
      : { namespace: process.platform };
  return here;
}

export function findProcess(pid: number): Process | undefined {
  const row = readRow(pid);
  return row?.zombie ? undefined : row;
}

export function idOf({ pid, started }: Pick<Process, 'pid' | 'started'>): ProcessId {
  return { pid, started, ...ownNamespace() };
}

export function processId(pid: number): ProcessId {
  return idOf({ pid, started: findProcess(pid)?.started ?? '' });
}

export function isInOwnNamespace({ namespace }: ProcessId): boolean {
  return namespace === undefined || namespace === ownNamespace().namespace;
}

/** Signal 0 works even where a sandbox blocks `ps`. */
export function isUnusedPid(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'ESRCH';
  }
}

/** Returns the process if it is running, `ended` if it has certainly exited, and `hidden` if we cannot tell. */
export function lookFor(id: ProcessId | undefined, read = readRow): Process | 'ended' | 'hidden' {
  if (!id) return 'ended';
  const { namespace, boot } = ownNamespace();
  if (boot && id.boot && boot !== id.boot) return 'ended';
  if (!isInOwnNamespace(id)) {
    // The root namespace sees every process, under another pid but with the same start time.
    const wouldShow = namespace === OUTERMOST_NAMESPACE && boot === id.boot;
    return wouldShow && !allProcesses().some(({ started }) => started === id.started) ? 'ended' : 'hidden';
  }
  if (isUnusedPid(id.pid)) return 'ended';
  const row = read(id.pid);
  if (!row) return isUnusedPid(id.pid) ? 'ended' : 'hidden';
  if (row.zombie) return 'ended';
  return id.started === '' ? 'hidden' : row.started === id.started ? row : 'ended';
}

export function hasEnded(id: ProcessId | undefined): boolean {
  return lookFor(id) === 'ended';
}

/** The process, if it is visible and running. Undefined may mean hidden, and not ended. */
export function seenRunning(id: ProcessId | undefined): Process | undefined {
  const found = lookFor(id);
  return typeof found === 'string' ? undefined : found;
}

/** A process and its ancestors, nearest first. */
export function lineage(pid: number): Process[] {
  const table = hasProc ? undefined : allProcesses();
  const lookUp = (pid: number): Process | undefined =>
    table ? table.find((row) => row.pid === pid) : findProcess(pid);
  const chain: Process[] = [];
  for (let next = lookUp(pid); next; next = next.parent > 0 ? lookUp(next.parent) : undefined) chain.push(next);
  return chain;
}

/** A process and its descendants, parents first. */
export function processTree(pid: number): Process[] {
  const table = allProcesses();
  const tree = table.filter((row) => row.pid === pid);
  for (const member of tree) tree.push(...table.filter((row) => row.parent === member.pid));
  return tree;
}

/** Returns false if the process has already exited, or is not ours to signal. A negative `pid` is a process group. */
export function tryKill(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
