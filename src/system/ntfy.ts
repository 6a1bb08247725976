// A client of ntfy's HTTP API. Whoever knows a topic's URL can use it, so no error holds more of it than the host.
import type { IncomingMessage } from 'node:http';
import { messageOf } from '../mail/errors.ts';
import { oneLine } from '../mail/text.ts';
import { errnoOf } from './files.ts';

export interface Topic {
  /** Without a user name or password. */
  url: URL;
  authorization?: string;
}

/** One line of a topic's stream. */
export interface TopicEvent {
  event?: string;
  message?: string;
  sequence_id?: string;
}

export class NtfyError extends Error {
  /** Absent when the server gave no answer. */
  readonly status: number | undefined;
  /** Whether the server may have acted on the request all the same. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, mayHaveArrived: boolean, status?: number) {
    super(message);
    this.mayHaveArrived = mayHaveArrived;
    this.status = status;
  }
}

/** An ntfy message is at most 4 KB, and JSON may spell each byte in six. */
const LONGEST_LINE = 64 * 1024;
const GATEWAY_ERRORS = [502, 504];

/** A password goes in the URL as `user:password@`, and an access token as `token@`. */
export function parseTopic(text: string): Topic | undefined {
  try {
    const url = new URL(text.trim());
    url.pathname = url.pathname.replace(/\/+$/, '');
    if (!/^https?:$/.test(url.protocol) || !/\/[\w-]{1,64}$/.test(url.pathname)) return undefined;
    const [user, password] = [url.username, url.password].map(decodeURIComponent);
    Object.assign(url, { username: '', password: '', hash: '' });
    if (password) return { url, authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
    return { url, authorization: user ? `Bearer ${user}` : undefined };
  } catch {
    return undefined;
  }
}

interface Request {
  url?: URL;
  headers?: Record<string, string>;
  /** With one, it is a POST. */
  body?: string;
  /** How long the server may say nothing. */
  patienceMs: number;
  signal?: AbortSignal;
}

function unanswered({ url }: Topic, error: unknown, wasConnected: boolean): NtfyError {
  const cause = errnoOf(error) ?? messageOf(error);
  return new NtfyError(`${url.host} ${wasConnected ? 'did not answer' : 'was not reached'} (${cause})`, wasConnected);
}

async function* linesOf(response: IncomingMessage): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const lines = (rest + chunk).split('\n');
    rest = (lines.pop() ?? '').slice(0, LONGEST_LINE);
    yield* lines;
  }
  if (rest) yield rest;
}

/** What is no JSON object says nothing. */
function parseLine<T>(line: string): Partial<T> {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

async function refusal({ url }: Topic, response: IncomingMessage): Promise<NtfyError> {
  const { statusCode = 0, statusMessage = '' } = response;
  const { value = '' } = await linesOf(response).next();
  response.destroy();
  const words = oneLine(String(parseLine<{ error: string }>(value).error ?? statusMessage), 200);
  return new NtfyError(`${url.host} answered ${statusCode}: ${words}`, GATEWAY_ERRORS.includes(statusCode), statusCode);
}

/** Resolves when the answer starts. It follows no redirect, which would take the password along. */
async function ask(topic: Topic, request: Request): Promise<IncomingMessage> {
  const { url = topic.url, body, patienceMs, signal } = request;
  const http = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const headers = { ...request.headers, ...(topic.authorization && { Authorization: topic.authorization }) };
  const options = { method: body === undefined ? 'GET' : 'POST', headers, signal, timeout: patienceMs, agent: false };
  let wasConnected = false;
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = http.request(url, options, resolve).on('error', reject);
      sent.on('timeout', () => sent.destroy(new Error(`silent for ${patienceMs / 1000} s`)));
      sent.on('finish', () => {
        wasConnected = true;
      });
      sent.end(body);
    });
    if (String(response.statusCode).startsWith('2')) return response;
    throw await refusal(topic, response);
  } catch (error) {
    throw error instanceof NtfyError ? error : unanswered(topic, error, wasConnected);
  }
}

/** Any text as the value of a header, by RFC 2047. ntfy decodes that, so text which looks like it is encoded too. */
export function headerText(text: string): string {
  return /^[ -~]*$/.test(text) && !text.includes('=?') ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
}

export async function publishTo(topic: Topic, request: Omit<Request, 'url'> & { body: string }): Promise<void> {
  (await ask(topic, request)).destroy();
}

/** The topic's events as they come, or with `cached`, those that the server has kept. */
export async function* readTopic(
  topic: Topic,
  { cached = false, ...request }: Pick<Request, 'patienceMs' | 'signal'> & { cached?: boolean },
): AsyncGenerator<TopicEvent> {
  const url = new URL(topic.url);
  url.pathname += '/json';
  if (cached) url.searchParams.set('poll', '1');
  const response = await ask(topic, { ...request, url });
  try {
    for await (const line of linesOf(response)) yield parseLine<TopicEvent>(line);
  } catch (error) {
    throw unanswered(topic, error, true);
  }
}
