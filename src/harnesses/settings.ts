export type Scope = 'user' | 'project';

export const MCP_SERVER = 'mailbox';
export const HOOK_TIMEOUT_SECONDS = 10;
export const GUARD_TIMEOUT_SECONDS = 5;

/** How a harness is to start us. */
export interface Launch {
  scope: Scope;
  /** The shell command for one of the harness's events. */
  hook(event: string): string;
  /** The same for its event before an edit. It exits 0 whatever becomes of us. */
  guard(event: string): string;
  server: { command: string; args: string[] };
}

/** One thing of ours in a harness's settings. */
export interface Setting {
  /** From the home folder, or from the top of the project. */
  file: string;
  path: string[];
  value: unknown;
  /**
   * `value`: the path is ours. `item`: the path is a list that others add to as well.
   * `default`: the file needs the path whoever uses it, so a value that is there stays.
   */
  kind: 'value' | 'item' | 'default';
  /** For an item that the user may have added too: it is ours only if it comes after this one. */
  oursAfter?: string;
  /** Another harness, or the user, may want the same. So it does not show that this harness was set up. */
  shared?: boolean;
}

/** A whole file of ours among a harness's own. */
export interface Addition {
  name: 'plugin' | 'policy';
  /** As in a setting. */
  file: string;
  /** From templates/. */
  template: string;
}

export interface Settings {
  /** The harness's own folder in the user's home. */
  folder: string;
  /** Names another place for that folder. */
  folderVariable?: string;
  /** Names another home for this harness alone. */
  homeVariable?: string;
  skillsFolder: string;
  /** A small file that names our MCP server once it is set up. Absent where an agent is always pointed to the tools. */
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
