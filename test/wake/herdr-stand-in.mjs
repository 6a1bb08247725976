// The commands of herdr that we use, with the arguments and JSON of its reference and API schema, on top of tmux.
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const socket = process.env.HERDR_SOCKET_PATH ?? `${process.env.TMUX_TMPDIR}/herdr.sock`;
const text = { type: 'string' };
const flag = { type: 'boolean' };
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    pane: text,
    source: text,
    ansi: flag,
    body: text,
    cwd: text,
    'no-focus': flag,
    env: { ...text, multiple: true },
  },
});
const [group, action, id = values.pane, ...words] = positionals;
const target = ['-t', id?.replace('w1:p', '%')];
const tmux = (...args) => execFileSync('tmux', ['-u', ...args], { encoding: 'utf8', stdio: 'pipe' });
const fact = (name) => tmux('display-message', '-p', ...target, `#{${name}}`).trim();
const answer = (result) => JSON.stringify({ id: 'cli', result });
const KEYS = { enter: 'Enter', backspace: 'BSpace', 'ctrl+e': 'C-e' };

/** A test sets what only herdr would know, such as `agent_status`, in a file beside the socket. */
function paneInfo(pane_id) {
  const told = existsSync(`${socket}.json`) ? JSON.parse(readFileSync(`${socket}.json`, 'utf8')) : {};
  const ids = { pane_id, terminal_id: 'term_1', workspace_id: 'w1', tab_id: 'w1:t1' };
  return { ...ids, focused: false, agent_status: 'unknown', revision: 1, ...told };
}

const COMMANDS = {
  'pane get': () => fact('pane_id') && answer({ type: 'pane_info', pane: paneInfo(id) }),
  'pane process-info': () =>
    answer({ type: 'pane_process_info', process_info: { pane_id: id, shell_pid: Number(fact('pane_pid')) } }),
  'pane read': () => tmux('capture-pane', '-p', ...(values.ansi ? ['-e'] : []), ...target).replaceAll('\n', '\r\n'),
  'pane send-text': () => tmux('send-keys', ...target, '-l', words.join(' ')),
  'pane send-keys': () => tmux('send-keys', ...target, ...words.map((key) => KEYS[key])),
  'pane run': () => tmux('send-keys', ...target, words.join(' '), 'Enter'),
  'notification show': () => appendFileSync(`${socket}.toasts`, `${values.body}\n`),
  'tab create'() {
    const variables = [...values.env, `HOME=${process.env.HOME}`];
    const shell = ['env', ...variables, 'sh'];
    const pane = tmux('new-window', '-d', '-P', '-F', '#{pane_id}', '-c', values.cwd, ...shell).trim();
    return answer({ type: 'tab_created', tab: { tab_id: 'w1:t2' }, root_pane: paneInfo(pane.replace('%', 'w1:p')) });
  },
};

try {
  process.stdout.write(COMMANDS[`${group} ${action}`]() ?? '');
} catch (error) {
  console.error(JSON.stringify({ id: 'cli', error: { code: 'pane_not_found', message: error.message } }));
  process.exit(1);
}
