import type { Harness } from './harness.ts';
import { PLUGIN_HOOKS, pluginsIn } from './plugin-json.ts';
import { runsProgram } from './program.ts';
import { MCP_SERVER, type Scope } from './settings.ts';

const FOLDERS: Record<Scope, string> = { user: '.config/opencode', project: '.opencode' };
/** OpenCode's server loads every `.js` file in `plugins`. The `.mjs` extension keeps this one for `tui.json` alone. */
const TERMINAL_PLUGIN = 'mailbox-tui.mjs';

export const opencode: Harness = {
  name: 'opencode',
  title: 'OpenCode',
  command: 'opencode',
  runs: runsProgram(/(?:^|\/)\.?opencode(?:\.exe)?$/),
  markerVariables: ['OPENCODE_PID'],
  wokenByPlugin: true,
  hooks: PLUGIN_HOOKS,

  settings: {
    folder: '.config',
    folderVariable: 'XDG_CONFIG_HOME',
    skillsFolder: '.agents/skills',
    entries: ({ scope, server }) => [
      {
        file: `${FOLDERS[scope]}/opencode.json`,
        path: ['mcp', MCP_SERVER],
        kind: 'value',
        value: { type: 'local', command: [server.command, ...server.args] },
      },
      { file: `${FOLDERS[scope]}/tui.json`, path: ['plugin'], kind: 'item', value: `./plugins/${TERMINAL_PLUGIN}` },
    ],
    additions: (scope) =>
      pluginsIn(`${FOLDERS[scope]}/plugins`, { 'mailbox.js': 'opencode.mjs', [TERMINAL_PLUGIN]: 'opencode-tui.mjs' }),
  },
};
