// Codex's daemon runs every session, and its hooks do not say which terminal shows a session. But each terminal runs an
// MCP server, `codex_tui`, on its own loopback port, and the daemon reports that port for each session.
// Measured on Codex 0.177.4. This is not a public interface, so every failure returns undefined.
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import WebSocket from 'ws';
import { packageVersion } from '../system/package.ts';

type Ask = <Result>(method: string, params: object) => Promise<Result | undefined>;

interface Thread {
  ephemeral?: boolean;
  parentThreadId?: string | null;
  threadSource?: string | null;
}

const ANSWER_TIMEOUT_MS = 2000;

async function askDaemon<T>(env: NodeJS.ProcessEnv, work: (ask: Ask) => Promise<T>): Promise<T | undefined> {
  const home = env.CODEX_HOME || join(env.HOME ?? '', '.codex');
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  let socket: WebSocket | undefined;
  try {
    // Resolve the symlink, whose own path may exceed the length limit for sockets.
    const path = realpathSync(join(home, 'app-server-control', 'app-server-control.sock'));
    const daemon = new WebSocket('ws://localhost/', {
      createConnection: () => connect(path),
      perMessageDeflate: false,
    });
    socket = daemon.on('error', () => {});
    daemon.on('message', (text) => {
      const { id, method, result } = parseMessage(String(text));
      if (!method) daemon.emit(`answer ${id}`, result);
    });
    await once(daemon, 'open', { signal });
    let id = 0;
    const ask: Ask = async (method, params) => {
      daemon.send(JSON.stringify({ id: ++id, method, params }));
      return (await once(daemon, `answer ${id}`, { signal }))[0];
    };
    const clientInfo = { name: 'git-mailbox', version: packageVersion() };
    await ask('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    daemon.send(JSON.stringify({ method: 'initialized' }));
    return await work(ask);
  } catch {
    return undefined;
  } finally {
    socket?.terminate();
  }
}

function parseMessage(text: string): { id?: number; method?: string; result?: unknown } {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

async function portOf(ask: Ask, threadId: string): Promise<number | undefined> {
  // Without `serverName`, this would start the session's other servers.
  const servers = await ask<{ data: { httpOrigin?: string }[] }>('mcpServerStatus/list', {
    threadId,
    serverName: 'codex_tui',
  });
  return Number(/:(\d+)$/.exec(servers?.data[0]?.httpOrigin ?? '')?.[1]) || undefined;
}

/** The port of the terminal that last opened this session. That terminal may have exited since. */
export function terminalPortOf(env: NodeJS.ProcessEnv, session: string): Promise<number | undefined> {
  return askDaemon(env, (ask) => portOf(ask, session));
}

/** False for a subagent or a side chat, which share the terminal's port with the main conversation. */
async function isConversation(ask: Ask, threadId: string): Promise<boolean> {
  const { thread } = (await ask<{ thread: Thread }>('thread/read', { threadId })) ?? {};
  return !thread?.ephemeral && !thread?.parentThreadId && (thread?.threadSource ?? 'user') === 'user';
}

/** The conversations that the terminal on `port` has open, or recently left. */
export function sessionsOnPort(env: NodeJS.ProcessEnv, port: number): Promise<string[] | undefined> {
  return askDaemon(env, async (ask) => {
    const loaded = await ask<{ data: string[] }>('thread/loaded/list', {});
    const sessions: string[] = [];
    for (const id of loaded?.data ?? []) {
      if ((await portOf(ask, id)) === port && (await isConversation(ask, id))) sessions.push(id);
    }
    return sessions;
  });
}
