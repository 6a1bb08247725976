import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { type Clone, COMMAND, type Env } from '../support/world.ts';

export const RUNS = Number(process.env.BENCH_RUNS ?? 15);

/** A result's text, by the name of the work. */
export type Column = Map<string, string>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] as number;
export const inMs = (ms: number) => (ms >= 2000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`);

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianOf(work: (run: number) => unknown, runs = RUNS) {
  const times: number[] = [];
  for (let run = 0; run < runs; run++) times.push(await timed(() => work(run)));
  return median(times);
}

function runProcess(clone: Clone, command: string[], env?: Env) {
  const [program = '', ...args] = command;
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, {
    cwd: clone.dir,
    env: { ...clone.env, ...env },
    input: '{}',
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${command.join(' ').slice(0, 200)} exited ${status}: ${stderr}`);
  return { ms: performance.now() - start, stderr: String(stderr) };
}

/** The time of bare Node under the clone's environment. */
export const floorTime = (clone: Clone) => runProcess(clone, [process.execPath, '-e', '0']).ms;

export const commandTime = (clone: Clone, line: string, env?: Env) =>
  runProcess(clone, [process.execPath, COMMAND, ...line.split(' ')], env).ms;

/** One run, with the peak memory of its largest process, where GNU time is there to tell. */
export function timeAndMemory(clone: Clone, line: string) {
  if (!existsSync('/usr/bin/time')) return { ms: commandTime(clone, line), memory: '' };
  const { ms, stderr } = runProcess(clone, [
    '/usr/bin/time',
    '-f',
    '%M',
    process.execPath,
    COMMAND,
    ...line.split(' '),
  ]);
  return { ms, memory: `, ${Math.round(Number(stderr.trim().split('\n').at(-1)) / 1024)} MB` };
}

/** Whole processes, each run beside one of bare Node. `lineFor` may prepare, and is not timed. */
export async function inFloors(clone: Clone, lineFor: (run: number) => string | Promise<string>) {
  const { memory } = timeAndMemory(clone, await lineFor(RUNS));
  const [floors, times]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    const line = await lineFor(run);
    floors.push(floorTime(clone));
    times.push(commandTime(clone, line));
  }
  return `${(median(times) / median(floors)).toFixed(2)} F${memory}`;
}

export function printTable(title: string, columns: Record<string, Column>) {
  const works = new Set(Object.values(columns).flatMap((column) => [...column.keys()]));
  const row = (cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
  console.log();
  row([title, ...Object.keys(columns)]);
  row([title, ...Object.keys(columns)].map(() => '---'));
  for (const work of works) row([work, ...Object.values(columns).map((column) => column.get(work) ?? '')]);
}
