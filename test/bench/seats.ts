// What it costs to see the whole team: the board, the pushes that keep it true, and seats that come and go.
import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '../support/random.ts';
import { type StandIn, startAgent } from '../support/stand-in.ts';
import { type Clone, World } from '../support/world.ts';
import { setClock } from '../sync/tools.ts';
import { ME } from './commands.ts';
import { type Column, commandTime, inFloors, median, RUNS } from './measure.ts';
import { flushDisk, joinHistory } from './team.ts';

const MINUTE = 60_000;

export async function timeBoard(world: World, column: Column) {
  const clone = await joinHistory(world, { messages: 100_000, seats: 500, withTeamwork: true }, new Map());
  for (let n = 0; n < 20; n++) {
    const { id } = await clone.send('agent5', 'agent0', `Task ${n}`, '--task');
    if (n % 2) await clone.json(`take ${id} ${ME}`);
  }
  await clone.json('sync');
  flushDisk();
  for (const line of ['board --offline', 'seats --offline'])
    column.set(`\`${line}\`, with 500 seats and 100,000 messages`, await inFloors(clone, () => line));
}

/** The two mailboxes take turns, so that whatever else the machine does falls on both. */
export async function timeSendAfterContainers(world: World, column: Column) {
  const worlds = [world, new World()];
  world.onClose(() => worlds[1]?.close());
  const clones: Clone[] = [];
  for (const [at, containers] of [0, 20_000].entries()) {
    clones.push(await joinHistory(worlds[at] as World, { messages: 10, containers }, new Map()));
    await clones[at]?.json(`send ${ME} --to agent1 --body First`);
    await clones[at]?.json('sync');
  }
  flushDisk();
  const runs = Array.from({ length: 3 * RUNS }, () =>
    clones.map((clone) => commandTime(clone, `send ${ME} --to agent1 --body Hello`)),
  );
  const [fresh, after] = [0, 1].map((at) => median(runs.map((run) => run[at] as number))) as [number, number];
  column.set(
    "A pushed `send` after 20,000 containers, beside a new mailbox's",
    `${after.toFixed(0)} ms; ${fresh.toFixed(0)} ms`,
  );
}

const STEP_MS = 10_000;

/** Five machines with real couriers, whose clocks are stepped on ten seconds at a time. */
export async function countStatePushes(world: World, column: Column) {
  const random = seededRandom(25);
  const clones: Clone[] = [];
  const agents: { clone: Clone; seat: string; startsAt: number; lasts: number; process?: StandIn }[] = [];
  const start = async (agent: (typeof agents)[0]) => {
    agent.process = await startAgent(agent.clone, 'claude');
    await agent.process.json(`register ${agent.seat}`);
  };
  for (let machine = 0; machine < 5; machine++) {
    const clone = await world.machine(`m${machine}`);
    setClock(clone, 0);
    clone.env.MAILBOX_COURIER = 'on';
    clones.push(clone);
    const steps = (minutes: number) => random.below((minutes * MINUTE) / STEP_MS) * STEP_MS;
    for (let n = 0; n < 5; n++)
      agents.push({ clone, seat: `agent${machine}${n}`, startsAt: steps(30), lasts: 5 * MINUTE + steps(20) });
  }
  for (const agent of agents) await start(agent);

  world.inRemote('config core.logAllRefUpdates true');
  await clones[0]?.json('register first');
  const landed = () => Number(world.inRemote('rev-list --walk-reflogs --count mail'));
  const stores = clones.map(({ store }) => store);
  let now = 0;
  const pushesIn = async (minutes: number, atEachStep = async () => {}) => {
    const before = landed();
    for (const end = now + minutes * MINUTE; now < end; now += STEP_MS) {
      for (const clone of clones) setClock(clone, now);
      await atEachStep();
      // A courier looks again when its folder changes.
      for (const store of stores) {
        writeFileSync(`${store}/step`, '');
        rmSync(`${store}/step`);
      }
      await sleep(150);
    }
    return landed() - before;
  };
  column.set('Pushes in 20 minutes, by five idle machines with 25 agents', String(await pushesIn(20)));
  const busy = await pushesIn(60, async () => {
    for (const agent of agents) {
      const intoTurn = (now + 30 * MINUTE - agent.startsAt) % (30 * MINUTE);
      if (intoTurn === agent.lasts && agent.process) {
        process.kill(agent.process.pid, 'SIGKILL');
        agent.process = undefined;
      }
      if (intoTurn === 0 && !agent.process) await start(agent);
    }
  });
  column.set('Pushes in an hour, when each agent starts and ends every half hour', String(busy));
}
