// The thread behind `serveHttp`. On a thread of its own, it answers while a test waits in a synchronous git.
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';

const { root, credentials, cells, slots, moods } = workerData;
const read = (name) => Atomics.load(cells, slots.indexOf(name));
const count = (name) => Atomics.add(cells, slots.indexOf(name), 1);

const BYTES_AT_ONCE = 4096;

async function* overTheLine(bytes) {
  if (!read('bytesPerSecond')) return yield bytes;
  for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE) {
    const piece = bytes.subarray(at, at + BYTES_AT_ONCE);
    await sleep((1000 * piece.length) / (read('bytesPerSecond') || Number.POSITIVE_INFINITY));
    yield piece;
  }
}

async function runBackend(request, url, body) {
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
    REMOTE_USER: 'dana',
    REQUEST_METHOD: request.method,
    PATH_INFO: url.pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  backend.stdin.on('error', () => {}).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}

async function answer(request, response) {
  const url = new URL(request.url, 'http://127.0.0.1');
  const mood = moods[read('mood')];
  const isPush = request.url.endsWith('git-receive-pack');
  const isMember = request.headers.authorization === `Basic ${btoa(credentials)}`;
  count('requests');
  if (read('delayMs')) await sleep(read('delayMs'));
  if (mood === 'hung') return;
  if (mood === 'down') return response.destroy();
  if (mood === 'overloaded' || (mood === 'limits strangers' && !isMember)) return response.writeHead(429).end();
  if (!isMember && (isPush || !read('isPublic')))
    return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
  if (mood === 'read-only' && isPush) return response.writeHead(403).end();
  if (request.method === 'GET') count(isPush ? 'pushes' : 'fetches');
  // The client's buffers take all of a push at once. If it hangs up, what has not crossed the line is dropped.
  const { socket } = request;
  const asked = await buffer(overTheLine(await buffer(request)));
  if (socket.destroyed) return;
  // A push that is held up here lands late, even if its client has been killed meanwhile.
  while (moods[read('mood')] === 'paused') await sleep(25);
  if (mood === 'refuses shallow fetches' && asked.includes('deepen')) return response.writeHead(400).end();
  const { status, headers, body } = await runBackend(request, url, asked);
  if (mood === 'dies after a push' && isPush && request.method === 'POST') return response.destroy();
  await pipeline(overTheLine(body), response.writeHead(status, headers));
}

const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));
