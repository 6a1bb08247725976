import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Clone, COMMAND, type Env, type Result, type RunOptions, until, type Words, type World } from './world.ts';

/** What each harness sets in the commands that it runs. */
const MARKERS = {
  generic: {},
  claude: { CLAUDECODE: '1' },
  codex: {},
  gemini: { GEMINI_CLI: '1' },
  'cursor-agent': { CURSOR_AGENT: '1' },
  opencode: { OPENCODE_PID: '1' },
  copilot: { COPILOT_AGENT_SESSION_ID: 'one' },
  pi: { PI_SESSION_ID: 'one' },
};
export type Program = keyof typeof MARKERS;

export interface Behaviour {
  screen?: 'idle' | 'working' | 'dialog' | 'strange';
  draft?: string;
  /** The next Enter does nothing. */
  swallowsEnter?: boolean;
  dialogOnPaste?: boolean;
  worksOnSubmit?: boolean;
}

/** The handle on one run of stand-in.mjs. */
export class StandIn {
  /** What starts it. */
  readonly command: string[];
  pid = 0;
  private readonly files: string;

  constructor(
    world: World,
    readonly program: Program = 'generic',
  ) {
    const folder = mkdtempSync(join(world.root, 'agent-'));
    symlinkSync(join(import.meta.dirname, 'stand-in.mjs'), join(folder, program));
    this.files = join(folder, 'io');
    this.command = [process.execPath, join(folder, program), this.files];
  }

  private ask(request: object) {
    const socket = connect(`${this.files}.sock`);
    socket.write(`${JSON.stringify(request)}\n`);
    return json(socket);
  }

  async ready() {
    const answer = await until(() => this.ask({}).catch(() => undefined));
    this.pid = (answer as { pid: number }).pid;
    return this;
  }

  async port() {
    return ((await this.ask({})) as { port: number }).port;
  }

  async holdOpen(path: string) {
    await this.ask({ holdOpen: path });
  }

  async set(behaviour: Behaviour) {
    await this.ask({ set: behaviour });
  }

  /** Runs any program as a child of the agent. */
  exec(command: string[], { env, ...rest }: RunOptions = {}) {
    return this.ask({ command, env: { ...MARKERS[this.program], ...env }, ...rest }) as Promise<Result>;
  }

  /** Runs `mailbox` as the agent would. */
  run(words: Words, options?: RunOptions) {
    return this.exec([process.execPath, COMMAND, ...(typeof words === 'string' ? words.split(' ') : words)], options);
  }

  async json(words: Words, options?: RunOptions) {
    const all = typeof words === 'string' ? `${words} --json` : [...words, '--json'];
    const { code, stdout, stderr } = await this.run(all, options);
    if (code !== 0) throw new Error(`mailbox ${words} exited ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Each burst of keys and each submitted line, with the time in milliseconds. */
  log(): { at: number; keys?: string; submitted?: string }[] {
    const lines = existsSync(`${this.files}.log`) ? readFileSync(`${this.files}.log`, 'utf8').split('\n') : [];
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** Every byte that reached it. */
  keys() {
    return this.log()
      .map(({ keys = '' }) => keys)
      .join('');
  }

  submitted() {
    return this.log().flatMap(({ submitted }) => submitted ?? []);
  }
}

/** An agent with no pane and no terminal. */
export function startAgent(clone: Clone, program: Program, { env = {} as Env, args = [] as string[] } = {}) {
  const agent = new StandIn(clone.world, program);
  const options = { cwd: clone.dir, env: { ...clone.env, ...env }, stdio: 'ignore' } as const;
  const child = spawn(process.execPath, [...agent.command.slice(1), ...args], options);
  clone.world.onClose(() => child.kill('SIGKILL'));
  return agent.ready();
}
