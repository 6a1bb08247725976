import { existsSync, readlinkSync } from 'node:fs';
import { errnoOf } from './files.ts';
import { allProcesses, hasProc, type ProcessRow, readProcFile, readRow } from './process-table.ts';

export type Process = ProcessRow;

/** Process ids are reused, so a process is known by its id and its start time together. */
export interface ProcessId {
  pid: number;
  /** Empty when whoever noted it could not read processes. */
  started: string;
  /** Where that id has its meaning: a container or a sandbox numbers its own processes. */
  namespace?: string;
  /** Which boot of a Linux kernel it ran under. */
  boot?: string;
}

/** The fixed number of the pid namespace that holds all others on Linux. */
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

/** The kernel answers this even where a sandbox refuses `ps`. */
function isUnusedPid(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'ESRCH';
  }
}

/** The process if it is still the one that was meant, `ended` only on proof, and otherwise `hidden`. */
export function lookFor(id: ProcessId | undefined, read = readRow): Process | 'ended' | 'hidden' {
  if (!id) return 'ended';
  const { namespace, boot } = ownNamespace();
  if (boot && id.boot && boot !== id.boot) return 'ended';
  if (!isInOwnNamespace(id)) {
    // From the outermost namespace every process of this kernel shows, with the same start time but another id.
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

/** The process, if it can be seen to run. Undefined does not mean that it has ended. */
export function seenRunning(id: ProcessId | undefined): Process | undefined {
  const found = lookFor(id);
  return typeof found === 'string' ? undefined : found;
}

/** A process and those that led to it, nearest first. */
export function lineage(pid: number): Process[] {
  const table = hasProc ? undefined : allProcesses();
  const lookUp = (pid: number): Process | undefined =>
    table ? table.find((row) => row.pid === pid) : findProcess(pid);
  const chain: Process[] = [];
  for (let next = lookUp(pid); next; next = next.parent > 0 ? lookUp(next.parent) : undefined) chain.push(next);
  return chain;
}

/** The process and everything under it, parents before their children. */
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
