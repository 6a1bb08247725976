// A client of ntfy's HTTP API. A topic's URL is a secret, so errors name only the host.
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

/** An ntfy message is at most 4 KB, and JSON escaping can make it six times as long. */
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
  /** Makes the request a POST. */
  body?: string;
  /** The socket's idle timeout. */
  timeoutMs: number;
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

/** A line that is not a JSON object parses as `{}`. */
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

/** Resolves once the response headers arrive. Redirects are not followed, since that could leak the password. */
async function ask(topic: Topic, request: Request): Promise<IncomingMessage> {
  const { url = topic.url, body, timeoutMs, signal } = request;
  const http = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const headers = { ...request.headers, ...(topic.authorization && { Authorization: topic.authorization }) };
  const options = { method: body === undefined ? 'GET' : 'POST', headers, signal, timeout: timeoutMs, agent: false };
  let wasConnected = false;
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const sent = http.request(url, options, resolve).on('error', reject);
      sent.on('timeout', () => sent.destroy(new Error(`silent for ${timeoutMs / 1000} s`)));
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

/** Encodes a header value by RFC 2047. ASCII that contains `=?` is encoded too, or ntfy would decode it. */
export function headerText(text: string): string {
  return /^[ -~]*$/.test(text) && !text.includes('=?') ? text : `=?UTF-8?B?${Buffer.from(text).toString('base64')}?=`;
}

export async function publishTo(topic: Topic, request: Omit<Request, 'url'> & { body: string }): Promise<void> {
  (await ask(topic, request)).destroy();
}

/** Streams the topic's events. With `cached`, yields the events that the server has stored, and ends. */
export async function* readTopic(
  topic: Topic,
  { cached = false, ...request }: Pick<Request, 'timeoutMs' | 'signal'> & { cached?: boolean },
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
