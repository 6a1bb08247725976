// installed-by: git-mailbox
// OpenCode's server plugin: it tells the agent its seat and its mail, and guards reserved files.
import { callHook } from './mailbox-hook.mjs';

const EDITING_TOOLS = ['edit', 'multiedit', 'write', 'apply_patch'];

async function server({ client, directory }) {
  const briefed = new Set();
  const call = (event, sessionID, more) =>
    callHook('opencode', event, { session_id: sessionID, cwd: directory, ...more });
  const isSubagent = async (id) =>
    Boolean((await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID);

  return {
    async 'chat.message'({ sessionID }, { message, parts }) {
      if (parts.length === 0 || (await isSubagent(sessionID))) return;
      // The prompt comes first, so that the agent never counts as idle in between.
      const news = await call('prompt', sessionID);
      const briefing = briefed.has(sessionID) ? undefined : await call('start', sessionID);
      briefed.add(sessionID);
      const text = [briefing, news].filter(Boolean).join('\n');
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    },

    async event({ event }) {
      if (event.type === 'session.compacted') briefed.delete(event.properties.sessionID);
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }) {
      if (!EDITING_TOOLS.includes(tool)) return;
      const reason = await call('edit', sessionID, { tool_input: { path: args?.filePath, command: args?.patchText } });
      if (reason) throw new Error(reason);
    },
  };
}

export default { id: 'git-mailbox', server };
