// npm run bench [-- part…]. It prints Markdown tables. docs/performance.md has the method.

import { World } from '../support/world.ts';
import { timeTheBoard } from './board.ts';
import { countCharacters } from './characters.ts';
import { timeAwait, timeRareCommands, timeReads, timeWrites } from './commands.ts';
import { timeDoorbell } from './doorbell.ts';
import { timeAttachments, timeFirstHook, timeHookWithManySeats, timeUpkeep } from './growth.ts';
import type { Shape } from './history.ts';
import { timeJoining } from './joining.ts';
import { type Column, floorOf, inMs, printTable } from './measure.ts';
import { timeDiskRemote, timeHttpRemote } from './network.ts';
import { timeNotifications, timeSharedPushes, timeSignal } from './relay.ts';
import { countStatePushes, timeBoard, timeSendAfterContainers } from './seats.ts';
import { timeLibrary, timeMcp, timeThePage } from './servers.ts';
import { timeStore } from './store.ts';
import { joinHistory, joinTeam, measureIndex, type Team, writeCodeHistory } from './team.ts';
import { timeTeamwork } from './teamwork.ts';

async function measureIn(world: World, work: (column: Column) => Promise<unknown>) {
  const column: Column = new Map([['F', inMs(floorOf(world.folder('floor')))]]);
  try {
    await work(column);
    return column;
  } catch (error) {
    printTable('Before it failed', { Result: column });
    throw error;
  }
}

function measure(work: (world: World, column: Column) => Promise<unknown>) {
  const world = new World();
  return measureIn(world, (column) => work(world, column)).finally(() => world.close());
}

/** Writing and joining a large history takes minutes, so the parts that can share one do. */
const teams = new Map<number, { world: World; joined: Promise<Team> }>();

async function measureTeam(messages: number, work: (team: Team, column: Column) => Promise<unknown>) {
  const world = teams.get(messages)?.world ?? new World();
  const joined = teams.get(messages)?.joined ?? joinTeam(world, messages);
  teams.set(messages, { world, joined });
  const team = await joined;
  return { [messages.toLocaleString('en')]: await measureIn(world, (column) => work(team, column)) };
}

const everyday = (shape: Shape, codeCommits = 0) =>
  measure(async (world, column) => {
    if (codeCommits) writeCodeHistory(world, codeCommits);
    const clone = await joinHistory(world, shape, column);
    measureIndex(clone, shape, column);
    await timeReads(clone, column);
    await timeThePage(clone, column);
    await timeWrites(clone, column);
  });

const everything = (messages: number) =>
  measure(async (world, column) => {
    const clone = await joinHistory(world, { messages }, column);
    measureIndex(clone, { messages }, column);
    await timeReads(clone, column);
    await timeWrites(clone, column);
    column.set("From a send's commit until `await` prints", await timeAwait(clone, clone, 'agent5', 'agent0'));
    await timeRareCommands(clone, column);
    await timeMcp(clone, column);
    await timeLibrary(clone, column);
    await timeThePage(clone, column);
  });

const joining = async (messages: number) => ({
  [messages.toLocaleString('en')]: await measure((world, column) => timeJoining(world, messages, column)),
});

const PARTS: Record<string, () => Promise<Record<string, Column>>> = {
  sizes: async () => ({
    10: await everything(10),
    '10,000': await everything(10_000),
    '100,000': await everything(100_000),
  }),
  shapes: async () => ({
    '500 seats': await everyday({ messages: 10_000, seats: 500 }),
    'A thread of 5,000': await everyday({ messages: 5000, oneThread: true }),
    '1 MB bodies': await everyday({ messages: 100, seats: 10, bodyBytes: 1_000_000 }),
    '100,000 unread': await everyday({ messages: 100_000, allUnread: true }),
    '100,000 code commits': await everyday({ messages: 1000 }, 100_000),
  }),
  store: async () => ({ ...(await measureTeam(10, timeStore)), ...(await measureTeam(100_000, timeStore)) }),
  teamwork: () => measureTeam(100_000, timeTeamwork),
  board: async () => ({ Result: await measure(timeBoard) }),
  containers: async () => ({ Result: await measure(timeSendAfterContainers) }),
  states: async () => ({ Result: await measure(countStatePushes) }),
  growth: async () => ({
    '100,000 messages': await measure(timeUpkeep),
    '500 seats': await measure(timeHookWithManySeats),
    '100,000 unread': await measure(timeFirstHook),
    'Twenty attachments of 10 MB': await measure(timeAttachments),
  }),
  characters() {
    const world = new World();
    return countCharacters(world).finally(() => world.close());
  },
  page: async () => ({ '100,000': await measure((world, column) => timeTheBoard(world, 100_000, column)) }),
  disk: async () => ({ Result: await measure(timeDiskRemote) }),
  sharing: async () => ({ Result: await measure(timeSharedPushes) }),
  http: async () => ({ Result: await measure(timeHttpRemote) }),
  doorbell: async () => ({ Result: await measure(timeDoorbell) }),
};

const BY_REQUEST: typeof PARTS = {
  // These two need ntfy.
  notify: async () => ({ Result: await measure(timeNotifications) }),
  signal: async () => ({ Result: await measure(timeSignal) }),
  small: async () => ({ 10: await everything(10) }),
  large: async () => ({ '100,000': await everything(100_000) }),
  'store-small': () => measureTeam(10, timeStore),
  'teamwork-small': () => measureTeam(1000, timeTeamwork),
  joining: async () => ({ ...(await joining(100_000)), ...(await joining(1_000_000)) }),
  'joining-large': () => joining(100_000),
  'page-small': async () => ({ '1,000': await measure((world, column) => timeTheBoard(world, 1000, column)) }),
  million: async () => ({ '1,000,000': await everyday({ messages: 1_000_000 }) }),
};

const asked = process.argv.slice(2);
try {
  for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
    const part = PARTS[name] ?? BY_REQUEST[name];
    if (!part) throw new Error(`The parts are ${Object.keys({ ...PARTS, ...BY_REQUEST }).join(', ')}.`);
    printTable(name, await part());
  }
} finally {
  for (const { world } of teams.values()) await world.close();
}
