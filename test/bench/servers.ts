import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Clone } from '../support/world.ts';
import { timePage } from '../web/time-page.ts';
import { type Column, commandFor, inMs, median, medianOf, runWithMemory, timed } from './measure.ts';
import { library } from './team.ts';

export const CALLS = 41;
export const MCP_SERVER = commandFor('mcp');
export const SEND_BURST = [process.execPath, join(import.meta.dirname, 'send-burst.mjs')];

export function peakMemory(pid: number) {
  return `${Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024)} MB`;
}

export async function connectMcp(clone: Clone, [command = '', ...args] = MCP_SERVER) {
  const client = new Client({ name: 'bench', version: '1' });
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: clone.dir,
    env: clone.env as Record<string, string>,
  });
  await client.connect(transport);
  const call = async (name: string, input = {}) => {
    const result = await client.callTool({ name, arguments: input });
    if (result.isError) throw new Error(JSON.stringify(result.content));
  };
  return { call, pid: transport.pid as number, close: () => client.close() };
}

/** Each call as the SDK's client sees it, there and back. */
export async function timeMcp(clone: Clone, column: Column) {
  const { call, pid, close } = await connectMcp(clone);
  const time = async (name: string, input: object) =>
    column.set(`MCP \`${name}\``, inMs(await medianOf(() => call(name, input), CALLS)));
  await time('register', { identity: 'agent0' });
  await time('seats', {});
  await time('inbox', {});
  await time('board', {});
  await time('reserve', { paths: ['src'] });
  await time('search', { words: 'schema' });
  await time('send', { to: 'agent5', body: 'Hello' });

  const other = await library.openMailbox({ cwd: clone.dir, env: clone.env, as: 'agent5' });
  for (const [name, inputFor] of Object.entries({
    show: (id: string) => ({ id }),
    claim: (id: string) => ({ id }),
    take: (id: string) => ({ id }),
    reply: (id: string) => ({ id, body: 'Yes' }),
    await: (thread: string) => ({ thread }),
  })) {
    await other.sync();
    const times: number[] = [];
    for (let run = 0; run < 15; run++) {
      const { id } = await other.send({ to: 'agent0', body: 'A question', task: name === 'take' });
      times.push(await timed(() => call(name, inputFor(id))));
    }
    column.set(`MCP \`${name}\``, inMs(median(times)));
  }
  column.set('MCP server, peak memory', peakMemory(pid));
  await Promise.all([close(), other.close()]);
}

/** The second burst of a process, since a program that sends this much has been running for a while. */
export function sendsASecond(clone: Clone) {
  const { stdout, memory } = runWithMemory(clone, [...SEND_BURST, '2']);
  return stdout.trim() + memory;
}

export async function timeLibrary(clone: Clone, column: Column) {
  const mailbox = await library.openMailbox({ cwd: clone.dir, env: clone.env, as: 'agent0' });
  await mailbox.sync();
  column.set('Library `inbox`', inMs(await medianOf(() => mailbox.inbox(), CALLS)));
  column.set('Library `search`', inMs(await medianOf(() => mailbox.search('schema'), CALLS)));
  column.set(
    'Library `send`, one at a time',
    inMs(await medianOf(() => mailbox.send({ to: 'agent5', body: 'Hello' }), CALLS)),
  );
  await mailbox.close();
  column.set('Library sends a second, 50 at once', sendsASecond(clone));
}

/** First uses, in a new server and a new browser each time. */
export async function timeThePage(clone: Clone, column: Column) {
  const [{ thread }] = (await clone.json('history --all --offline --limit 1 --code-branch feature-0')).messages;
  const runs = [];
  for (let run = 0; run < 3; run++) runs.push(await timePage(clone, { words: 'schema', thread }));
  const names = { usableMs: 'usable', threadMs: 'a thread', searchMs: 'a search', newMailMs: 'new mail' } as const;
  for (const [field, name] of Object.entries(names))
    column.set(`Page: ${name}`, inMs(median(runs.map((run) => run[field as keyof typeof names]))));
}
