// Starts hooks and MCP servers from the settings that `init --agent` wrote, as a harness does.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { parse as parseToml } from 'smol-toml';
import type { Clone, Env } from '../support/world.ts';

export const inHome = (clone: Clone, name: string) => join(clone.env.HOME as string, name);

export function settingsIn(clone: Clone, name: string) {
  const text = readFileSync(inHome(clone, name), 'utf8');
  return JSON.parse(name.endsWith('.toml') ? JSON.stringify(parseToml(text)) : text);
}

export function runStartHook(clone: Clone, env: Env = {}) {
  const { command } = settingsIn(clone, '.claude/settings.json').hooks.SessionStart[0].hooks[0];
  const options = { cwd: clone.dir, env: { ...clone.env, MAILBOX_SEAT: 'bob', ...env }, input: '{}' };
  return spawnSync('/bin/sh', ['-c', command], { ...options, encoding: 'utf8' });
}

/** Returns a function that calls the server's tools. */
export async function startServer(clone: Clone, { command, args }: { command: string; args: string[] }, env: Env) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, cwd: clone.dir, env: env as Record<string, string> }));
  clone.world.onClose(() => client.close());
  return async (name: string, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    if (isError) throw new Error(JSON.stringify(content));
    return (content as { text: string }[])[0]?.text;
  };
}
