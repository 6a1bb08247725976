import { execFileSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { formatKey } from '../../src/mail/machine-key.ts';
import { Clone, type Env, filesUnder, PACKAGE_ROOT, type World } from '../support/world.ts';
import { type Shape, writeHistory } from './history.ts';
import { type Column, commandFor, inMs, runWithMemory } from './measure.ts';

/** The library as users get it. */
export const library: typeof import('../../src/surfaces/library.ts') = await import(
  `${PACKAGE_ROOT}/dist/lib/library.cjs`
);

const bytesUnder = (folder: string) => filesUnder(folder).reduce((sum, path) => sum + statSync(path).size, 0);

/** One commit after another on `main`, as an old project has. */
export function writeCodeHistory(world: World, commits: number) {
  const commit = (n: number) =>
    `commit refs/heads/main\ncommitter Dana <dana@example.com> ${1e9 + n} +0000\ndata 4\nWork\n${n ? '' : 'from refs/heads/main^0\n'}M 100644 inline src/${n % 50}/${n % 2000}.txt\ndata ${String(n).length}\n${n}\n`;
  const input = Array.from({ length: commits }, (_, n) => commit(n)).join('');
  execFileSync('git', ['--git-dir', world.remote, 'fast-import', '--quiet'], { input, env: world.envFor('remote') });
}

/** Fills the remote, and joins it as machine `m0`, where `agent0` and `agent5` are. `agent1` is on another machine. */
export async function joinHistory(world: World, shape: Shape, column: Column): Promise<Clone> {
  const { keys, messages } = await writeHistory(world.remote, shape);
  const clone = world.clone('m0');
  await clone.json('key import', { input: formatKey(keys[0] as (typeof keys)[0]) });
  const join = runWithMemory(clone, commandFor('init'));
  await clone.json('sync');
  if ((await clone.json('history --all --offline --limit 1')).total !== messages)
    throw new Error('sync did not take in the history.');
  column.set('`init`, from the tip', inMs(join.ms) + join.memory);
  for (const seat of ['agent0', 'agent5']) await clone.json(`register ${seat}`);
  return clone;
}

export function measureIndex(clone: Clone, shape: Shape, column: Column) {
  const index = filesUnder(clone.store).find((path) => /index-\d+\.db$/.test(path)) as string;
  // Past this size it would only repeat most of `init`, for minutes.
  if (shape.messages <= 100_000) {
    rmSync(index);
    const rebuild = runWithMemory(clone, commandFor('status --offline'));
    column.set('First index alone', inMs(rebuild.ms) + rebuild.memory);
  }
  const perMessage = (bytes: number) => Math.round(bytes / shape.messages).toLocaleString('en');
  column.set(
    'Bytes a message: branch; index',
    `${perMessage(bytesUnder(`${clone.store}/mail.git`))}; ${perMessage(statSync(index).size)}`,
  );
}

/** A copy's writes would otherwise still be going to disk, and slow the fsyncs of whatever is timed next. */
export const flushDisk = () => execFileSync('sync');

export function copyOf(clone: Clone, name: string, env: Env) {
  const dir = `${clone.world.root}/${name}`;
  execFileSync('cp', ['-a', clone.dir, dir]);
  flushDisk();
  return new Clone(clone.world, dir, env);
}

/** Another machine, with the seat `worker<n>`. A copy with a key of its own spares it the first fetch and index. */
export async function addWorker(clone: Clone, n: number) {
  const worker = copyOf(clone, `w${n}`, clone.world.envFor(`w${n}`));
  await worker.json(`init --machine w${n}`);
  await worker.json(`register worker${n} --role worker`);
  return worker;
}

export interface Team {
  clone: Clone;
  /** Where `worker0` is. */
  peer: Clone;
}

/** With a finished task and a lapsed reservation to every ten messages. */
export async function joinTeam(world: World, messages: number): Promise<Team> {
  const clone = await joinHistory(world, { messages, withTeamwork: true }, new Map());
  const [{ tasks, reservations }, { setAside }] = [await clone.json('board'), await clone.json('status')];
  if (tasks.length + reservations.length + setAside > 0)
    throw new Error('The history has left a hold standing, or a record set aside.');
  await clone.json('sync');
  return { clone, peer: await addWorker(clone, 0) };
}
