/** The least of each vendor's streaming API that its CLI accepts. */

// biome-ignore lint/suspicious/noExplicitAny: requests are other programs' JSON, read loosely.
type Json = any;

export interface ToolCall {
  name: string;
  namespace?: string;
  input: object;
}

export interface Dialect {
  path: RegExp;
  tools(request: Json): Omit<ToolCall, 'input'>[];
  /** What was added to the conversation since the model last spoke. */
  news(request: Json): Json[];
  isToolResult(entry: Json): boolean;
  shell(command: string, escalate: boolean): ToolCall;
  /** Makes a file, with the agent's own tool for edits. */
  write(path: string, line: string, request: Json): ToolCall;
  /** The events of a reply in words: those before the text, one for each piece of it, and those after. */
  open(): Json[];
  piece(text: string): Json;
  close(text: string): Json[];
  call(call: ToolCall): Json[];
}

const uniqueId = (prefix: string) => `${prefix}_${crypto.randomUUID().replaceAll('-', '')}`;
const after = (entries: Json[], isModel: (entry: Json) => boolean) => entries.slice(entries.findLastIndex(isModel) + 1);
const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

const beginBlock = (block: object) => [
  {
    type: 'message_start',
    message: { id: uniqueId('msg'), type: 'message', role: 'assistant', model: 'mock', content: [], usage },
  },
  { type: 'content_block_start', index: 0, content_block: block },
];
const blockDelta = (delta: object) => ({ type: 'content_block_delta', index: 0, delta });
const endBlock = (reason: string) => [
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: reason }, usage },
  { type: 'message_stop' },
];

const anthropic: Dialect = {
  path: /\/v1\/messages(\?|$)/,
  tools: (request) => (request.tools ?? []).map(({ name }: Json) => ({ name })),
  news: (request) => after(request.messages, (entry) => entry.role === 'assistant'),
  isToolResult: (entry) =>
    Array.isArray(entry.content) && entry.content.some((part: Json) => part.type === 'tool_result'),
  shell: (command) => ({ name: 'Bash', input: { command } }),
  write: (file_path, content) => ({ name: 'Write', input: { file_path, content } }),
  open: () => beginBlock({ type: 'text', text: '' }),
  piece: (text) => blockDelta({ type: 'text_delta', text }),
  close: () => endBlock('end_turn'),
  call: ({ name, input }) => [
    ...beginBlock({ type: 'tool_use', id: uniqueId('toolu'), name, input: {} }),
    blockDelta({ type: 'input_json_delta', partial_json: JSON.stringify(input) }),
    ...endBlock('tool_use'),
  ],
};

const spoken = (text: string) => ({
  type: 'message',
  role: 'assistant',
  id: 'msg',
  content: [{ type: 'output_text', text }],
});
const complete = (item: object) => [
  { type: 'response.output_item.done', item },
  { type: 'response.completed', response: { id: uniqueId('resp'), usage } },
];

const openai: Dialect = {
  path: /\/v1\/responses$/,
  tools: (request) =>
    (request.tools ?? []).flatMap(
      (tool: Json) =>
        tool.tools?.map(({ name }: Json) => ({ name, namespace: tool.name })) ?? { name: tool.name ?? tool.type },
    ),
  news: (request) => after(request.input, (entry) => entry.role === 'assistant' || entry.type === 'function_call'),
  isToolResult: (entry) => entry.type === 'function_call_output',
  shell: (cmd, escalate) => ({
    name: 'exec_command',
    input: escalate ? { cmd, sandbox_permissions: 'require_escalated', justification: 'A test asks.' } : { cmd },
  }),
  write: (path, line) =>
    openai.shell(
      `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n${line.trimEnd().replace(/^/gm, '+')}\n*** End Patch\nEND`,
      false,
    ),
  open: () => [{ type: 'response.output_item.added', item: spoken('') }],
  piece: (delta) => ({ type: 'response.output_text.delta', delta }),
  close: (text) => complete(spoken(text)),
  call: ({ input, ...tool }) =>
    complete({ type: 'function_call', call_id: uniqueId('call'), ...tool, arguments: JSON.stringify(input) }),
};

const candidate = (part: object, finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts: [part] }, finishReason }],
});

/** Gemini CLI asks without streaming when it compresses a conversation. */
export const GOOGLE_SUMMARY = candidate({ text: '<state_snapshot>Nothing yet.</state_snapshot>' }, 'STOP');

const google: Dialect = {
  path: /:streamGenerateContent/,
  tools: (request) =>
    (request.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map(({ name }: Json) => ({ name })),
  news: (request) => after(request.contents, (entry) => entry.role === 'model'),
  isToolResult: (entry) => entry.parts.some((part: Json) => part.functionResponse),
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  write: (file_path, content) => ({ name: 'write_file', input: { file_path, content } }),
  open: () => [],
  piece: (text) => candidate({ text }),
  close: () => [candidate({ text: '' }, 'STOP')],
  call: ({ name, input }) => [candidate({ functionCall: { name, args: input } }, 'STOP')],
};

const chunk = (delta: object, reason: string | null = null) => ({
  id: 'chat',
  object: 'chat.completion.chunk',
  model: 'mock',
  choices: [{ index: 0, delta, finish_reason: reason }],
  ...(reason && { usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } }),
});

/** OpenCode, Copilot CLI and pi, whose tools for edits differ. */
const chat: Dialect = {
  path: /\/v1\/chat\/completions$/,
  tools: (request) => (request.tools ?? []).map((tool: Json) => ({ name: tool.function?.name })),
  news: (request) =>
    after(request.messages, (entry) => entry.role === 'assistant').filter(({ role }) => role !== 'system'),
  isToolResult: (entry) => entry.role === 'tool',
  shell: (command) => ({ name: 'bash', input: { command, description: 'A test asks' } }),
  write(path, line, request) {
    const tool = request.tools
      .map((each: Json) => each.function)
      .find(({ name }: Json) => /^(write|create)$/.test(name));
    const field = (name: string) => [name, /path/i.test(name) ? path : line];
    return { name: tool.name, input: Object.fromEntries(tool.parameters.required.map(field)) };
  },
  open: () => [chunk({ role: 'assistant', content: '' })],
  piece: (content) => chunk({ content }),
  close: () => [chunk({}, 'stop')],
  call: ({ name, input }) => [
    chunk({
      role: 'assistant',
      tool_calls: [
        { index: 0, id: uniqueId('call'), type: 'function', function: { name, arguments: JSON.stringify(input) } },
      ],
    }),
    chunk({}, 'tool_calls'),
  ],
};

export const DIALECTS = [anthropic, openai, google, chat];
