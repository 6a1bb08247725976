import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { DIALECTS, type Dialect, GOOGLE_SUMMARY } from './dialects.ts';

export interface Turn {
  /** Every string added to the conversation since the model last spoke: prompts, hook context, tool results. */
  news: string;
  afterTool: boolean;
  tools: string[];
  /** The whole request, as JSON. */
  request: string;
}

export type Move =
  /** With `until`, the reply stays unfinished until that settles. */
  | { say: string; until?: Promise<unknown> | false }
  /** `escalate` makes Codex ask before it runs the command, as the others do anyway. */
  | { run: string; escalate?: boolean }
  | { write: string; line: string }
  /** One of the agent's own tools. */
  | { tool: string; input: object }
  /** A tool of the `mailbox` MCP server. */
  | { call: string; input: object };

export interface MockModel {
  /** Replace this to script the model. */
  respond(turn: Turn): Move | Promise<Move>;
  turns: Turn[];
  close(): void;
}

export async function startMockModel(socketPath: string): Promise<MockModel> {
  const server = createServer((request, response) => serve(model, request, response));
  const model: MockModel = {
    respond: () => ({ say: 'ok' }),
    turns: [],
    close: () => server.close().closeAllConnections(),
  };
  await once(server.listen(socketPath), 'listening');
  return model;
}

async function serve(model: MockModel, request: IncomingMessage, response: ServerResponse) {
  if (request.url?.includes(':generateContent')) return void response.end(JSON.stringify(GOOGLE_SUMMARY));
  const dialect = DIALECTS.find(({ path }) => path.test(request.url ?? ''));
  if (!dialect || request.method !== 'POST') return void response.writeHead(404).end('{}');
  const body = await json(request);
  const tools = dialect.tools(body);
  const move = await nextMove(model, dialect, body);
  const send = (events: { type?: string }[]) => {
    for (const event of events)
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
  };

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if ('say' in move) {
    send([...dialect.open(), dialect.piece(move.say)]);
    await move.until;
    send(dialect.close(move.say));
  } else if ('run' in move) {
    send(dialect.call(dialect.shell(move.run, move.escalate ?? false)));
  } else if ('write' in move) {
    send(dialect.call(dialect.write(move.write, move.line, body)));
  } else if ('tool' in move) {
    send(dialect.call({ name: move.tool, input: move.input }));
  } else {
    const tool = tools.find(({ name, namespace = '' }) =>
      new RegExp(`mailbox[-_]*${move.call}$`).test(namespace + name),
    );
    if (!tool) throw new Error(`The agent offers no mailbox tool named ${move.call}`);
    send(dialect.call({ ...tool, input: move.input }));
  }
  response.end();
}

function nextMove(model: MockModel, dialect: Dialect, body: unknown): Move | Promise<Move> {
  const tools = dialect.tools(body).map(({ name, namespace = '' }) => namespace + name);
  // A request without a shell is the CLI's own errand, such as naming the session.
  if (!tools.includes(dialect.shell('', false).name)) return { say: 'ok' };
  const news = dialect.news(body);
  const turn = {
    news: stringsIn(news).join('\n'),
    afterTool: news.some(dialect.isToolResult),
    tools,
    request: JSON.stringify(body),
  };
  model.turns.push(turn);
  return model.respond(turn);
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}
