import type { Command } from './command.ts';

type Group = () => Promise<{ COMMANDS: Record<string, Command> }>;

const inbox: Group = () => import('./commands/inbox.ts');
const reading: Group = () => import('./commands/reading.ts');
const sending: Group = () => import('./commands/sending.ts');
const waiting: Group = () => import('./commands/waiting.ts');
const teamwork: Group = () => import('./commands/teamwork.ts');
const roster: Group = () => import('./commands/roster.ts');
const clone: Group = () => import('./commands/clone.ts');
const agents: Group = () => import('./commands/agents.ts');
const hook: Group = () => import('./commands/hook.ts');
const servers: Group = () => import('./commands/servers.ts');
const review: Group = () => import('./commands/review.ts');
const setup: Group = () => import('./commands/setup.ts');

/** The slowest to load come last. */
const GROUPS = [inbox, reading, sending, waiting, teamwork, roster, clone, agents, hook, servers, review, setup];

/** Loads groups only until one has the command, since loading takes longer than most commands. */
export async function findCommand(name: string): Promise<Command | undefined> {
  for (const load of GROUPS) {
    const { COMMANDS } = await load();
    if (Object.hasOwn(COMMANDS, name)) return COMMANDS[name];
  }
  return undefined;
}

export async function loadCommands(): Promise<[string, Command][]> {
  const groups = await Promise.all(GROUPS.map((load) => load()));
  return groups.flatMap(({ COMMANDS }) => Object.entries(COMMANDS));
}
