import { MailboxError } from '../../mail/errors.ts';
import type { Pane } from '../../store/local/occupants.ts';
import { type Multiplexer, type PaneView, runMultiplexer, type Server } from './multiplexer.ts';

const FACTS = [
  '#{pane_pid} #{cursor_x} #{cursor_y} #{pane_width}',
  '#{||:#{pane_in_mode},#{||:#{pane_dead},#{pane_input_off}}}',
  '#{&&:#{pane_active},#{&&:#{window_active},#{session_attached}}}',
  '#{pane_title}',
].join(' ');
const IDENTITY = '#{pane_id} #{socket_path}';
const END_OF_LINE = '\x05';
const BACKSPACE = '\x7f';

/** Escapes a trailing `;`, which tmux reads as a command separator. `unexpanded` also escapes `#` formats. */
const literal = (text: string): string => text.replace(/;$/, '\\;');
const unexpanded = (text: string): string => literal(text.replaceAll('#', '##'));

function parsePane(identity: string): Pane {
  const [, id, server] = /^(%\d+) (.+)/.exec(identity) ?? [];
  if (!id) throw new MailboxError('pane', 'tmux has no such pane. `tmux list-panes -a` shows their ids.');
  return { multiplexer: 'tmux', server, id };
}

function connect(env: NodeJS.ProcessEnv, socket: string | undefined): Server {
  // Without -u, a locale that is not UTF-8 turns every glyph into an underscore.
  const tmux = (args: string[], input?: string): string =>
    runMultiplexer('tmux', ['-u', ...(socket ? ['-S', socket] : []), ...args], env, input);

  const write = (id: string, text: string, flags: string[]): void => {
    const buffer = `git-mailbox-${process.pid}`;
    tmux(['load-buffer', '-b', buffer, '-', ';', 'paste-buffer', '-d', ...flags, '-b', buffer, '-t', id], text);
  };
  // `send-keys` would reach every pane of a window with `synchronize-panes` on, so we paste keys instead. tmux 3.7
  // escapes control characters in a buffer but not in the line separator (`-s`), so the keys go there.
  const press = (id: string, keys: string): void => write(id, '\n', ['-s', keys]);

  return {
    look(id): PaneView {
      const [facts = '', ...rows] = tmux([
        'display-message',
        '-p',
        '-t',
        id,
        FACTS,
        ';',
        'capture-pane',
        '-p',
        '-e',
        '-t',
        id,
      ]).split('\n');
      const [rootPid, x, y, width, inMode, focused, ...title] = facts.split(' ');
      const screen = {
        text: rows.join('\n'),
        cursor: { x: Number(x), y: Number(y) },
        width: Number(width),
        title: title.join(' '),
      };
      return { rootPid: Number(rootPid), screen, inMode: inMode === '1', focused: focused === '1' };
    },
    paste: (id, text) => write(id, text, ['-p']),
    pressEnter: (id) => press(id, '\r'),
    erase: (id, characters) => press(id, END_OF_LINE + BACKSPACE.repeat(characters + 1)),
    showStatus(id, text) {
      // The status line is also passed through strftime.
      tmux(['display-message', '-d', '5000', '-t', id, unexpanded(text).replaceAll('%', '%%')]);
    },
    open({ directory, command, variables }) {
      const settings = Object.entries(variables).flatMap(([name, value]) => ['-e', literal(`${name}=${value}`)]);
      return parsePane(
        tmux(['new-window', '-d', '-P', '-F', IDENTITY, '-c', unexpanded(directory), ...settings, literal(command)]),
      );
    },
    identify: (id) => parsePane(tmux(['display-message', '-p', '-t', id, IDENTITY])),
  };
}

export const tmux: Multiplexer = {
  name: 'tmux',
  fromVariables: (env) => (env.TMUX ? { server: env.TMUX.replace(/,\d*,-?\d*$/, ''), id: env.TMUX_PANE } : undefined),
  connect,
};
