// The soak's ntfy, which carries the signal and every clone's notifications, and comes and goes.
import { setTimeout as sleep } from 'node:timers/promises';
import { serveNtfy } from '../support/ntfy.ts';
import type { World } from '../support/world.ts';
import type { Random } from './commands.ts';
import type { Member } from './worker.ts';

const CLONES_TO_ONE_WITHOUT_A_SIGNAL = 5;

export async function startRelay(world: World, everyone: Member[]) {
  const ntfy = await serveNtfy(world);
  let ntfyOutages = 0;
  for (const [at, { clone, machine }] of everyone.entries()) {
    clone.git(`config mailbox.notify ${ntfy.urlOf(machine)}`);
    if ((at + 1) % CLONES_TO_ONE_WITHOUT_A_SIGNAL) clone.git(`config mailbox.signal ${ntfy.urlOf('signal')}`);
  }
  return {
    async comeAndGo(random: Random, beat: number, goesOn: () => boolean) {
      for (await sleep(beat); goesOn(); await sleep(beat * (0.5 + random.next()))) {
        ntfyOutages++;
        await ntfy.stop();
        await sleep(beat * random.next());
        await ntfy.start();
      }
    },
    async audit() {
      const faults: string[] = [];
      let notifications = 0;
      // A clock that jumps a year ahead makes the ledger forget.
      for (const { machine } of everyone.filter(({ mayHaveWrongClock }) => !mayHaveWrongClock)) {
        const keys = (await ntfy.posted(machine)).map(({ sequence_id }) => sequence_id);
        notifications += keys.length;
        for (const key of keys.filter((each, at) => keys.indexOf(each) !== at))
          faults.push(`${machine} was notified twice of ${key}`);
      }
      return { faults, figures: { ntfyOutages, notifications, pings: (await ntfy.posted('signal')).length } };
    },
  };
}
