import type { Params } from '../request-body.ts';
import { parseMail, Refusal, type Source } from './source.ts';

const RETRY_MS = 1000;
const HIDDEN_POLL_MS = 10_000;

/** Aborting it makes the page ask the server again at once. */
let turn = new AbortController();

interface Posting {
  files?: File[];
  signal?: AbortSignal;
  token?: string | null;
}

async function post(
  name: string,
  params: Params,
  { files = [], signal, token = localStorage.getItem('token') }: Posting = {},
): Promise<Response> {
  const listed = { ...params, files: JSON.stringify(files.map(({ name, size }) => ({ name, size }))) };
  const given = Object.entries(listed).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const line = `${new URLSearchParams(given)}\n`;
  const response = await fetch(`/api/${name}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: files.length > 0 ? new Blob([line, ...files]) : line,
    signal,
  }).catch(() =>
    Promise.reject(new Refusal('The server does not answer. Is `mailbox ui` still running?', 'no_answer')),
  );
  if (response.ok) return response;
  const { error, code } = await response.json();
  throw new Refusal(error, response.status === 401 ? 'locked' : code);
}

async function ask<Value>(name: string, params: Params, files?: File[]): Promise<Value> {
  return parseMail(await (await post(name, params, { files })).text());
}

/**
 * The token leaves the address at once, so that bookmarks and copied links do not hold it. Cookies would reach every port.
 * All tabs share it, so it is kept only if the server takes it: the link may be an earlier run's.
 */
async function takeToken(address = '/'): Promise<void> {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, '', address);
  await post('revision', {}, { token }).then(
    () => localStorage.setItem('token', token),
    () => {},
  );
}

function rest(milliseconds: number, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal.addEventListener('abort', resolve);
  });
}

/** A browser opens only six connections to a server, so a hidden tab asks now and then instead of holding one. */
const follow: Source['follow'] = async (changed) => {
  let known: string | undefined;
  document.addEventListener('visibilitychange', () => turn.abort());
  for (;;) {
    turn = new AbortController();
    try {
      const revision = await (
        await post('revision', { after: document.hidden ? undefined : known }, { signal: turn.signal })
      ).json();
      if (revision !== known) changed('live');
      known = revision;
      if (document.hidden) await rest(HIDDEN_POLL_MS, turn.signal);
    } catch (error) {
      if (turn.signal.aborted) continue;
      known = undefined;
      changed(error instanceof Refusal && error.code === 'locked' ? 'locked' : 'lost');
      await rest(RETRY_MS, turn.signal);
    }
  }
};

export function serverSource(): Source {
  const taken = takeToken();
  addEventListener(
    'hashchange',
    ({ oldURL, newURL }) => newURL.includes('#token=') && takeToken(oldURL).then(() => turn.abort()),
  );
  return {
    read: ask,
    write: ask,
    follow: (changed) => taken.then(() => follow(changed)),
    attachment: async (id, position) =>
      new Uint8Array(await (await post('attachment', { id, position: String(position) })).arrayBuffer()),
  };
}
