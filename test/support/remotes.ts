// Real git servers on loopback, in front of a world's bare repositories. They end with the world.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { findProgram } from './programs.ts';
import { until, type World } from './world.ts';

export const PASSWORD = 'correct-horse-7';
export const CREDENTIALS = `dana:${PASSWORD}`;

const MOODS = [
  'fine',
  'down',
  'hung',
  'paused',
  'overloaded',
  'limits strangers',
  'read-only',
  'dies after a push',
  'refuses shallow fetches',
] as const;
const SLOTS = ['requests', 'fetches', 'pushes', 'delayMs', 'bytesPerSecond', 'isPublic', 'mood'] as const;

export type Mood = (typeof MOODS)[number];

export interface HttpOptions {
  /** Added to every request. */
  delayMs?: number;
  /** The speed of the line, each way. 0 is no limit. */
  bytesPerSecond?: number;
  /** Anyone may fetch. A push still needs the password. */
  isPublic?: boolean;
  mood?: Mood;
}

/** `git http-backend` behind a password, serving every repository in the world's folder. */
export async function serveHttp(world: World, options: HttpOptions = {}) {
  const cells = new Int32Array(new SharedArrayBuffer(4 * SLOTS.length));
  const read = (slot: (typeof SLOTS)[number]) => Atomics.load(cells, SLOTS.indexOf(slot));
  const set = ({ mood, ...rest }: HttpOptions) => {
    for (const [slot, value] of Object.entries({ ...rest, mood: mood && MOODS.indexOf(mood) }))
      if (value !== undefined) Atomics.store(cells, SLOTS.indexOf(slot as 'mood'), Number(value));
  };
  set(options);
  const workerData = { root: world.root, credentials: CREDENTIALS, cells, slots: SLOTS, moods: MOODS };
  const worker = new Worker(join(import.meta.dirname, 'http-backend.mjs'), { workerData, execArgv: [] });
  world.onClose(() => worker.terminate());
  const [port] = await once(worker, 'message');
  const urlOf = (repository: string, credentials = CREDENTIALS) =>
    `http://${credentials && `${credentials}@`}127.0.0.1:${port}/${repository}`;
  return {
    /** The world's remote, with the password in it. */
    url: urlOf('remote.git'),
    urlOf,
    set,
    /** So far: HTTP requests, challenges included, and the fetches and pushes that were let in. */
    counts: () => ({ requests: read('requests'), fetches: read('fetches'), pushes: read('pushes') }),
  };
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** OpenSSH's server, for the present user and one key. Neither side reads that user's own ssh files. */
export async function serveSsh(world: World) {
  const folder = join(world.root, 'ssh');
  const path = (name: string) => join(folder, name);
  mkdirSync(folder);
  for (const key of ['host', 'member', 'stranger'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path(key)]);
  const port = await freePort();
  const { username, uid } = userInfo();
  // As root, sshd insists on the empty folder that its service would have made.
  if (uid === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${path('host')}`,
    `AuthorizedKeysFile ${path('member.pub')}`,
    `SetEnv HOME=${folder} GIT_CONFIG_NOSYSTEM=1`,
    'AcceptEnv GIT_PROTOCOL',
    'AuthenticationMethods publickey',
    'DisableForwarding yes',
    'PermitUserRC no',
    'PidFile none',
    'StrictModes no',
  ];
  writeFileSync(path('sshd_config'), `${settings.join('\n')}\n`);
  writeFileSync(path('known_hosts'), `[127.0.0.1]:${port} ${readFileSync(path('host.pub'))}`);
  const sshd = spawn(findProgram('sshd') ?? 'sshd', ['-D', '-e', '-f', path('sshd_config')], { env: {} });
  world.onClose(() => sshd.kill());
  let log = '';
  sshd.stderr.on('data', (text) => {
    log += text;
  });
  await until(() => log.includes('Server listening') || sshd.exitCode !== null);
  if (sshd.exitCode !== null) throw new Error(`sshd did not start: ${log}`);
  const envWith = (key: 'member' | 'stranger') => ({
    GIT_SSH_COMMAND: `ssh -F /dev/null -i ${path(key)} -o IdentitiesOnly=yes -o UserKnownHostsFile=${path('known_hosts')}`,
  });
  return { url: `ssh://${username}@127.0.0.1:${port}${world.remote}`, env: envWith('member'), envWith };
}
