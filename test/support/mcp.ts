import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { type Clone, COMMAND } from './world.ts';

async function connect(clone: Clone, flags: string[], roots?: string[]) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: roots && { roots: {} } });
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }));
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [COMMAND, 'mcp', ...flags],
      cwd: clone.dir,
      env: clone.env as Record<string, string>,
    }),
  );
  clone.world.onClose(() => client.close());
  return client;
}

const textOf = (content: unknown) => (content as { text: string }[]).map(({ text }) => text).join('');

/** `call` gives the structured content, with the text. */
export async function connectAsProgram(clone: Clone, roots?: string[]) {
  const client = await connect(clone, ['--json'], roots);
  const call = async (name: string, input = {}, threadId?: string) => {
    const { content, structuredContent, isError } = await client.callTool({
      name,
      arguments: input,
      _meta: { threadId },
    });
    // biome-ignore lint/suspicious/noExplicitAny: the tests say what it holds
    return { ...(structuredContent as any), text: textOf(content), isError };
  };
  return { call };
}

/** `ask` gives the most that any harness shows a model: the text, and then any structured content. */
export async function connectAsModel(clone: Clone, flags: string[] = []) {
  const client = await connect(clone, flags);
  const ask = async (name: string, input = {}) => {
    const { content, structuredContent } = await client.callTool({ name, arguments: input });
    return textOf(content) + (JSON.stringify(structuredContent) ?? '');
  };
  return { tools: (await client.listTools()).tools, ask };
}

/** The first message id in a text. */
export const idIn = (text: string) => /\b[0-9a-v]{16}\b/.exec(text)?.[0] ?? '';
