import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CREDENTIALS, freePort, PASSWORD } from '../support/remotes.ts';
import { until, type World } from '../support/world.ts';

const NOBODY = 65534;

/** A real Gitea on loopback that calls nowhere else, with one user. It is `gitea` on PATH, or the program in GITEA. */
export async function serveGitea(world: World) {
  const folder = join(world.root, 'gitea');
  const port = await freePort();
  const config = join(folder, 'app.ini');
  const settings = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;
  mkdirSync(folder);
  writeFileSync(config, settings);
  // Gitea does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chmodSync(world.root, 0o711);
  if (user) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const program = process.env.GITEA ?? 'gitea';
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder } };
  const admin = `admin user create --username dana --password ${PASSWORD} --email dana@example.com --must-change-password=false`;
  for (const words of ['migrate', admin]) execFileSync(program, [...words.split(' '), '--config', config], options);
  const gitea = spawn(program, ['web', '--config', config], { ...options, stdio: 'ignore' });
  world.onClose(() => gitea.kill() && once(gitea, 'exit'));

  const api = (method: string, path: string, body?: object) =>
    fetch(`http://127.0.0.1:${port}/api/v1/${path}`, {
      method,
      headers: { Authorization: `Basic ${btoa(CREDENTIALS)}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    }).then(async (response) => {
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
      return true;
    });
  await until(() => api('GET', 'version').catch(() => false), 120_000);
  const urlOf = (name: string, credentials = CREDENTIALS) => `http://${credentials}@127.0.0.1:${port}/dana/${name}.git`;
  return { api, urlOf };
}
