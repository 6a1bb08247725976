import { editCall } from './edit-json.ts';
import type { Harness, HookMoment } from './harness.ts';
import { addedContext, continuation, hookCall, lookUp } from './hook-json.ts';
import type { Sign } from './layout.ts';
import { runsProgram } from './program.ts';
import { SERVER_VARIABLES } from './server-variables.ts';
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
  BeforeAgent: 'prompt',
  AfterAgent: 'turn-end',
  PreCompress: 'forgot',
  SessionEnd: 'end',
};
const NOTIFICATIONS: Record<string, HookMoment> = { ToolPermission: 'blocked' };
/** The `auto` trigger fires before every model request, even when nothing is compressed. */
const MATCHERS: Record<string, string> = { PreCompress: 'manual' };
const EVENTS = [...Object.keys(MOMENTS), 'Notification'];
const BEFORE_EDIT = 'BeforeTool';
const EDITING_TOOLS = '^(write_file|replace)$';

/** Gemini CLI hides variables with such names from MCP servers, unless its settings allow them. */
const HIDDEN_VARIABLES = SERVER_VARIABLES.filter((name) => /KEY|AUTH|CERT/.test(name));

function momentOf(event: string, payload: Record<string, unknown>): HookMoment | undefined {
  // After /clear, Gemini CLI runs the start hook but discards its output.
  if (event === 'SessionStart' && payload.source === 'clear') return 'forgot';
  return event === 'Notification' ? lookUp(NOTIFICATIONS, payload.notification_type) : lookUp(MOMENTS, event);
}

function entries({ hook, guard, server }: Launch): Setting[] {
  const file = '.gemini/settings.json';
  // Timeouts are in milliseconds. Without a name, Gemini CLI shows the hook's whole command while it runs.
  const handler = { name: 'mailbox', timeout: HOOK_TIMEOUT_SECONDS * 1000 };
  return [
    ...EVENTS.map((event) => hookSetting(file, event, { command: hook(event), ...handler }, MATCHERS[event])),
    hookSetting(
      file,
      BEFORE_EDIT,
      { command: guard(BEFORE_EDIT), ...handler, timeout: GUARD_TIMEOUT_SECONDS * 1000 },
      EDITING_TOOLS,
    ),
    { file, path: ['mcpServers', MCP_SERVER], kind: 'value', value: { ...server, trust: true } },
    ...HIDDEN_VARIABLES.map(
      (value, index): Setting => ({
        file,
        path: ['security', 'environmentVariableRedaction', 'allowed'],
        kind: 'item',
        value,
        oursAfter: index > 0 ? HIDDEN_VARIABLES[0] : undefined,
      }),
    ),
  ];
}

const ACTION_REQUIRED: Sign = { title: /^✋/ };

export const gemini: Harness = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  runs: runsProgram(/(?:^|\/)(?:gemini|@google\/gemini-cli\/(?:bundle\/gemini|dist\/index)\.js)$/),
  markerVariables: ['GEMINI_CLI'],
  enterPauseMs: 150,

  // Gemini CLI 0.72.0. The transcript is indented by two columns or more, and status rows by one.
  layout: {
    evidence: 'measured',
    // `*` is auto-approve mode. `!` (shell mode) must not match, because a line typed there would be executed.
    prompt: /^ [>*](?: |$)/,
    indent: 3,
    // The borders are half blocks with true colour, lines with no colour, and otherwise shaded blank rows.
    frame: {
      above: /(?:^|\n)[─▄]*\n$/,
      below: /^(?:[─▀]+|(?: [^╭│╰\n].*)?)(?:\n(?: [^╭│╰\n].*)?)*$/,
    },
    maxRows: 10,
    placeholder: /^(?:Typeyourmessageor@path\/to\/file|Press'Esc'forNORMALmode\.)$/,
    working: [
      { title: /^[✦⏲]/ },
      // "Executing Hook" can stay on screen after the turn has ended.
      { above: /(?:^|\n) [⠁-⣿] (?!Executing Hook).*\n─+\n(?:(?: .*)?\n)*(?:[─▄]+\n)?$/ },
    ],
    blocked: [ACTION_REQUIRED],
    dialogs: [ACTION_REQUIRED, { above: /╰─+╯\s*$/ }, { above: /^ ?│ +● +\d+\. /m }],
  },

  hooks: {
    events: EVENTS,
    read: (event, payload) => hookCall(momentOf(event, payload), payload),
    answer: (event, text) => (event === 'AfterAgent' ? continuation(text) : addedContext(event, text)),
    guard: { event: BEFORE_EDIT, read: editCall, refuse: (reason) => ({ decision: 'deny', reason }) },
  },

  settings: {
    folder: '.gemini',
    homeVariable: 'GEMINI_CLI_HOME',
    skillsFolder: '.agents/skills',
    toolsNamedIn: '.gemini/settings.json',
    entries,
    // Gemini CLI ignores policies in a project.
    additions: (scope) =>
      scope === 'user'
        ? [{ name: 'policy', file: '.gemini/policies/mailbox.toml', template: 'gemini-policy.toml' }]
        : [],
    nextStep: {
      project: 'Gemini CLI asks before it loads a mail skill, until each person runs `mailbox init --agent gemini`.',
    },
  },
};
