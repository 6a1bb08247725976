// The system's Firefox, over WebDriver BiDi. Playwright's client for that needs a newer Firefox than Debian has.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { findProgram } from '../support/programs.ts';
import { until, type World } from '../support/world.ts';

export const FIREFOX = findProgram('firefox');
export const ENTER = '\ue007';

async function connect(world: World) {
  const profile = world.folder('firefox');
  // Disabling DNS keeps Firefox's background requests off the network.
  profile.write('user.js', 'user_pref("network.dns.disabled", true);\n');
  const flags = ['--headless', '--no-remote', '--profile', profile.dir, '--remote-debugging-port', '0'];
  const firefox = spawn(FIREFOX ?? 'firefox', flags, { env: profile.env, stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(firefox, 'exit');
  world.onClose(() => firefox.kill() && ended);
  let log = '';
  firefox.stderr.on('data', (text) => {
    log += text;
  });
  const socket = new WebSocket(`${await until(() => /ws:\/\/\S+(?=\n)/.exec(log)?.[0], 60_000)}/session`);
  await once(socket, 'open');
  return socket;
}

export async function startFirefox(world: World) {
  const socket = await connect(world);
  const errors: string[] = [];
  socket.on('message', (data) => {
    const message = JSON.parse(String(data));
    if (message.id) socket.emit(`answer ${message.id}`, message);
    else if (message.params.level === 'error') errors.push(message.params.text);
  });
  let lastId = 0;
  async function command(method: string, params: object) {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const [{ result, error, message }] = await once(socket, `answer ${lastId}`);
    if (error) throw new Error(`${method}: ${message}`);
    return result;
  }
  await command('session.new', { capabilities: {} });
  await command('session.subscribe', { events: ['log.entryAdded'] });
  const { context } = await command('browsingContext.create', { type: 'tab' });

  const evaluate = async (expression: string) =>
    (await command('script.evaluate', { expression, target: { context }, awaitPromise: false })).result;
  const all = (selector: string) => `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
  const find = (selector: string) =>
    until(async () => (await evaluate(`${all(selector)}[0]`)).sharedId, 30_000).then((sharedId) => ({ sharedId }));
  const act = (type: string, actions: object[]) =>
    command('input.performActions', { context, actions: [{ type, id: type, actions }] });
  return {
    /** Errors that its pages have logged or thrown. */
    errors,
    find,
    goto: (url: string) => command('browsingContext.navigate', { context, url, wait: 'complete' }),
    reload: () => command('browsingContext.reload', { context, wait: 'complete' }),
    texts: async (selector: string): Promise<string[]> =>
      JSON.parse((await evaluate(`JSON.stringify(${all(selector)}.map((element) => element.innerText))`)).value),
    type: (keys: string) =>
      act(
        'key',
        [...keys].flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value }))),
      ),
    click: async (selector: string) =>
      act('pointer', [
        { type: 'pointerMove', x: 0, y: 0, origin: { type: 'element', element: await find(selector) } },
        ...['pointerDown', 'pointerUp'].map((type) => ({ type, button: 0 })),
      ]),
    chooseFile: async (selector: string, path: string) =>
      command('input.setFiles', { context, element: await find(selector), files: [path] }),
  };
}
