/** Real agent CLIs, in a scratch HOME and a network namespace whose only service is the mock model. Linux only. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readlinkSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Screen } from '../../src/harnesses/harness.ts';
import { type AgentName, CLIS, installCli, MODEL_PORT } from './clis.ts';
import { type MockModel, startMockModel } from './mock-model.ts';

export interface Pane {
  id: string;
  screen(): Screen;
  paste(text: string): void;
  press(...keys: string[]): void;
  resize(width: number, height?: number): void;
  kill(): void;
}

export interface Launch {
  cwd?: string;
  width?: number;
  env?: Record<string, string>;
  /** In place of the CLI's usual arguments. */
  args?: string[];
}

export interface Lab {
  root: string;
  /** An empty repository, where agents start unless told otherwise. */
  project: string;
  /** The whole environment of everything in the lab. `<root>/bin` is first on its PATH. */
  env: Record<string, string> & { HOME: string };
  model: MockModel;
  /** Runs a command in the lab, outside tmux, and returns what it printed. The model cannot answer meanwhile. */
  run(command: string[], cwd?: string): string;
  /** The command line that runs `command` in the lab's namespace, to spawn with `env`. */
  inside(command: string[]): [string, string[]];
  tmux(...args: string[]): string;
  launch(agent: AgentName, options?: Launch): Pane;
  close(): void;
}

/** The agents will trust `project`, and any other `folders` that the test makes under the lab's root. */
export async function openLab(agents: readonly AgentName[], folders: string[] = []): Promise<Lab> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'lab-')));
  const project = join(root, 'project');
  const path = [
    join(root, 'bin'),
    ...agents.map(installCli),
    dirname(process.execPath),
    '/usr/bin:/bin:/usr/sbin:/sbin',
  ];
  const env = {
    HOME: join(root, 'home'),
    TMPDIR: join(root, 'tmp'),
    TMUX_TMPDIR: root,
    PATH: path.join(':'),
    SHELL: '/bin/bash',
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    ...Object.assign({}, ...agents.map((agent) => CLIS[agent].env)),
  };
  for (const folder of ['bin', 'home', 'tmp', 'project']) mkdirSync(join(root, folder));
  const trusted = [project, ...folders.map((folder) => join(root, folder))];
  for (const [name, content] of agents.flatMap((agent) => Object.entries(CLIS[agent].settings(trusted)))) {
    mkdirSync(dirname(join(env.HOME, name)), { recursive: true });
    writeFileSync(join(env.HOME, name), content);
  }

  const socket = join(root, 'model.sock');
  const model = await startMockModel(socket);
  const relay = await startRelay(socket, env);
  const namespace = readlinkSync(`/proc/${relay}/ns/net`);
  const inside: Lab['inside'] = (command) => [
    'nsenter',
    [`--target=${relay}`, '--user', '--net', '--preserve-credentials', ...command],
  ];
  const run: Lab['run'] = (command, cwd = project) => execFileSync(...inside(command), { cwd, env, encoding: 'utf8' });
  const tmux: Lab['tmux'] = (...args) => run(['tmux', '-u', '-f', '/dev/null', ...args]);
  run(['git', 'init', '--quiet', '--initial-branch=main']);

  return {
    root,
    project,
    env,
    model,
    run,
    inside,
    tmux,
    launch(agent, { cwd = project, width = 120, env: extra = {}, args = CLIS[agent].args } = {}) {
      const variables = Object.entries(extra).map(([name, value]) => `${name}=${value}`);
      const session = ['new-session', '-d', '-P', '-F', '#{pane_id}', '-x', `${width}`, '-y', '50', '-c', cwd];
      return paneOf(tmux, tmux(...session, 'env', '--', ...variables, agent, ...args).trim());
    },
    close() {
      endProcessesIn(namespace);
      model.close();
      rmSync(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

/** Returns the process id of the relay, which keeps the namespace alive. */
async function startRelay(socket: string, env: Record<string, string>): Promise<number> {
  const relay = [process.execPath, join(import.meta.dirname, 'relay.mjs'), `${MODEL_PORT}`, socket];
  const script = 'ip link set lo up && exec "$@"';
  const child = spawn('unshare', ['--map-root-user', '--net', 'sh', '-c', script, 'sh', ...relay], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  if (!child.pid || child.exitCode !== null) throw new Error('These tests need unshare, ip and user namespaces.');
  return child.pid;
}

function paneOf(tmux: Lab['tmux'], id: string): Pane {
  return {
    id,
    screen() {
      const printed = tmux(
        'display',
        '-p',
        '-t',
        id,
        '#{cursor_x} #{cursor_y} #{pane_title}',
        ';',
        'capture-pane',
        '-p',
        '-e',
        '-t',
        id,
      );
      const [, x, y, title = '', text = ''] = /^(\d+) (\d+) ([^\n]*)\n(.*)$/s.exec(printed) ?? [];
      return { text, title, cursor: { x: Number(x), y: Number(y) } };
    },
    paste: (text) => void tmux('set-buffer', '--', text, ';', 'paste-buffer', '-p', '-d', '-t', id),
    press: (...keys) => void tmux('send-keys', '-t', id, ...keys),
    resize: (width, height = 50) => void tmux('resize-window', '-t', id, '-x', `${width}`, '-y', `${height}`),
    kill: () => void tmux('kill-pane', '-t', id),
  };
}

/** Daemons leave their parents, but not the namespace: whatever is in it was started by this lab. */
function endProcessesIn(namespace: string): void {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      if (readlinkSync(`/proc/${pid}/ns/net`) === namespace) process.kill(Number(pid), 'SIGKILL');
    } catch {
      // It has ended, or is another user's.
    }
  }
}
