import type { Params } from '../request-body.ts';
import { parseMail, RequestError, type Source } from './source.ts';

const RETRY_MS = 1000;
const HIDDEN_POLL_MS = 10_000;

/** Abort it to start the next poll at once. */
let poll = new AbortController();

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
    Promise.reject(new RequestError('The server does not answer. Is `mailbox ui` still running?', 'no_answer')),
  );
  if (response.ok) return response;
  const { error, code } = await response.json();
  throw new RequestError(error, response.status === 401 ? 'locked' : code);
}

async function ask<Value>(name: string, params: Params, files?: File[]): Promise<Value> {
  return parseMail(await (await post(name, params, { files })).text());
}

/**
 * Moves the token from the URL, where it would be bookmarked, to local storage. A cookie would be sent to every port.
 * It is stored only if the server accepts it, or an earlier run's link would lock out every tab.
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

function sleep(milliseconds: number, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal.addEventListener('abort', resolve);
  });
}

/** Long-polls the revision. Browsers allow six connections per server, so a hidden tab polls on a timer instead. */
const follow: Source['follow'] = async (changed) => {
  let known: string | undefined;
  document.addEventListener('visibilitychange', () => poll.abort());
  for (;;) {
    poll = new AbortController();
    try {
      const revision = await (
        await post('revision', { after: document.hidden ? undefined : known }, { signal: poll.signal })
      ).json();
      if (revision !== known) changed('live');
      known = revision;
      if (document.hidden) await sleep(HIDDEN_POLL_MS, poll.signal);
    } catch (error) {
      if (poll.signal.aborted) continue;
      known = undefined;
      changed(error instanceof RequestError && error.code === 'locked' ? 'locked' : 'lost');
      await sleep(RETRY_MS, poll.signal);
    }
  }
};

export function serverSource(): Source {
  const taken = takeToken();
  addEventListener(
    'hashchange',
    ({ oldURL, newURL }) => newURL.includes('#token=') && takeToken(oldURL).then(() => poll.abort()),
  );
  return {
    read: ask,
    write: ask,
    follow: (changed) => taken.then(() => follow(changed)),
    attachment: async (id, position) =>
      new Uint8Array(await (await post('attachment', { id, position: String(position) })).arrayBuffer()),
  };
}
