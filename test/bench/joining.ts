// What a new clone of a large mailbox waits for: its first command, and then the whole history.
import { spawnSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatKey } from '../../src/mail/machine-key.ts';
import { generateKey } from '../../src/mail/signatures.ts';
import { processTree } from '../../src/system/processes.ts';
import { type Clone, type Env, isRunning, until, type World } from '../support/world.ts';
import { COURIER_ON, isPartial } from '../sync/tools.ts';
import { ME } from './commands.ts';
import { generatedMailbox } from './generated.ts';
import { type Column, commandTime, floorTime, inFloors, inMs, median } from './measure.ts';
import { flushDisk } from './team.ts';

const JOINS = 5;
const SAMPLE_EVERY_MS = 400;
const SAMPLES_TO_A_COMMAND = 10;

/** The remote shares the generated packs, and what is pushed goes to the remote alone. */
async function serve(world: World, messages: number) {
  const { gitDir, keys } = await generatedMailbox(process.env.BENCH_MAILBOXES ?? world.root, messages);
  for (const name of readdirSync(join(gitDir, 'objects/pack')))
    symlinkSync(join(gitDir, 'objects/pack', name), join(world.remote, 'objects/pack', name));
  world.inRemote(['update-ref', 'refs/heads/mail', world.inRemote(['--git-dir', gitDir, 'rev-parse', 'mail'])]);
  return keys;
}

/** As a CI job checks the code out. */
const checkout = (world: World, name: string, env: Env = {}) =>
  world.clone(name, { flags: '--single-branch --no-local', env });

function timeFirst(clones: Clone[], line: string) {
  const runs = clones.map((clone) => ({ floor: floorTime(clone), ms: commandTime(clone, line) }));
  const ms = median(runs.map((run) => run.ms));
  return `${(ms / median(runs.map((run) => run.floor))).toFixed(0)} F (${inMs(ms)})`;
}

/** Of a process and all below it, but for the server's side of a remote on disk. It counts mapped files. */
function residentKb(root: number) {
  const all = processTree(root);
  const servers = all.filter(({ args }) => /(upload|receive)-pack/.test(args)).flatMap(({ pid }) => processTree(pid));
  // Between its fork and its exec, a child has its parent's arguments, and shows its parent's memory.
  const ours = new Map(
    all.filter(({ pid }) => !servers.some((server) => server.pid === pid)).map((one) => [one.args, one.pid]),
  );
  const { stdout } = spawnSync('ps', ['-o', 'rss=', '-p', [...ours.values()].join()], { encoding: 'utf8' });
  return stdout.split('\n').reduce((sum, kb) => sum + Number(kb), 0);
}

async function timeCatchingUp(clone: Clone, column: Column) {
  const lines = { '`inbox`': `inbox ${ME} --offline`, '`send` in this clone': `send ${ME} --to agent5 --body Hello` };
  const ratios = new Map(Object.keys(lines).map((work) => [work, [] as number[]]));
  const start = performance.now();
  await clone.json('init', { env: COURIER_ON });
  const { pid } = (await clone.json('status --offline')).courier;
  clone.world.onClose(() => isRunning(pid) && process.kill(pid));
  for (const seat of ['agent0', 'agent5']) await clone.json(`register ${seat}`);
  let maxKb = 0;
  while (await isPartial(clone)) {
    if (!isRunning(pid)) throw new Error('The courier ended before the history was whole.');
    for (const [work, line] of Object.entries(lines))
      ratios.get(work)?.push(commandTime(clone, line) / floorTime(clone));
    for (let sample = 0; sample < SAMPLES_TO_A_COMMAND; sample++) {
      maxKb = Math.max(maxKb, residentKb(pid));
      await sleep(SAMPLE_EVERY_MS);
    }
  }
  column.set('The whole history, by the courier', `${inMs(performance.now() - start)}, ${Math.round(maxKb / 1024)} MB`);
  for (const [work, all] of ratios) column.set(`${work} meanwhile`, `${median(all).toFixed(2)} F`);
  if (isRunning(pid)) process.kill(pid);
  await until(() => !isRunning(pid));
}

export async function timeJoining(world: World, messages: number, column: Column) {
  const [key] = await serve(world, messages);
  const fresh = (name: string, env?: Env) => Array.from({ length: JOINS }, (_, n) => checkout(world, name + n, env));
  const inCi = { CI: 'true', MAILBOX_KEY: formatKey(generateKey('builder')) };
  column.set("A fresh checkout's first `send`, in CI", timeFirst(fresh('job', inCi), 'send --to agent1 --body Built'));
  column.set('`init`', timeFirst(fresh('laptop'), 'init'));

  const clone = checkout(world, 'm0');
  await clone.json('key import', { input: formatKey(key as NonNullable<typeof key>) });
  await timeCatchingUp(clone, column);
  await clone.json('sync');
  if ((await clone.json('history --all --offline --limit 1')).total < messages)
    throw new Error('The history is not whole.');
  flushDisk();
  column.set('`send`, pushed, afterwards', await inFloors(clone, () => `send ${ME} --to agent1 --body Hello`));
}
