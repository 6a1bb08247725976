import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Tmux } from '../support/tmux.ts';
import { until, type World } from '../support/world.ts';
import { type Column, inMs, median } from './measure.ts';
import { peakMemory } from './servers.ts';

const TICKS_A_SECOND = 100;

/** Its own time and its children's. */
function cpuSeconds(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_A_SECOND;
}

export async function timeDoorbell(world: World, column: Column) {
  const clone = await world.machine('laptop', 'alice');
  clone.env.MAILBOX_COURIER = undefined;
  const tmux = new Tmux(world);
  const bob = await tmux.agent(clone, { seat: 'bob', program: 'claude' });
  const ringAfter = async (trigger: () => Promise<unknown>) => {
    const seen = bob.log().length;
    const start = Date.now();
    await trigger();
    const entries = await until(
      () =>
        bob
          .log()
          .slice(seen)
          .some(({ submitted }) => submitted) && bob.log().slice(seen),
    );
    const [pasted, submitted] = [entries.at(0), entries.at(-1)].map((entry) => (entry?.at ?? 0) - start);
    await sleep(300);
    return { pasted: pasted as number, submitted: submitted as number };
  };

  const idle = [];
  const held = [];
  for (let run = 0; run < 9; run++) {
    idle.push(await ringAfter(() => clone.send('alice', 'bob', 'Hello')));
    await bob.set({ screen: 'working' });
    await clone.send('alice', 'bob', 'Hello');
    await sleep(500 + run * 45);
    held.push(await ringAfter(() => bob.set({ screen: 'idle' })));
  }
  column.set(
    'From starting `send`: the notice in an idle pane; its Enter',
    `${inMs(median(idle.map(({ pasted }) => pasted)))}; ${inMs(median(idle.map(({ submitted }) => submitted)))}`,
  );
  column.set(
    'From a pane clearing to its held ring; the worst run',
    inMs(Math.max(...held.map(({ submitted }) => submitted))),
  );

  for (let n = 1; n < 20; n++) await tmux.agent(clone, { seat: `idle${n}`, program: 'claude' });
  const { pid } = (await clone.json('status')).courier;
  await sleep(5000);
  const [before, seconds] = [cpuSeconds(pid), 40];
  await sleep(seconds * 1000);
  column.set(
    'The courier, with 20 idle panes',
    `${((100 * (cpuSeconds(pid) - before)) / seconds).toFixed(2)}% of a core, ${peakMemory(pid)}`,
  );

  const waiting = clone.start('await --as alice --thread never').child.pid as number;
  await sleep(2000);
  const idleBefore = cpuSeconds(waiting);
  await sleep(20_000);
  column.set('An idle `await`', `${((100 * (cpuSeconds(waiting) - idleBefore)) / 20).toFixed(2)}% of a core`);
}
