// Runs a clone's commands, and kills some of them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { seededRandom } from '../support/random.ts';
import { type Clone, COMMAND } from '../support/world.ts';
import { COURIER_ON } from '../sync/tools.ts';
import type { Ledger } from './ledger.ts';

export type Random = ReturnType<typeof seededRandom>;

const SHARE_KILLED = 0.25;

/** A negative id ends the whole group. A positive one leaves its git to live on. */
function kill(pid: number) {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

export async function killCourier(clone: Clone, sign: number) {
  const { pid } = (await clone.json('status --offline')).courier;
  return pid !== null && kill(sign * pid);
}

export class Commands {
  /** Kills are spread over the time that a command takes, which depends on the machine. */
  private usualMs = 300;

  constructor(
    private readonly clone: Clone,
    private readonly random: Random,
    private readonly ledger: Ledger,
  ) {}

  /** `result` is what it printed, even if it was killed afterwards. Any error but the `refusals` is a fault. */
  async run(seat: string | undefined, words: string, refusals: string[] = []) {
    const { clone, random, ledger } = this;
    const start = performance.now();
    const options = { cwd: clone.dir, env: { ...clone.env, ...COURIER_ON }, detached: true };
    const child = spawn(
      process.execPath,
      [COMMAND, '--json', ...(seat ? ['--as', seat] : []), ...words.split(' ')],
      options,
    );
    const target = random.pick([-1, 1]) * (child.pid as number);
    const killAfter = random.next() < SHARE_KILLED ? random.next() * this.usualMs : 2 ** 30;
    const timer = setTimeout(() => child.exitCode === null && kill(target), killAfter);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    clearTimeout(timer);
    const end = performance.now();
    ledger.counts.commands++;
    if (code === null) ledger.counts.kills++;
    else this.usualMs = 0.7 * this.usualMs + 0.3 * Math.min(end - start, 5000);
    const refusal = /"code": ?"(\w+)"/.exec(stderr)?.[1] ?? '';
    if (['taken', 'reserved'].includes(refusal)) ledger.counts.racesLost++;
    if (![null, 0, 3].includes(code) && !(code === 1 && refusals.includes(refusal)))
      ledger.faults.push(`${seat}: ${words} exited ${code}: ${stderr}`);
    return { start, end, result: stdout.endsWith('\n') ? JSON.parse(stdout) : undefined };
  }

  rest() {
    return sleep((this.random.next() * this.usualMs) / 2);
  }
}
