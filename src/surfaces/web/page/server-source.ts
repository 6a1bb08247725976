import type { Params } from '../requests.ts';
import { parseMail, type Source } from './source.ts';

const RETRY_MS = 1000;
const HIDDEN_POLL_MS = 10_000;

class Locked extends Error {}

/** The token leaves the address at once, so that bookmarks and copied links do not hold it. Cookies would reach every port. */
function takeToken(): void {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '/');
}

async function post(name: string, params: Params, signal?: AbortSignal): Promise<Response> {
  const given = Object.entries(params).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const headers = { authorization: `Bearer ${localStorage.getItem('token')}` };
  const response = await fetch(`/api/${name}`, {
    method: 'POST',
    headers,
    body: new URLSearchParams(given),
    signal,
  }).catch(() => Promise.reject(new Error('The server does not answer. Is `mailbox ui` still running?')));
  if (response.ok) return response;
  throw new (response.status === 401 ? Locked : Error)((await response.json()).error);
}

async function ask<Value>(name: string, params: Params): Promise<Value> {
  return parseMail(await (await post(name, params)).text());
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
  let turn = new AbortController();
  document.addEventListener('visibilitychange', () => turn.abort());
  for (;;) {
    turn = new AbortController();
    try {
      const revision = await (
        await post('revision', { after: document.hidden ? undefined : known }, turn.signal)
      ).json();
      if (revision !== known) changed('live');
      known = revision;
      if (document.hidden) await rest(HIDDEN_POLL_MS, turn.signal);
    } catch (error) {
      if (turn.signal.aborted) continue;
      known = undefined;
      changed(error instanceof Locked ? 'locked' : 'lost');
      await rest(RETRY_MS, turn.signal);
    }
  }
};

export function serverSource(): Source {
  takeToken();
  addEventListener('hashchange', takeToken);
  return {
    read: ask,
    write: ask,
    follow,
    attachment: async (id, position) =>
      new Uint8Array(await (await post('attachment', { id, position: String(position) })).arrayBuffer()),
  };
}
