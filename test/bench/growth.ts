// The work that is most likely to grow with the history, the roster, a backlog or a message's size.
import { randomBytes } from 'node:crypto';
import { LIMITS } from '../../src/mail/limits.ts';
import type { World } from '../support/world.ts';
import { ME, timeRareCommands } from './commands.ts';
import { type Column, commandFor, inFloors, inMs, runWithMemory } from './measure.ts';
import { flushDisk, joinHistory } from './team.ts';

const HOOK = `hook --event UserPromptSubmit ${ME}`;

export async function timeUpkeep(world: World, column: Column) {
  const clone = await joinHistory(world, { messages: 100_000 }, new Map());
  flushDisk();
  await timeRareCommands(clone, column, /erased|track|doctor/);
}

export async function timeHookWithManySeats(world: World, column: Column) {
  const clone = await joinHistory(world, { messages: 10_000, seats: 500 }, new Map());
  await clone.run(HOOK);
  flushDisk();
  column.set('`hook`, with nothing new', await inFloors(clone, () => HOOK));
}

export async function timeFirstHook(world: World, column: Column) {
  const clone = await joinHistory(world, { messages: 100_000, allUnread: true }, new Map());
  const { ms, memory, stdout } = runWithMemory(clone, commandFor(HOOK));
  if (!stdout.includes('100000 new messages')) throw new Error(`The hook did not tell of the backlog: ${stdout}`);
  column.set('The first `hook`', inMs(ms) + memory);
}

export async function timeAttachments(world: World, column: Column) {
  const desk = await world.machine('desk', 'bob');
  const laptop = await world.machine('laptop', 'alice');
  const flags = Array.from({ length: LIMITS.attachments }, (_, at) => {
    laptop.write(`file${at}`, randomBytes(LIMITS.attachmentBytes));
    return `--attach file${at}`;
  });
  const sent = runWithMemory(
    laptop,
    commandFor(`send --as alice --to bob --body Files --require-sync --json ${flags.join(' ')}`),
  );
  column.set('`send`, pushed', inMs(sent.ms) + sent.memory);
  await desk.json('sync');
  const saved = runWithMemory(desk, commandFor(`show ${JSON.parse(sent.stdout).id} --save saved`));
  column.set('`show --save`', inMs(saved.ms) + saved.memory);
}
