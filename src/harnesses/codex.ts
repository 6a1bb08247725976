import { editCall, permissionDenied } from './edit-json.ts';
import type { Harness, HookMoment } from './harness.ts';
import { addedContext, continuation, hookCall, lookUp } from './hook-json.ts';
import type { Sign } from './layout.ts';
import { programArguments, runsProgram } from './program.ts';
import { SERVER_VARIABLES, TOKEN_VARIABLES } from './server-variables.ts';
import {
  GUARD_TIMEOUT_SECONDS,
  HOOK_TIMEOUT_SECONDS,
  hookSetting,
  type Launch,
  MCP_SERVER,
  type Setting,
} from './settings.ts';

const MOMENTS: Record<string, HookMoment> = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'turn-end',
  PermissionRequest: 'blocked',
  Interrupt: 'idle',
  SessionEnd: 'end',
};

/** The longest timeout that Codex allows for `Interrupt` and `SessionEnd` hooks. */
const PARTING_TIMEOUT_SECONDS = 3;

const BEFORE_EDIT = 'PreToolUse';

function entries({ hook, guard, server }: Launch): Setting[] {
  const file = '.codex/hooks.json';
  return [
    ...Object.entries(MOMENTS).map(([event, moment]) => {
      const timeout = moment === 'idle' || moment === 'end' ? PARTING_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS;
      return hookSetting(file, event, { command: hook(event), timeout });
    }),
    hookSetting(file, BEFORE_EDIT, { command: guard(BEFORE_EDIT), timeout: GUARD_TIMEOUT_SECONDS }, 'apply_patch'),
    {
      file: '.codex/config.toml',
      path: ['mcp_servers', MCP_SERVER],
      kind: 'value',
      value: {
        ...server,
        // Codex starts an MCP server with a bare environment.
        env_vars: [...SERVER_VARIABLES, ...TOKEN_VARIABLES],
        default_tools_approval_mode: 'approve',
        tool_timeout_sec: 300,
      },
    },
  ];
}

const runs = runsProgram(
  /(?:^|\/)(?:codex(?:-\w+-(?:unknown-linux-\w+|apple-darwin))?|@openai\/codex\/bin\/codex\.js)$/,
);

const TRUST_HOOKS = 'Codex skips new hooks until you trust them: accept them when it next starts, or in /hooks.';

const ACTION_REQUIRED: Sign = { title: /^\[ . \] Action Required/ };

export const codex: Harness = {
  name: 'codex',
  title: 'Codex',
  command: 'codex',
  runs,
  sharesProcess: (args) => runs(args) && programArguments(args).includes('app-server'),
  markerVariables: ['CODEX_THREAD_ID'],
  sessionVariable: 'CODEX_THREAD_ID',
  writesThroughMcp: true,
  queueArguments: (session, text) => ['queue', '--thread', session, '--message', text],
  enterPauseMs: 50,

  // Codex 0.177.4. The title and the status line quote the first prompt, so only the title's start is read.
  layout: {
    evidence: 'measured',
    prompt: /^›(?: |$)/,
    indent: 2,
    // Without colour, the borders are blank rows.
    frame: { above: /(?:^|\n)(?:─.*)?\n$/, below: /^(?:─.*)?(?:\n(?: {2}.*)?)*$/ },
    inactiveGlyph: (glyph) => glyph.dim || glyph.inverse,
    scrollArrow: '↑',
    working: [
      { title: /^[⠁-⣿] / },
      { hints: /esc to interrupt/ },
      { above: /(?:^|\n)[•◦] .*\(\d[\dhms ]* • esc(?: to interrupt\).*|.*…)\n\n(?:─.*)?\n$/ },
    ],
    blocked: [ACTION_REQUIRED, { hints: /^(?:Press enter|enter|reverse-i-search)\b/ }],
    dialogs: [
      ACTION_REQUIRED,
      { above: /^› \d+\. /m },
      { above: /\besc\s+(?:to\s+)?(?:go\s+)?(?:back|cancel|close)\s*$/ },
    ],
  },

  hooks: {
    events: Object.keys(MOMENTS),
    read: (event, payload) => hookCall(lookUp(MOMENTS, event), payload),
    answer: (event, text) => (event === 'Stop' ? continuation(text) : addedContext(event, text)),
    guard: { event: BEFORE_EDIT, read: editCall, refuse: permissionDenied },
  },

  settings: {
    folder: '.codex',
    folderVariable: 'CODEX_HOME',
    skillsFolder: '.agents/skills',
    entries,
    nextStep: { user: TRUST_HOOKS, project: TRUST_HOOKS },
  },
};
