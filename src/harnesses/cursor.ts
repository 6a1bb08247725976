import { editCall } from './edit-json.ts';
import type { GuardProtocol, Harness, HookCall, HookMoment } from './harness.ts';
import { lookUp, stringIn } from './hook-json.ts';
import { runsProgram } from './program.ts';
import { GUARD_TIMEOUT_SECONDS, HOOK_TIMEOUT_SECONDS, type Launch, MCP_SERVER, type Setting } from './settings.ts';

const MOMENTS: Record<string, HookMoment> = {
  sessionStart: 'start',
  beforeSubmitPrompt: 'prompt',
  stop: 'turn-end',
  sessionEnd: 'end',
};

function read(event: string, payload: Record<string, unknown>): HookCall {
  // Do not continue a turn that the user stopped, or that failed.
  const cutShort = event === 'stop' && (payload.status === 'aborted' || payload.status === 'error');
  return {
    moment: cutShort ? 'idle' : lookUp(MOMENTS, event),
    session: stringIn(payload.conversation_id),
    // The user's hooks run in ~/.cursor, not in the project.
    cwd: Array.isArray(payload.workspace_roots) ? stringIn(payload.workspace_roots[0]) : undefined,
    continued: typeof payload.loop_count === 'number' && payload.loop_count > 0,
  };
}

const GUARD: GuardProtocol = {
  event: 'preToolUse',
  read(payload) {
    const { session, cwd } = read(GUARD.event, payload);
    return { ...editCall(payload), session, cwd: stringIn(payload.cwd) ?? cwd };
  },
  refuse: (text) => ({ permission: 'deny', user_message: text, agent_message: text }),
};

function answer(event: string, text: string): object {
  if (event === 'stop') return { followup_message: text };
  return event === 'beforeSubmitPrompt' ? { continue: true, additional_context: text } : { additional_context: text };
}

/** Pre-approves our tools in Cursor's CLI. A project list, or a list for the editor, could replace the user's own. */
const APPROVAL: Setting[] = [
  { file: '.cursor/cli-config.json', path: ['version'], kind: 'default', value: 1 },
  { file: '.cursor/cli-config.json', path: ['permissions', 'allow'], kind: 'item', value: `Mcp(${MCP_SERVER}:*)` },
];

function entries({ scope, hook, guard, server }: Launch): Setting[] {
  const file = '.cursor/hooks.json';
  return [
    { file, path: ['version'], kind: 'default', value: 1 },
    ...Object.keys(MOMENTS).map(
      (event): Setting => ({
        file,
        path: ['hooks', event],
        kind: 'item',
        // By default Cursor lets a hook continue five turns, and a worker may have more tasks than that.
        value: { command: hook(event), timeout: HOOK_TIMEOUT_SECONDS, ...(event === 'stop' && { loop_limit: null }) },
      }),
    ),
    {
      file,
      path: ['hooks', GUARD.event],
      kind: 'item',
      value: { command: guard(GUARD.event), matcher: 'Write|Delete', timeout: GUARD_TIMEOUT_SECONDS },
    },
    { file: '.cursor/mcp.json', path: ['mcpServers', MCP_SERVER], kind: 'value', value: server },
    ...(scope === 'user' ? APPROVAL : []),
  ];
}

export const cursor: Harness = {
  name: 'cursor',
  title: 'Cursor',
  command: 'cursor-agent',
  runs: runsProgram(/(?:^|\/)cursor-agent(?:\/versions\/[^/]+\/index\.js)?$/),
  markerVariables: ['CURSOR_AGENT'],
  enterPauseMs: 300,

  // From the Cyclops project's captures of Cursor's CLI 2026.07.23.
  layout: {
    evidence: 'inferred',
    prompt: /^ {2}→(?: |$)/,
    indent: 4,
    // The approval menu has the same glyph, but no blank row above it and no footer.
    frame: { above: /\n(?: ▄+)?\n$/, below: /^(?: ▀+)?\n*(?: {2}[^╭│╰\n].*(?:\n+|$))+$/ },
    placeholder: /^(?:Plan,search,buildanything|Addafollow-up)(?:ctrl\+ctostop)?$/,
    busyHint: 'ctrl+c to stop',
    working: [{ above: /(?:^|\n) [⠀-⣿]{2} .*\n(?: {2}.*\n)*\n*(?: ▄+\n)?$/ }],
    blocked: [],
    dialogs: [{ above: /^ {2}→ .*\(y\)/m }, { above: /\(esc\s+or\s+n\)\s*$/ }, { above: /^ *│ +▶ /m }],
  },

  hooks: { events: Object.keys(MOMENTS), read, answer, guard: GUARD },

  settings: { folder: '.cursor', skillsFolder: '.cursor/skills', toolsNamedIn: '.cursor/mcp.json', entries },
};
