import type { Command } from './command.ts';

/** In the order of the help. Each is loaded only when it is run. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  init: () => import('./commands/init.ts'),
  register: () => import('./commands/register.ts'),
  attach: () => import('./commands/attach.ts'),
  seats: () => import('./commands/seats.ts'),
  whoami: () => import('./commands/whoami.ts'),
  retire: () => import('./commands/retire.ts'),
  track: () => import('./commands/track.ts'),
  key: () => import('./commands/key.ts'),
  status: () => import('./commands/status.ts'),
  doctor: () => import('./commands/doctor.ts'),
  uninstall: () => import('./commands/uninstall.ts'),
  send: () => import('./commands/send.ts'),
  reply: () => import('./commands/reply.ts'),
  retract: () => import('./commands/retract.ts'),
  inbox: () => import('./commands/inbox.ts'),
  list: () => import('./commands/list.ts'),
  tray: () => import('./commands/tray.ts'),
  read: () => import('./commands/read.ts'),
  claim: () => import('./commands/claim.ts'),
  ack: () => import('./commands/ack.ts'),
  delete: () => import('./commands/delete.ts'),
  show: () => import('./commands/show.ts'),
  history: () => import('./commands/history.ts'),
  search: () => import('./commands/search.ts'),
  messages: () => import('./commands/messages.ts'),
  log: () => import('./commands/log.ts'),
  await: () => import('./commands/await.ts'),
  watch: () => import('./commands/watch.ts'),
  wait: () => import('./commands/wait.ts'),
  sync: () => import('./commands/sync.ts'),
  wake: () => import('./commands/wake.ts'),
  hook: () => import('./commands/hook.ts'),
  mcp: () => import('./commands/mcp.ts'),
  ui: () => import('./commands/ui.ts'),
  courier: () => import('./commands/courier.ts'),
  completion: () => import('./commands/completion.ts'),
};

export async function loadCommands(): Promise<[string, Command][]> {
  return Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]): Promise<[string, Command]> => [name, (await load()).command]),
  );
}
