// A clone that joins in the middle of the soak, when all the mail so far is older than what it fetches at first.
import { setTimeout as sleep } from 'node:timers/promises';
import { bury } from '../support/bury.ts';
import type { Clone } from '../support/world.ts';
import { isPartial } from '../sync/tools.ts';
import { Commands, killCourier, type Random } from './commands.ts';
import type { Ledger } from './ledger.ts';
import { linesToJoin, type Member } from './worker.ts';

const MAX_KILLS = 4;
const LONGEST_LIFE_MS = 800;

async function buryBetweenPushes(remote: Clone) {
  for (let tries = 0; ; tries++) {
    try {
      return bury(remote.world, undefined, remote.dir);
    } catch (error) {
      // A push got there first.
      if (tries > 50) throw error;
      await sleep(20);
    }
  }
}

/** It may return while the history is still partial, so that the clone also works in that state. */
export async function joinLate(member: Member, remote: Clone, random: Random, ledger: Ledger) {
  const { clone } = member;
  const commands = new Commands(clone, random, ledger);
  await buryBetweenPushes(remote);
  for (const line of linesToJoin(member)) {
    while ((await commands.run(undefined, line, ['public_remote'])).result?.sync !== 'pushed') await commands.rest();
    for (let kills = random.below(MAX_KILLS); kills > 0 && (await isPartial(clone)); kills--) {
      if (await killCourier(clone, random.pick([-1, -1, 1]))) ledger.counts.killsWhilePartial++;
      // This starts another.
      await commands.run('admin', 'inbox');
      await sleep(random.next() * LONGEST_LIFE_MS);
    }
  }
}
