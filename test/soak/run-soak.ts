// Clones send mail and race for holds while their processes are killed and the remote fails. After a while clocks start
// to jump, and later the remote starts to lose history: each excuses some overlap of holds, so neither comes at once.
// Some clones join in the middle, from the tip, and are killed while they catch up.
// The seed fixes the dice; how the clones interleave is up to the machine.

import { setTimeout as sleep } from 'node:timers/promises';
import { bury } from '../support/bury.ts';
import { seededRandom } from '../support/random.ts';
import { type Mood, serveHttp } from '../support/remotes.ts';
import { Clone, type World } from '../support/world.ts';
import { newRemote, setClock } from '../sync/tools.ts';
import { audit } from './audit.ts';
import { killCourier } from './commands.ts';
import { joinLate } from './latecomer.ts';
import { Ledger } from './ledger.ts';
import { startRelay } from './relay.ts';
import { linesToJoin, type Member, Worker } from './worker.ts';

export interface SoakOptions {
  clones: number;
  seconds: number;
  seed: number;
  objectFormat: 'sha1' | 'sha256';
  /** Adds a signal and notifications, through a real ntfy that comes and goes. */
  withNtfy?: boolean;
}

const OUTAGES: Mood[] = ['down', 'down', 'paused', 'overloaded', 'dies after a push', 'dies after a push'];
/** A command waits about half as long for a remote that never answers, which would be all of a shorter run. */
const HANGS_FROM_SECONDS = 60;
/** As shares of the whole run. */
const [CLOCKS_JUMP_FROM, REWINDS_FROM] = [0.35, 0.65];
const MAX_COMMITS_LOST = 12;
/** One clone joins late for this many that are there from the start, and two at least. */
const CLONES_TO_A_LATECOMER = 4;
const LAST_JOIN = 0.75;
/** Enough that the older history takes several steps. */
const COMMITS_AT_THE_START = 2000;

/** Near seeds would otherwise start with near numbers. */
const randomFrom = (seed: number) => seededRandom(Math.imul(seed, 0x9e3779b1));

function codeRemote(world: World, objectFormat: string) {
  const path = newRemote(world, 'code.git', `--object-format=${objectFormat}`);
  const code = world.folder('code');
  code.git(`init -b main --object-format=${objectFormat}`);
  code.commit({ 'README.md': 'The code.\n' });
  code.git(['push', path, 'main']);
  return new Clone(world, path, code.env);
}

function newMember(world: World, url: string, at: number): Member {
  const [machine, agents] = [`clone-${at}`, [`ann-${at}`, `bob-${at}`]];
  const clone = world.clone(machine, { url });
  setClock(clone, 0);
  return { clone, machine, agents, mayHaveWrongClock: at % 2 === 0 };
}

/** As a forced push or a restore from backup would, but to no earlier than `floor`. */
function rewind(remote: Clone, floor: string, commits: number, ledger: Ledger) {
  const [tip, ...earlier] = remote.git(`rev-list -${commits + 1} ${floor}..mail`).split('\n');
  if (earlier.length === 0) return;
  ledger.firstRewind = Math.min(ledger.firstRewind, performance.now());
  try {
    remote.git(`update-ref refs/heads/mail ${earlier.at(-1)} ${tip}`);
    ledger.counts.rewinds++;
  } catch {
    // A push got there first.
  }
}

export async function soak(world: World, { clones: size, seconds, seed, objectFormat, withNtfy }: SoakOptions) {
  const server = await serveHttp(world);
  const remote = codeRemote(world, objectFormat);
  const everyone = Array.from({ length: size + Math.max(Math.floor(size / CLONES_TO_A_LATECOMER), 2) }, (_, at) =>
    newMember(world, server.urlOf('code.git'), at),
  );
  const relay = withNtfy ? await startRelay(world, everyone) : undefined;
  const [members, latecomers] = [everyone.slice(0, size), everyone.slice(size)];
  for (const member of members) for (const line of linesToJoin(member)) await member.clone.json(line);
  bury(world, COMMITS_AT_THE_START, remote.dir);
  for (const { clone } of members) await clone.json('sync');
  const joined = remote.git('rev-parse mail');

  const ledger = new Ledger();
  const start = Date.now();
  const progress = () => (Date.now() - start) / (seconds * 1000);
  const beat = Math.min(seconds * 120, 15_000);
  const outages = async (random = randomFrom(seed)) => {
    for (await sleep(beat); progress() < 1; await sleep(beat * (0.5 + random.next()))) {
      ledger.counts.outages++;
      server.set({ mood: random.pick(seconds < HANGS_FROM_SECONDS ? OUTAGES : [...OUTAGES, 'hung' as const]) });
      await sleep((beat * random.next()) / 2);
      server.set({ mood: 'fine' });
    }
  };
  const rewinds = async (random = randomFrom(-seed)) => {
    for (await sleep(seconds * 1000 * REWINDS_FROM); progress() < 1; await sleep(beat * (0.5 + random.next())))
      rewind(remote, joined, 1 + random.below(MAX_COMMITS_LOST), ledger);
  };
  const machines = members.map(({ machine }) => machine);
  const work = async (member: Member, at: number) => {
    const worker = new Worker(member, machines, randomFrom(seed * 1000 + at + 1), ledger);
    while (progress() < 1) await worker.step({ wrongClocks: progress() > CLOCKS_JUMP_FROM });
  };
  const workLate = async (member: Member, at: number) => {
    await sleep((seconds * 1000 * LAST_JOIN * (at + 1)) / latecomers.length);
    await joinLate(member, remote, randomFrom(-seed * 1000 - at), ledger);
    await work(member, size + at);
  };
  const ntfyOutages = relay?.comeAndGo(randomFrom(seed + 0.5e6), beat, () => progress() < 1);
  await Promise.all([outages(), rewinds(), ntfyOutages, ...members.map(work), ...latecomers.map(workLate)]);

  for (const { clone } of everyone) {
    // So that nothing is pushed between the last round of syncs and the audit.
    await killCourier(clone, -1);
    setClock(clone, 0);
  }
  const relayed = await relay?.audit();
  const faults = [
    ...ledger.faults,
    ...(relayed?.faults ?? []),
    ...(await audit(
      remote,
      everyone.map(({ clone }) => clone),
      ledger,
    )),
  ];
  const holds = ledger.holds.filter(({ what }) => what === 'got').length;
  const figures = {
    sent: ledger.sent.size,
    acked: ledger.acked.size,
    holds,
    ...ledger.counts,
    ...server.counts(),
    ...relayed?.figures,
  };
  return { figures, faults, ledger };
}
