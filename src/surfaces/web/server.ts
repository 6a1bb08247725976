import { randomBytes, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { sha256 } from '../../mail/signatures.ts';
import type { Context } from '../../operations/call/context.ts';
import { withoutCredentials } from '../../sync/urls.ts';
import { servedDocument } from './document.ts';
import { bind, LOOPBACK } from './port.ts';
import { readRequest } from './request-body.ts';
import { answer } from './requests.ts';
import type { Revisions } from './revisions.ts';

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

function respond(response: ServerResponse, status: number, value: unknown): void {
  const isBytes = Buffer.isBuffer(value);
  response.writeHead(status, { ...HEADERS, 'content-type': `application/${isBytes ? 'octet-stream' : 'json'}` });
  response.end(isBytes ? value : JSON.stringify(value));
}

function refuse(response: ServerResponse, status: number, message: string, code?: string): void {
  respond(response, status, { error: withoutCredentials(message), code });
}

/** Checking Host stops DNS rebinding, and checking Origin stops cross-site requests. */
function comesFromOurPage({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const own = [LOOPBACK, 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`));
  return own.some((url) => host === url.host && (origin === undefined || origin === url.origin));
}

function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => Buffer.from(sha256(Buffer.from(text)));
  return timingSafeEqual(digest(headers.authorization ?? ''), digest(`Bearer ${token}`));
}

export async function listen(
  context: Context,
  revisions: Revisions,
  wantedPort: number | undefined,
): Promise<{ url: string; close(): Promise<void> }> {
  const token = randomBytes(24).toString('base64url');
  const { html, policy } = servedDocument();

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!comesFromOurPage(request)) return refuse(response, 403, 'Use the link that `mailbox ui` printed.');
    const { method, url = '' } = request;
    if (method === 'GET' && url.split('?')[0] === '/') {
      const headers = { ...HEADERS, 'content-security-policy': policy, 'content-type': 'text/html; charset=utf-8' };
      return void response.writeHead(200, headers).end(html);
    }
    if (!hasToken(request, token)) return refuse(response, 401, 'Open the link that `mailbox ui` printed.');
    if (method !== 'POST') return refuse(response, 405, 'Use POST.');
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const { params, attachments } = await readRequest(request);
    const name = url.replace(/^\/api\//, '');
    const result =
      name === 'revision'
        ? revisions.after(params.after, gone.signal)
        : answer(context, name, { ...params, attachments });
    respond(response, 200, await result);
  }

  const running = new Set<Promise<unknown>>();
  const server = createServer((request, response) => {
    const work: Promise<unknown> = handle(request, response)
      .catch((error) =>
        error instanceof MailboxError
          ? refuse(response, 400, error.message, error.code)
          : refuse(response, 500, messageOf(error)),
      )
      .finally(() => running.delete(work));
    running.add(work);
  });
  const port = await bind(server, context.store, wantedPort);
  return {
    // Browsers do not send the fragment, which keeps the token out of request lines and logs.
    url: `http://${LOOPBACK}:${port}/#token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await Promise.all(running);
    },
  };
}
