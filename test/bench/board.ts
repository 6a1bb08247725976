import type { Clone, World } from '../support/world.ts';
import { timeBoard } from '../web/time-page.ts';
import { type Column, inMs, median } from './measure.ts';
import { flushDisk, joinHistory } from './team.ts';

const RUNS = 5;
const NAMES = {
  usableMs: 'The page is usable',
  boardMs: 'The board opens',
  postedMs: 'The board shows a new task',
  takenMs: 'The board shows that it is taken',
  timelineMs: "The week's timeline opens",
  needsMs: 'Needs you opens',
} as const;

async function timeRuns(clone: Clone, column: Column) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await timeBoard(clone, 'agent0'));
  for (const [field, name] of Object.entries(NAMES)) {
    const times = runs.map((run) => run[field as keyof typeof NAMES]);
    column.set(name, `${inMs(median(times))} (${Math.min(...times)} to ${Math.max(...times)})`);
  }
}

/** With 500 seats and 1,000 open tasks. */
export async function timeTheBoard(world: World, messages: number, column: Column) {
  const clone = await joinHistory(world, { messages, seats: 500, withTeamwork: true, openTasks: 1000 }, new Map());
  flushDisk();
  await timeRuns(clone, column);
}
