import { constants } from 'node:fs';
import type { Harness } from '../harnesses/harness.ts';
import { locate } from '../harnesses/locate.ts';
import { MCP_SERVER } from '../harnesses/settings.ts';
import type { Store } from '../store/store.ts';
import { permits, readIfPresent } from '../system/files.ts';

const OUR_SERVER = new RegExp(`"mcp__${MCP_SERVER}|"${MCP_SERVER}"\\s*:`);

/**
 * Whether a ring should tell the agent to use our MCP tools rather than the command. `init --agent` pre-approves only
 * the tools, because the command can attach or overwrite any file.
 */
export function hasTools({ repository, env }: Store, { settings }: Harness): boolean {
  const file = settings?.toolsNamedIn;
  if (!file) return settings !== undefined;
  return (['user', 'project'] as const).some((scope) => {
    const path = locate(file, settings, scope, { top: repository.top, env })?.path;
    return path && permits(path, constants.R_OK) && OUR_SERVER.test(readIfPresent(path) ?? '');
  });
}
