import type { Harness } from './harness.ts';
import { PLUGIN_HOOKS, pluginsIn } from './plugin-json.ts';
import { runsProgram } from './program.ts';
import { MCP_SERVER, type Scope } from './settings.ts';

const FOLDERS: Record<Scope, string> = { user: '.pi/agent', project: '.pi' };

export const pi: Harness = {
  name: 'pi',
  title: 'pi',
  command: 'pi',
  // It rewrites its whole command line to `pi` once it has started.
  runs: runsProgram(/(?:^|\/)(?:pi|pi-coding-agent\/dist\/(?:bundle\/)?cli\.js)$/),
  markerVariables: ['PI_SESSION_ID'],
  sessionVariable: 'PI_SESSION_ID',
  wokenByPlugin: true,
  hooks: PLUGIN_HOOKS,

  settings: {
    folder: FOLDERS.user,
    folderVariable: 'PI_CODING_AGENT_DIR',
    skillsFolder: '.agents/skills',
    entries: ({ scope, server }) => [
      {
        file: `${FOLDERS[scope]}/mcp.json`,
        path: ['mcpServers', MCP_SERVER],
        kind: 'value',
        // Otherwise the model can reach the tools only from a script.
        value: { ...server, exposure: 'direct' },
      },
    ],
    additions: (scope) => pluginsIn(`${FOLDERS[scope]}/extensions/mailbox`, { 'index.js': 'pi.mjs' }),
  },
};
