import { join } from 'node:path';
import type { Clone } from '../support/world.ts';
import { type Column, inFloors, inMs, type LineFor, median, RUNS, timed } from './measure.ts';
import { library } from './team.ts';

export const ME = '--as agent0';

/** A message from `agent5` to `agent0`, in this clone. */
const arrive = async (clone: Clone, flags = '') =>
  (await clone.send('agent5', 'agent0', 'A question', flags)).id as string;

export async function timeReads(clone: Clone, column: Column) {
  const id = await arrive(clone);
  const [{ thread }] = (await clone.json('history --all --offline --limit 2')).messages;
  const offline = {
    '`inbox`': `inbox ${ME}`,
    '`list`': `list ${ME}`,
    '`tray`': `tray ${ME}`,
    '`tray --sent`': `tray --sent ${ME}`,
    '`read`': `read ${id} ${ME}`,
    '`show`': `show ${id} ${ME}`,
    '`history`': `history ${ME}`,
    '`history --all --thread`': `history --all --thread ${thread}`,
    '`search`, a common word': `search schema ${ME}`,
    '`search --all`, two rare words': 'search --all w5ax wzx',
    '`messages`': 'messages',
    '`seats`': 'seats',
    '`status`': 'status',
    '`log -20`': 'log -20',
  };
  for (const [work, line] of Object.entries(offline))
    column.set(work, await inFloors(clone, () => `${line} --offline`));
  column.set('`inbox`, checking the remote', await inFloors(clone, () => `inbox ${ME}`));
  column.set('`whoami`', await inFloors(clone, () => `whoami ${ME}`));
  column.set('`hook`, with nothing new', await inFloors(clone, () => `hook --event UserPromptSubmit ${ME}`));
  column.set('`hook`, at a start', await inFloors(clone, () => `hook --event SessionStart ${ME}`));
}

export const localWrites = (clone: Clone): Record<string, LineFor> => ({
  '`send` in this clone': () => `send ${ME} --to agent5 --body Hello`,
  '`ack`': async () => `ack ${await arrive(clone)} ${ME}`,
  '`claim`': async () => `claim ${await arrive(clone)} ${ME}`,
  '`reply`': async () => `reply ${await arrive(clone)} ${ME} --body Yes`,
});

export async function timeWrites(clone: Clone, column: Column) {
  const writes = { ...localWrites(clone), '`send`, pushed': () => `send ${ME} --to agent1 --body Hello` };
  for (const [work, lineFor] of Object.entries(writes)) {
    // As the courier would between them.
    await clone.json('sync');
    column.set(work, await inFloors(clone, lineFor));
  }
}

/** With `only`, just the rows whose names match it. */
export async function timeRareCommands(clone: Clone, column: Column, only = /./) {
  const rare: Record<string, LineFor> = {
    '`sync`, with nothing new': () => 'sync',
    '`init`, repeated': () => 'init',
    '`register`': (run) => `register extra${run}`,
    '`retire`': (run) => `retire extra${run}`,
    '`inbox --track`, declaring it': (run) => `inbox ${ME} --track t${run}`,
    '`track release`': (run) => `track release t${run} ${ME}`,
    '`delete`': async () => `delete ${await arrive(clone)} ${ME}`,
    '`await`, with the mail there': async (run) => `await --thread ${await arrive(clone, `--key await${run}`)} ${ME}`,
    '`retract`, hidden': async () => `retract ${await arrive(clone, '--require-sync')} --as agent5`,
    '`retract`, erased': async () => `retract ${await arrive(clone)} --as agent5`,
    '`cancel`': async () => `cancel ${await arrive(clone, '--task')} --as agent5`,
    '`release`': (run) => clone.json(`reserve file${run} ${ME}`).then(() => `release file${run} ${ME}`),
    '`show --thread`': async () => `show --offline --thread ${await arrive(clone)}`,
    '`history --all --threads`': () => 'history --all --threads --offline',
    '`watch --once`, with mail waiting': () => `watch --once --offline ${ME}`,
    '`wake list`': () => 'wake list',
    '`key new`': () => 'key new',
    '`doctor`': () => 'doctor',
    '`ui --export`, one thread': async (run) =>
      `ui --export ${join(clone.world.root, `export-${run}.html`)} --thread ${await arrive(clone)}`,
  };
  await clone.json('sync');
  for (const [work, lineFor] of Object.entries(rare))
    if (only.test(work)) column.set(work, await inFloors(clone, lineFor));
}

/** From the moment that a send is durable until a waiting `await` has printed it. */
export async function timeAwait(sender: Clone, receiver: Clone, from: string, to: string) {
  const mailbox = await library.openMailbox({ cwd: sender.dir, env: sender.env, as: from });
  const times: number[] = [];
  for (let run = 0; run < Math.min(RUNS, 9); run++) {
    const { child, done } = receiver.start(`await --as ${to} --thread wait-${run}`);
    const printed = new Promise((resolve) => child.stdout?.once('data', resolve));
    // Far enough apart to land anywhere in the second between two fetches.
    await new Promise((resolve) => setTimeout(resolve, 400 + run * 110));
    const sending = mailbox.send({ to, thread: `wait-${run}`, body: 'Now' });
    if (sender === receiver) await sending;
    times.push(await timed(() => printed));
    await Promise.all([sending, done]);
  }
  await mailbox.close();
  return inMs(sender === receiver ? median(times) : Math.max(...times));
}
