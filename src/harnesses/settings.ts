export type Scope = 'user' | 'project';

export const MCP_SERVER = 'mailbox';
export const HOOK_TIMEOUT_SECONDS = 10;
export const GUARD_TIMEOUT_SECONDS = 5;

/** The commands with which a harness starts git-mailbox. */
export interface Launch {
  scope: Scope;
  /** The shell command for one of the harness's events. */
  hook(event: string): string;
  /** The shell command for the pre-edit event. It exits 0 even if git-mailbox fails. */
  guard(event: string): string;
  server: { command: string; args: string[] };
}

/** One entry that `init` adds to a harness's settings. */
export interface Setting {
  /** Relative to the home folder, or to the project root. */
  file: string;
  path: string[];
  value: unknown;
  /**
   * `value`: we own the key. `item`: we add one item to a shared list. `default`: we set the key only if it is missing.
   */
  kind: 'value' | 'item' | 'default';
  /** For a list item that the user may also have added: uninstall removes it only if it comes after this item. */
  oursAfter?: string;
  /** Another harness or the user may have added it too, so it is no evidence that this harness was set up. */
  shared?: boolean;
}

/** A file that `init` copies into a harness's folder. */
export interface Addition {
  name: 'plugin' | 'policy';
  /** Relative to the home folder, or to the project root. */
  file: string;
  /** From templates/. */
  template: string;
}

export interface Settings {
  /** The harness's own folder in the user's home. */
  folder: string;
  /** The environment variable that overrides `folder`. */
  folderVariable?: string;
  /** The environment variable that overrides the home folder for this harness. */
  homeVariable?: string;
  skillsFolder: string;
  /** The file to check for our MCP server. If absent, the agent is always told to use the MCP tools. */
  toolsNamedIn?: string;
  entries(launch: Launch): Setting[];
  additions?(scope: Scope): Addition[];
  /** What the user must still do in the harness. */
  nextStep?: Partial<Record<Scope, string>>;
}

/** An entry in the shape that Claude Code, Codex and Gemini CLI share. */
export function hookSetting(file: string, event: string, handler: object, matcher?: string): Setting {
  const value = { ...(matcher && { matcher }), hooks: [{ type: 'command', ...handler }] };
  return { file, path: ['hooks', event], kind: 'item', value };
}

/** Our server, for Claude Code or Copilot CLI. In a project both read `.mcp.json`. */
export function mcpJsonSetting({ scope, server }: Launch, usersFile: string): Setting {
  const place = scope === 'user' ? { file: usersFile } : { file: '.mcp.json', shared: true };
  return { ...place, path: ['mcpServers', MCP_SERVER], kind: 'value', value: { type: 'stdio', ...server } };
}
