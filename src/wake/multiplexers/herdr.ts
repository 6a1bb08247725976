// Written from herdr's command reference, and tested only against a stand-in.
import type { Activity } from '../../harnesses/harness.ts';
import type { Pane } from '../../store/local/occupants.ts';
import { type Multiplexer, type PaneView, runMultiplexer, type Server } from './multiplexer.ts';

interface Results {
  pane: {
    pane_id: string;
    focused: boolean;
    agent_status?: string;
    terminal_title?: string;
    scroll?: { offset_from_bottom: number };
  };
  process_info: { shell_pid: number };
  root_pane: { pane_id: string };
}

/** We trust herdr only when it says that the agent is busy. Idleness must be confirmed from the screen. */
const HOLDS: Record<string, Activity> = { working: 'working', blocked: 'blocked' };

function connect(env: NodeJS.ProcessEnv, socket: string | undefined): Server {
  const herdr = (...args: string[]): string => runMultiplexer('herdr', args, { ...env, HERDR_SOCKET_PATH: socket });
  const ask = <Field extends keyof Results>(field: Field, ...args: string[]): Results[Field] =>
    JSON.parse(herdr(...args)).result[field];
  const paneOf = (id: string): Pane => ({ multiplexer: 'herdr', server: socket, id });

  return {
    look(id): PaneView {
      const pane = ask('pane', 'pane', 'get', id);
      return {
        rootPid: ask('process_info', 'pane', 'process-info', '--pane', id).shell_pid,
        screen: {
          text: herdr('pane', 'read', id, '--source', 'visible', '--ansi').replaceAll('\r', ''),
          title: pane.terminal_title ?? '',
        },
        inMode: (pane.scroll?.offset_from_bottom ?? 0) > 0,
        focused: pane.focused,
        activity: HOLDS[pane.agent_status ?? ''],
      };
    },
    paste(id, text) {
      herdr('pane', 'send-text', id, text);
    },
    pressEnter(id) {
      herdr('pane', 'send-keys', id, 'enter');
    },
    erase(id, characters) {
      herdr('pane', 'send-keys', id, 'ctrl+e', ...Array<string>(characters + 1).fill('backspace'));
    },
    showStatus(_id, text) {
      herdr('notification', 'show', 'Mail', '--body', text);
    },
    open({ directory, command, variables }) {
      const settings = Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
      const { pane_id: id } = ask('root_pane', 'tab', 'create', '--cwd', directory, '--no-focus', ...settings);
      // The tab starts a shell. With `exec`, no shell is left when the agent exits.
      herdr('pane', 'run', id, `exec ${command}`);
      return paneOf(id);
    },
    identify: (id) => paneOf(ask('pane', 'pane', 'get', id).pane_id),
  };
}

export const herdr: Multiplexer = {
  name: 'herdr',
  fromVariables: (env) => (env.HERDR_ENV ? { server: env.HERDR_SOCKET_PATH, id: env.HERDR_PANE_ID } : undefined),
  connect,
  // herdr sends text as keystrokes, and Codex treats an Enter within 250 ms of them as part of a paste.
  leastEnterPauseMs: 300,
};
