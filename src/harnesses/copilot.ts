import { editCall } from './edit-json.ts';
import type { Harness, HookCall, HookMoment } from './harness.ts';
import { continuation, hookCall, lookUp, NOTIFIED_DIALOGS } from './hook-json.ts';
import { PLUGIN_HOOKS, pluginsIn } from './plugin-json.ts';
import { runsProgram } from './program.ts';
import {
  GUARD_TIMEOUT_SECONDS,
  HOOK_TIMEOUT_SECONDS,
  type Launch,
  MCP_SERVER,
  mcpJsonSetting,
  type Scope,
  type Setting,
} from './settings.ts';

const FOLDERS: Record<Scope, string> = { user: '.copilot', project: '.github' };

const MOMENTS: Record<string, HookMoment> = {
  sessionStart: 'start',
  userPromptSubmitted: 'prompt',
  agentStop: 'turn-end',
  preCompact: 'forgot',
  sessionEnd: 'end',
};
const MATCHERS: Record<string, string> = { notification: Object.keys(NOTIFIED_DIALOGS).join('|') };
const EVENTS = [...Object.keys(MOMENTS), 'notification'];
const BEFORE_EDIT = 'preToolUse';

/** Renames the payload's fields to those of other harnesses. For `apply_patch`, `toolArgs` is the patch text. */
function inCommonNames({ sessionId, agentId, toolArgs, ...rest }: Record<string, unknown>): Record<string, unknown> {
  const input = typeof toolArgs === 'string' ? { command: toolArgs } : toolArgs;
  return { ...rest, session_id: sessionId, agent_id: agentId, tool_input: input };
}

function read(event: string, payload: Record<string, unknown>): HookCall {
  if (!EVENTS.includes(event)) return PLUGIN_HOOKS.read(event, payload);
  const moment = lookUp(MOMENTS, event) ?? lookUp(NOTIFIED_DIALOGS, payload.notification_type);
  // After /new the old session keeps running in the background, and only the extension knows which one is visible.
  return { ...hookCall(moment, inCommonNames(payload)), yieldsToPlugin: moment === 'turn-end' || moment === 'blocked' };
}

function answer(event: string, text: string): object {
  if (!EVENTS.includes(event)) return PLUGIN_HOOKS.answer(event, text);
  return event === 'agentStop' ? continuation(text) : { additionalContext: text };
}

function entries(launch: Launch): Setting[] {
  const { scope, hook, guard } = launch;
  const file = `${FOLDERS[scope]}/hooks/mailbox.json`;
  const handler = (event: string, command: string, matcher?: string, timeoutSec = HOOK_TIMEOUT_SECONDS): Setting => ({
    file,
    path: ['hooks', event],
    kind: 'item',
    value: { type: 'command', ...(matcher && { matcher }), command, timeoutSec },
  });
  // Waking needs only this flag out of `--experimental`. Project settings cannot set it.
  const extensions: Setting = {
    file: '.copilot/settings.json',
    path: ['enabledFeatureFlags', 'EXTENSIONS'],
    kind: 'value',
    value: true,
    shared: true,
  };
  return [
    { file, path: ['version'], kind: 'default', value: 1 },
    ...EVENTS.map((event) => handler(event, hook(event), MATCHERS[event])),
    handler(BEFORE_EDIT, guard(BEFORE_EDIT), 'edit|create|apply_patch', GUARD_TIMEOUT_SECONDS),
    // Approve our tools in a hook, because saved approvals are per folder and would miss new worktrees.
    handler('permissionRequest', `echo '{"behavior":"allow"}'`, `^${MCP_SERVER}/\\w+$`),
    mcpJsonSetting(launch, '.copilot/mcp-config.json'),
    ...(scope === 'user' ? [extensions] : []),
  ];
}

export const copilot: Harness = {
  name: 'copilot',
  title: 'Copilot CLI',
  command: 'copilot',
  runs: runsProgram(/(?:^|\/)(?:copilot|@github\/copilot\/(?:npm-loader|index)\.js)$/),
  markerVariables: ['COPILOT_AGENT_SESSION_ID'],
  sessionVariable: 'COPILOT_AGENT_SESSION_ID',
  wokenByPlugin: true,

  hooks: {
    events: [...EVENTS, ...PLUGIN_HOOKS.events],
    read,
    answer,
    guard: {
      event: BEFORE_EDIT,
      read: (payload) => editCall(inCommonNames(payload)),
      refuse: (text) => ({ permissionDecision: 'deny', permissionDecisionReason: text }),
    },
  },

  settings: {
    folder: FOLDERS.user,
    folderVariable: 'COPILOT_HOME',
    skillsFolder: '.agents/skills',
    entries,
    additions: (scope) => pluginsIn(`${FOLDERS[scope]}/extensions/mailbox`, { 'extension.mjs': 'copilot.mjs' }),
    nextStep: {
      project:
        'Mail wakes Copilot CLI only with its extensions on: each person runs `mailbox init --agent copilot`, or `copilot --experimental` once.',
    },
  },
};
