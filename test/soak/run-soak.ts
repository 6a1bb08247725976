// Clones send, ack and sync while their processes are killed, the remote fails and their clocks jump.
// The seed fixes what each clone tries and what goes wrong; how those interleave is up to the machine.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Mood, serveHttp } from '../support/remotes.ts';
import { type Clone, COMMAND, type World } from '../support/world.ts';
import { COURIER_ON, DAY, setClock } from '../sync/tools.ts';
import { audit, type Ledger } from './audit.ts';

export interface SoakOptions {
  clones: number;
  seconds: number;
  seed: number;
}

const OUTAGES: Mood[] = ['down', 'down', 'hung', 'overloaded', 'dies after a push'];
const CLOCKS = [0, 0, -3650 * DAY, -7 * DAY, -60_000, 3_600_000, 400 * DAY];
const SHARE_KILLED = 0.25;

function randomFrom(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  return { next, pick: <T>(items: T[]) => items[Math.floor(next() * items.length)] as T };
}

type Random = ReturnType<typeof randomFrom>;

/** A negative id ends the whole group. A positive one leaves its git to live on. */
function kill(pid: number) {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

async function killCourier(clone: Clone, sign: number) {
  const { pid } = (await clone.json('status --offline')).courier;
  return pid !== null && kill(sign * pid);
}

class Worker {
  /** Kills are spread over the time that a command takes, which depends on the machine. */
  private usualMs = 300;

  constructor(
    private readonly clone: Clone,
    private readonly random: Random,
    private readonly ledger: Ledger,
  ) {}

  /** Returns the result of a command that exited 0. */
  async run(words: string) {
    const { clone, random, ledger } = this;
    const started = Date.now();
    const options = { cwd: clone.dir, env: { ...clone.env, ...COURIER_ON }, detached: true };
    const child = spawn(process.execPath, [COMMAND, '--json', '--as', 'admin', ...words.split(' ')], options);
    const target = random.pick([-1, 1]) * (child.pid as number);
    const killAfter = random.next() < SHARE_KILLED ? random.next() * this.usualMs : 2 ** 30;
    const timer = setTimeout(() => child.exitCode === null && kill(target), killAfter);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    clearTimeout(timer);
    ledger.commands++;
    if (code === null) ledger.kills++;
    else this.usualMs = 0.7 * this.usualMs + 0.3 * Math.min(Date.now() - started, 5000);
    if (![null, 0, 3].includes(code)) ledger.faults.push(`${words} exited ${code}: ${stderr}`);
    return code === 0 ? JSON.parse(stdout) : undefined;
  }

  async step(names: string[], body: string) {
    const { clone, random, ledger } = this;
    const dice = random.next();
    if (dice < 0.55) {
      const sent = await this.run(`send --to ${random.pick(names)}/admin --body ${body}`);
      if (sent) ledger.sent.set(sent.id, body);
    } else if (dice < 0.8) {
      for (const id of (await this.run('ack --all'))?.acked ?? []) ledger.acked.add(id);
    } else if (dice < 0.9) {
      await this.run(random.pick(['sync', 'inbox']));
    } else if (dice < 0.95) {
      setClock(clone, random.pick(CLOCKS));
    } else if (await killCourier(clone, random.pick([-1, 1]))) {
      ledger.kills++;
    }
    await sleep(random.next() * this.usualMs);
  }
}

export async function soak(world: World, { clones: size, seconds, seed }: SoakOptions) {
  const server = await serveHttp(world);
  const random = randomFrom(seed);
  const names = Array.from({ length: size }, (_, at) => `clone-${at}`);
  const clones = names.map((name) => world.clone(name, server));
  for (const [at, clone] of clones.entries()) await clone.json(`init --machine ${names[at]}`);
  for (const clone of clones) {
    await clone.json('sync');
    setClock(clone, random.pick(CLOCKS));
  }

  const ledger: Ledger = { sent: new Map(), acked: new Set(), faults: [], commands: 0, kills: 0, outages: 0 };
  const end = Date.now() + seconds * 1000;
  const beat = Math.min(seconds * 150, 15_000);
  const weather = async () => {
    for (await sleep(beat); Date.now() < end; await sleep(beat * (0.5 + random.next()))) {
      ledger.outages++;
      server.set({ mood: random.pick(OUTAGES) });
      await sleep((beat * random.next()) / 2);
      server.set({ mood: 'fine' });
    }
  };
  const work = async (clone: Clone, at: number) => {
    const worker = new Worker(clone, randomFrom(seed * 1000 + at + 1), ledger);
    for (let step = 0; Date.now() < end; step++) await worker.step(names, `note-${at}-${step}`);
  };
  await Promise.all([weather(), ...clones.map(work)]);

  // So that nothing is pushed between the last round of syncs and the audit.
  for (const clone of clones) await killCourier(clone, -1);
  const faults = [...ledger.faults, ...(await audit(world, clones, ledger))];
  const { commands, kills, outages } = ledger;
  return { commands, sent: ledger.sent.size, acked: ledger.acked.size, kills, outages, ...server.counts(), faults };
}
