// A real ntfy on loopback, which calls nowhere else and ends with the world. It is `ntfy` on PATH, or the program in NTFY.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CREDENTIALS, freePort, PASSWORD } from './remotes.ts';
import { until, type World } from './world.ts';

const NTFY = process.env.NTFY ?? 'ntfy';

export const hasNtfy = () => !spawnSync(NTFY, ['--help']).error;

export interface Posted {
  title?: string;
  message: string;
  priority?: number;
  sequence_id?: string;
}

/** `settings` are those of its server.yml. Its rate limit is lifted unless they set one. */
export async function serveNtfy(world: World, { isProtected = false, settings = {} as Record<string, unknown> } = {}) {
  const folder = mkdtempSync(join(world.root, 'ntfy-'));
  const host = `127.0.0.1:${await freePort()}`;
  const config = join(folder, 'server.yml');
  const access = isProtected && { 'auth-file': join(folder, 'users.db'), 'auth-default-access': 'deny-all' };
  const all = { 'cache-file': join(folder, 'cache.db'), 'visitor-request-limit-burst': 1e6, ...access, ...settings };
  writeFileSync(config, JSON.stringify(all));
  const env = { PATH: process.env.PATH, HOME: folder, NTFY_CONFIG_FILE: config };
  let server: ChildProcess | undefined;

  /** It comes back on the same port, with the messages that it had. */
  const start = async () => {
    server = spawn(NTFY, ['serve', '--listen-http', host], { env, stdio: 'ignore' });
    await once(server, 'spawn');
    await until(() => fetch(`http://${host}/v1/health`).catch(() => false), 60_000);
  };
  const stop = async () => {
    if (server?.kill('SIGKILL')) await once(server, 'exit');
    server = undefined;
  };
  world.onClose(stop);
  await start();

  const manage = (words: string) =>
    execFileSync(NTFY, words.split(' '), { env: { ...env, NTFY_PASSWORD: PASSWORD }, encoding: 'utf8', stdio: 'pipe' });
  if (isProtected) manage('user add --role=admin dana');
  const urlOf = (topic: string, credentials = '') => `http://${credentials && `${credentials}@`}${host}/${topic}`;
  const headers = isProtected ? { Authorization: `Basic ${btoa(CREDENTIALS)}` } : undefined;
  return {
    urlOf,
    start,
    stop,
    /** While it is frozen, connections are accepted and never answered. */
    freeze: (isFrozen: boolean) => server?.kill(isFrozen ? 'SIGSTOP' : 'SIGCONT'),
    /** Runs one of ntfy's own commands on this server's files. */
    manage,
    /** What the topic has been sent, oldest first. */
    async posted(topic: string): Promise<Posted[]> {
      const lines = await (await fetch(`${urlOf(topic)}/json?poll=1`, { headers })).text();
      return lines.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    },
  };
}

export type Ntfy = Awaited<ReturnType<typeof serveNtfy>>;
