// Stands in for OpenCode, Copilot CLI or pi, whichever it is started as, and runs the plugins that `init --agent` wrote.
// The test calls its actions over IPC. test/agents runs the same plugins in the real programs.
import { EventEmitter } from 'node:events';
import { basename, join } from 'node:path';

const load = async (path) => (await import(join(process.env.HOME, path))).default;
const tell = (text, more) => process.send({ heard: { text, ...more } });

async function pi() {
  let handlers;
  let sessions = 0;
  const context = { mode: 'tui', cwd: process.cwd(), sessionManager: { getSessionId: () => `s${sessions}` } };
  const fire = async (name, event = {}) => handlers[name](event, context);
  const sendMessage = ({ content }, options) => tell(content, options?.triggerTurn && { wakes: `s${sessions}` });
  async function newSession() {
    if (handlers) await fire('session_shutdown', { reason: 'new' });
    sessions++;
    handlers = {};
    const on = (name, handler) => Object.assign(handlers, { [name]: handler });
    (await load('.pi/agent/extensions/mailbox/index.js'))({ on, sendMessage });
    await fire('session_start');
  }
  await newSession();
  return {
    newSession,
    prompt: () => fire('before_agent_start').then(() => fire('agent_start')),
    ask: () => fire('ui_prompt_start'),
    async endTurn() {
      const next = await fire('agent_before_settle', { entries: [], outcome: 'completed' });
      return next ? tell(next.entries[0].content, { wakes: `s${sessions}` }) : fire('agent_settled');
    },
    edit: async (path) => (await fire('tool_call', { toolName: 'write', input: { path } }))?.reason,
  };
}

async function opencode() {
  const events = new EventEmitter();
  const now = { status: 'idle', dialogs: [], sessions: 1 };
  const node = (children, more) => ({ getChildren: () => children, ...more });
  const box = node([node([], { traits: { role: 'prompt' } }), node([node([], { plainText: 'Plan' })])]);
  box.getChildren()[0].parent = box;
  const route = { navigate: (name, params) => Object.assign(route, { current: { name, params } }) };
  route.navigate('session', { sessionID: 's1' });
  const session = {
    get: async () => ({ data: {} }),
    create: async () => ({ data: { id: `s${++now.sessions}` } }),
    promptAsync: async ({ sessionID, agent, parts }) => tell(parts[0].text, { wakes: sessionID, agent }),
  };
  const client = { session, app: { agents: async () => ({ data: [{ name: 'build' }, { name: 'plan' }] }) } };
  const hooks = await (await load('.config/opencode/plugins/mailbox.js')).server({ client, directory: process.cwd() });
  await (await load('.config/opencode/plugins/mailbox-tui.mjs')).tui({
    client,
    route,
    event: events,
    renderer: { root: node([box]) },
    lifecycle: { onDispose: () => {} },
    state: {
      ready: true,
      path: { directory: process.cwd() },
      provider: [],
      session: {
        get: () => ({}),
        messages: () => [],
        status: () => ({ type: now.status }),
        permission: () => now.dialogs,
        question: () => [],
      },
    },
  });
  return {
    newSession: () => route.navigate('home'),
    async prompt() {
      const parts = [{ id: 'prt_1' }];
      await hooks['chat.message']({ sessionID: 's1' }, { message: {}, parts });
      now.status = 'busy';
      if (parts[1]) tell(parts[1].text);
    },
    ask() {
      now.dialogs = [{}];
      events.emit('permission.asked', { properties: { sessionID: 's1' } });
    },
    endTurn() {
      Object.assign(now, { status: 'idle', dialogs: [] });
      events.emit('session.idle');
    },
    edit: (filePath) =>
      hooks['tool.execute.before']({ tool: 'edit', sessionID: 's1' }, { args: { filePath } }).catch((e) => e.message),
  };
}

/** The test's stand-in for its SDK calls `globalThis.joinSession`. */
async function copilot() {
  const events = new EventEmitter();
  let sessions = 0;
  const sendRequest = async (method, { sessionId, prompt }) =>
    method === 'session.send' ? tell(prompt, { wakes: sessionId }) : { sessionId: `s${sessions}` };
  globalThis.joinSession = () => {
    const sessionId = `s${sessions}`;
    return { sessionId, connection: { sendRequest }, on: (handler) => events.on(sessionId, handler) };
  };
  const fire = (type, data) => events.emit(`s${sessions}`, { type, data });
  const newSession = () => load(`.copilot/extensions/mailbox/extension.mjs?${++sessions}`);
  await newSession();
  return {
    newSession,
    prompt: () => fire('assistant.turn_start'),
    ask: () => fire('hook.start', { input: { notificationType: 'permission_prompt' } }),
    endTurn: () => fire('assistant.idle'),
  };
}

const actions = await { pi, opencode, copilot }[basename(process.argv[1])]();
process.on('message', async ([action, input]) => process.send({ result: (await actions[action](input)) ?? null }));
process.send({ result: 'ready' });
