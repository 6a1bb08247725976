import { getRemoteInfo2 } from 'isomorphic-git';
import http from 'isomorphic-git/http/node';
import { hostAndPath } from './urls.ts';

const PATIENCE_MS = 5000;

/** A forge that is reached over ssh shows the same repository, at the same path, over https. */
function webAddress(address: string): string | undefined {
  if (/^https?:/i.test(address)) return address;
  const place = hostAndPath(address);
  // A server on this machine that is reached over ssh says nothing about what listens on its https port.
  return place && !/^(localhost|127\.|\[::1\])/.test(place) ? `https://${place}.git` : undefined;
}

/** Whether the repository can be read with no credentials. isomorphic-git asks, since it has none of the user's. */
export async function strangersCanRead(address: string): Promise<boolean> {
  // Git's own protocol has no authentication at all.
  if (address.startsWith('git://')) return true;
  const url = webAddress(address);
  if (!url) return false;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const client: typeof http = { request: (request) => http.request({ ...request, signal }) };
  const timeUp = new Promise<boolean>((resolve) => signal.addEventListener('abort', () => resolve(false)));
  const answer = getRemoteInfo2({ http: client, url, protocolVersion: 2 }).then(
    () => true,
    () => false,
  );
  return Promise.race([answer, timeUp]);
}
