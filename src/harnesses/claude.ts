import { editCall, permissionDenied } from './edit-json.ts';
import type { Harness, HookMoment } from './harness.ts';
import { addedContext, hookCall, lookUp, NOTIFIED_DIALOGS } from './hook-json.ts';
import { runsProgram } from './program.ts';
import {
  GUARD_TIMEOUT_SECONDS,
  HOOK_TIMEOUT_SECONDS,
  hookSetting,
  type Launch,
  MCP_SERVER,
  mcpJsonSetting,
  type Setting,
} from './settings.ts';

const MOMENTS: Record<string, HookMoment> = {
  SessionStart: 'start',
  UserPromptSubmit: 'prompt',
  Stop: 'turn-end',
  PermissionRequest: 'blocked',
  SessionEnd: 'end',
};
const NOTIFICATIONS: Record<string, HookMoment> = { idle_prompt: 'idle', ...NOTIFIED_DIALOGS };
const EVENTS = [...Object.keys(MOMENTS), 'Notification'];

/** Not a Claude Code event: our name for the async hook that waits for mail after `SessionStart` and `Stop`. */
const REWAKE = 'Rewake';
/** Three weeks, close to the longest delay that a JavaScript timer allows. */
const REWAKE_TIMEOUT_SECONDS = 21 * 24 * 60 * 60;
/** `claude -p` runs async hooks in the foreground, so it would hang until mail came. */
const ONLY_AT_A_TERMINAL = '[ "$CLAUDE_CODE_ENTRYPOINT" = cli ] || exit 0';

const BEFORE_EDIT = 'PreToolUse';
const EDITING_TOOLS = 'Edit|MultiEdit|Write|NotebookEdit';

/**
 * Cursor and Copilot CLI also run Claude Code's hooks, and those calls must be ignored. A Claude Code started by
 * Copilot inherits `COPILOT_CLI`, but its payloads have no `timestamp`.
 */
function isFromAnother(payload: Record<string, unknown>, env?: NodeJS.ProcessEnv): boolean {
  return 'cursor_version' in payload || (Boolean(env?.COPILOT_CLI) && 'timestamp' in payload);
}

function momentOf(event: string, payload: Record<string, unknown>): HookMoment | undefined {
  if (event === REWAKE) return 'rewake';
  return event === 'Notification' ? lookUp(NOTIFICATIONS, payload.notification_type) : lookUp(MOMENTS, event);
}

function entries(launch: Launch): Setting[] {
  const { hook, guard } = launch;
  const file = '.claude/settings.json';
  const waiter = {
    command: `${ONLY_AT_A_TERMINAL}; ${hook(REWAKE)}`,
    asyncRewake: true,
    timeout: REWAKE_TIMEOUT_SECONDS,
  };
  return [
    ...EVENTS.map((event) => hookSetting(file, event, { command: hook(event), timeout: HOOK_TIMEOUT_SECONDS })),
    ...['SessionStart', 'Stop'].map((event) => hookSetting(file, event, waiter)),
    hookSetting(file, BEFORE_EDIT, { command: guard(BEFORE_EDIT), timeout: GUARD_TIMEOUT_SECONDS }, EDITING_TOOLS),
    { file, path: ['permissions', 'allow'], kind: 'item', value: `mcp__${MCP_SERVER}` },
    mcpJsonSetting(launch, '.claude.json'),
  ];
}

export const claude: Harness = {
  name: 'claude',
  title: 'Claude Code',
  command: 'claude',
  runs: runsProgram(/(?:^|\/)(?:claude(?:\.exe)?|claude\/versions\/[\d.]+|@anthropic-ai\/claude-code\/cli\.js)$/),
  markerVariables: ['CLAUDECODE'],
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  enterPauseMs: 50,

  // Claude Code 2.1.358. The transcript is indented by two columns, and a dialog by one.
  layout: {
    evidence: 'measured',
    // The live prompt has a no-break space after the glyph. Past prompts and menus have an ordinary one.
    prompt: /^❯(?:\u00a0|$)/,
    indent: 2,
    frame: { above: /(?:^|\n)─.*\n$/, below: /^─.*(?:\n(?: {2}.*)?)*$/ },
    busyGlyph: (glyph) => glyph.grey || glyph.dim,
    scrolled: /^─+ ↑ \d+ more/,
    placeholder: /^Try".*["…]$/,
    blankWhenEmpty: true,
    empty: { below: /(?:^ {2}|· )(?:\? for shortcuts|← for agents)/m },
    working: [
      // A custom status line hides the footer, so check the title's spinner: braille before 2.1.228. Ignore `✳`.
      { title: /^[◐-◓⠁-⣿] / },
      { below: /(?:^ {2}|· )esc(?: to interrupt|[ a-z]*…)/m },
      // The spinner. A finished turn leaves the same glyph before "Baked for 3s".
      { above: /(?:^|\n)[·✢✳✶✻✽*] (?!\S+ for \d).*….*\n(?:(?: .*)?\n)*─.*\n$/ },
    ],
    blocked: [
      { above: /(?:^|\n)─+\n [A-Z☐←].*\n(?:(?:[ ╌].*)?\n)*─.*\n$/ },
      { above: /\n(?: [↑↓].*)?\n {2}Send or clear.*\n(?: .*)?\n─.*\n$/ },
      { below: /^ {2}(?:search prompts|no matching prompt):/m },
    ],
    dialogs: [{ above: /^ ?❯ \d+\. /m }, { above: /esc\s+to\s+(?:cancel|close|exit|reject)(?:.*\n){1,3}\s*$/i }],
  },

  hooks: {
    events: [...EVENTS, REWAKE],
    read: (event, payload, env) =>
      hookCall(isFromAnother(payload, env) ? undefined : momentOf(event, payload), payload),
    // At `Stop`, added context also continues the turn, without the error label that `decision: block` gets.
    answer: addedContext,
    guard: {
      event: BEFORE_EDIT,
      read: (payload, env) => (isFromAnother(payload, env) ? undefined : editCall(payload)),
      refuse: permissionDenied,
    },
  },

  settings: {
    folder: '.claude',
    folderVariable: 'CLAUDE_CONFIG_DIR',
    skillsFolder: '.claude/skills',
    toolsNamedIn: '.claude/settings.json',
    entries,
  },
};
