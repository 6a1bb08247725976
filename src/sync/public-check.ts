import { spawnSync } from 'node:child_process';
import { Errors, getRemoteInfo2 } from 'isomorphic-git';
import http from 'isomorphic-git/http/node';
import { RemoteError } from './failures.ts';
import { REMOTE_NAME } from './remote.ts';
import { type Connection, listRemote } from './transport.ts';
import { hostAndPath, onTheWeb } from './urls.ts';

export type Visibility = 'public' | 'private' | 'unknown';

const TIMEOUT_MS = 5000;
/** Proxy and CA settings, which the anonymous request needs. They do not identify the user. */
const NETWORK_SETTING = /^(http|remote)\.(.*\.)?(proxy\w*|sslca(info|path)|sslverify|sslbackend)$/;
const NETWORK_VARIABLE = /^(PATH|GIT_EXEC_PATH|\w+_proxy|GIT_SSL_(CA\w+|NO_VERIFY)|SSL_CERT_\w+|CURL_CA_BUNDLE)$/i;
/**
 * Git's output when the server requires authentication. A proxy's 407 is left out, since it says nothing about the
 * server.
 */
const DENIED = /could not read Username|Authentication failed|returned error: 40[0-5]|repository '.*' not found/;

/** Resolves a host alias from the user's ssh config. `ssh -G` prints the config and does not connect. */
function realHost({ remote, env }: Connection, alias: string): string {
  const configured = remote.settings.findLast(([key]) => key === 'core.sshcommand')?.[1];
  const script = `${env.GIT_SSH_COMMAND ?? configured ?? 'ssh'} -G -- "$0"`;
  const { stdout } = spawnSync('sh', ['-c', script, alias], { cwd: remote.cwd, env, timeout: TIMEOUT_MS });
  return /^hostname (\S+)$/m.exec(String(stdout))?.[1] ?? alias;
}

/** The URL for the anonymous request. For an ssh remote, that is the same host and path over https. */
export function webAddress(connection: Connection): string | undefined {
  const { address } = connection.remote;
  if (/^https?:/i.test(address)) return address;
  const [alias, ...path] = hostAndPath(address)?.split('/') ?? [];
  const host = alias && realHost(connection, alias);
  // For ssh to localhost, whatever listens on the https port is unrelated.
  if (!host || /^(localhost$|127\.|\[?::1\]?$)/.test(host)) return undefined;
  // Bitbucket Data Center uses ssh port 7999, and serves https under /scm.
  const place = onTheWeb([host, ...(/^ssh:\/\/[^/]*:7999\//.test(address) ? ['scm'] : []), ...path].join('/'));
  // Azure DevOps would treat `.git` as part of the repository's name.
  return `https://${place}${place.includes('/_git/') ? '' : '.git'}`;
}

/** isomorphic-git has none of the user's credentials, so success means that the remote is public. */
function askDirectly(url: string): Promise<Visibility> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const client: typeof http = { request: (request) => http.request({ ...request, signal }) };
  const timeUp = new Promise<Visibility>((resolve) => signal.addEventListener('abort', () => resolve('unknown')));
  const answer = getRemoteInfo2({ http: client, url, protocolVersion: 2 }).then(
    (): Visibility => 'public',
    (error): Visibility => {
      const isDenied = error instanceof Errors.HttpError && /^(203|3..|40[0-5])$/.test(String(error.data.statusCode));
      // Azure's 203 and a SmartHttpError both mean that we got a sign-in page.
      return isDenied || error instanceof Errors.SmartHttpError ? 'private' : 'unknown';
    },
  );
  return Promise.race([answer, timeUp]);
}

/** The fallback when Node cannot connect: git, with the user's proxy and CA settings but no credentials. */
function askThroughGit({ remote, env, gitDir }: Connection, url: string): Promise<Visibility> {
  const settings = remote.settings
    .filter(([key]) => NETWORK_SETTING.test(key))
    .map(([key, value]): [string, string] => [key, value.replace(/^~(?=\/)/, () => env.HOME ?? '~')]);
  const variables = Object.entries(env).filter(([name]) => NETWORK_VARIABLE.test(name));
  return listRemote({
    remote: { ...remote, settings: [...settings, [`remote.${REMOTE_NAME}.url`, url]] },
    env: { ...Object.fromEntries(variables), HOME: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    gitDir,
    deadline: Date.now() + TIMEOUT_MS,
  }).then(
    () => 'public',
    (error) => (error instanceof RemoteError && DENIED.test(error.words) ? 'private' : 'unknown'),
  );
}

async function visibilityOf(connection: Connection): Promise<Visibility> {
  // git:// has no authentication.
  if (connection.remote.address.startsWith('git://')) return 'public';
  const url = webAddress(connection);
  if (!url) return 'private';
  const direct = await askDirectly(url);
  return direct === 'unknown' ? askThroughGit(connection, url) : direct;
}

/** Throws if the remote is public. Returns true if it is private, and false if it did not answer. */
export async function refusePublic(connection: Connection): Promise<boolean> {
  const visibility = await visibilityOf(connection);
  if (visibility !== 'public') return visibility === 'private';
  throw new RemoteError(
    'public',
    `Anyone can read ${connection.remote.address} without credentials, so all mail there would be public. Keep it in a private repository with \`mailbox init --remote <url>\`, or accept that with \`mailbox init --public\`.`,
  );
}

/**
 * Whether an anonymous request must get an answer. An ssh-only server, or one that wants a client certificate, gives
 * none.
 */
export function mustAnswerAnonymously({ remote, env }: Connection): boolean {
  const hasCertificate = env.GIT_SSL_CERT || remote.settings.some(([key]) => key.endsWith('.sslcert'));
  return /^https?:/i.test(remote.address) && !hasCertificate;
}

export async function requirePrivate(connection: Connection): Promise<void> {
  if ((await refusePublic(connection)) || !mustAnswerAnonymously(connection)) return;
  throw new RemoteError(
    'offline',
    `${connection.remote.address} did not answer the check for public access. Queued mail is pushed once it does; \`mailbox init --public\` skips the check.`,
  );
}
