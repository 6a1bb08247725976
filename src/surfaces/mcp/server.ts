import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { matchNames, parseInput, withoutBlanks } from '../../mail/input.ts';
import { oneLine } from '../../mail/text.ts';
import type { Call, Place } from '../../operations/call/context.ts';
import { MAIL_IS_LOCAL } from '../../operations/call/fetch-before-read.ts';
import { CALL } from '../../operations/call/operation.ts';
import { perform } from '../../operations/call/perform.ts';
import { explain } from '../../operations/call/system-errors.ts';
import { printableCopy } from '../../output/data.ts';
import { Said } from '../../output/said.ts';
import { reword } from '../../output/way-out.ts';
import type { Store } from '../../store/store.ts';
import { packageVersion } from '../../system/package.ts';
import { TOOLS } from './tools.ts';
import { openWorkspaceStore } from './workspace.ts';

const TOOL_FIELDS = Object.fromEntries(Object.entries(TOOLS).map(([name, { fields }]) => [name, fields]));

/**
 * Serves until the client closes stdin. It starts even with no mailbox or seat: the call that needs one gets the error.
 * Results are `structured` only on request, since Claude Code and Codex would show the model that in place of the text.
 */
export async function serveMcp(place: Place, defaults: Call, { structured = false } = {}): Promise<void> {
  const server = new Server({ name: 'git-mailbox', version: packageVersion() }, { capabilities: { tools: {} } });
  let store: Store | undefined;
  // The seat that each session registered, for when there is no process to bind it to.
  const taken = new Map<string | undefined, Pick<Call, 'as' | 'track'>>();
  const toldOfNoRemote = new Set<string | undefined>();

  async function callTool(
    name: string,
    input: Record<string, unknown>,
    session: string | undefined,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
    const worded = (text: string): string => oneLine(reword(text, tool?.fields ?? {}, TOOL_FIELDS));
    const remarks = new Set<string>();
    try {
      if (!tool) throw new MailboxError('usage', `There is no such tool. Use one of ${Object.keys(TOOLS).join(', ')}.`);
      const given = matchNames(tool.fields, withoutBlanks(input));
      const chosen = parseInput(CALL, given);
      const call: Call = {
        ...defaults,
        ...(name === 'register' ? { track: undefined } : taken.get(session)),
        ...chosen,
        session,
        signal,
        atTerminal: false,
        startedByHarness: true,
        warn: (text) => remarks.add(text),
      };
      if (session) call.harness = 'codex';
      store ??= await openWorkspaceStore(server, place, call);
      const { data, text } = await perform({ ...call, store }, (context) => tool.run(context, given));
      if (name === 'register' && 'seat' in data && 'bound' in data) {
        if (data.bound && !place.env.MAILBOX_SEAT && !defaults.as) taken.delete(session);
        else taken.set(session, { as: String(data.seat), track: chosen.track });
        for (const remark of remarks) if (remark.includes('MAILBOX_SEAT')) remarks.delete(remark);
      }
      if (toldOfNoRemote.has(session)) remarks.delete(MAIL_IS_LOCAL);
      else if (remarks.has(MAIL_IS_LOCAL)) toldOfNoRemote.add(session);
      const said = new Said();
      const notes = [...remarks].map((remark) => said.add(worded(remark))).filter(Boolean);
      return {
        content: [{ type: 'text', text: [text, ...notes].filter(Boolean).join('\n') }],
        structuredContent: structured
          ? printableCopy({ ...data, notes: notes.length > 0 ? notes : undefined })
          : undefined,
      };
    } catch (failure) {
      const error = explain(failure);
      const code = error instanceof MailboxError ? error.code : 'internal';
      return { isError: true, content: [{ type: 'text', text: `${code}: ${worded(messageOf(error))}` }] };
    }
  }

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(TOOLS).map(([name, { listed }]) => ({ name, ...listed })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: input = {}, _meta } }, { signal }) =>
    // Codex sends the calling session's id, since several sessions may share one server.
    callTool(name, input, typeof _meta?.threadId === 'string' ? _meta.threadId : undefined, signal),
  );
  const ended = new Promise((resolve) => {
    process.stdin.on('close', resolve);
    defaults.signal?.addEventListener('abort', resolve);
  });
  await server.connect(new StdioServerTransport());
  await ended;
  await server.close();
}
