// installed-by: git-mailbox
// What the plugins beside this file share. `mailbox hook` decides everything, and they carry its words to the agent.
import { execFile } from 'node:child_process';

// `mailbox init` fills this in.
const [PROGRAM, ...ARGUMENTS] = ['mailbox'];

const HOOK_TIMEOUT_MS = 10_000;
const RETRY_MS = 10_000;
const EXIT_WAKE = 2;
const EXIT_NOT_INSTALLED = 127;

/** Never rejects: no failure of ours may stop the agent. */
function run(harness, event, payload, options, started = () => {}) {
  return new Promise((resolve) => {
    const words = [...ARGUMENTS, 'hook', '--harness', harness, '--event', event];
    const child = execFile(PROGRAM, words, options, (error, stdout, stderr) => resolve({ error, stdout, stderr }));
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload));
    started(child);
  }).catch((error) => ({ error }));
}

/** What the agent is to be told at this event, if anything. */
export async function callHook(harness, event, payload) {
  const { stdout } = await run(harness, event, payload, { timeout: HOOK_TIMEOUT_MS });
  try {
    return JSON.parse(stdout).text;
  } catch {
    return undefined;
  }
}

/**
 * Reports what the session on the screen is doing, and keeps one waiter beside it. `session()` gives the hook's payload,
 * and `wake(text)` starts a turn in the session that is on the screen by then.
 */
export function openDoorbell(harness, session, wake) {
  let reports = Promise.resolve();
  let reported;
  let waiter;
  let isOpen = false;

  /** One at a time, so that the last state to be reported is the last to be saved. */
  function call(event, payload) {
    const described = { ...session(), ...payload };
    reports = reports.then(() => callHook(harness, event, described));
    return reports;
  }

  async function deliver(text) {
    try {
      await wake(text);
    } catch {
      await call('idle');
    }
  }

  async function listen() {
    if (waiter || !isOpen) return;
    let child;
    const { error, stderr } = await run(harness, 'rewake', session(), {}, (started) => {
      waiter = child = started;
    });
    if (waiter === child) waiter = undefined;
    if (error?.code === EXIT_WAKE) await deliver(stderr.trim()).then(listen);
    else if (error && ![EXIT_NOT_INSTALLED, 'ENOENT'].includes(error.code)) setTimeout(listen, RETRY_MS).unref();
  }

  return {
    call,

    /** `working`, `blocked` or `idle`, which are said once for a session, or `turn-end`, which may start another turn. */
    async report(state) {
      isOpen = true;
      const { session_id } = session();
      if (reported === `${state} ${session_id}`) return;
      reported = `${state === 'turn-end' ? 'idle' : state} ${session_id}`;
      const text = await call(state);
      if (text) await deliver(text);
      listen();
    },

    /** Until the next report. */
    close() {
      isOpen = false;
      reported = undefined;
      waiter?.kill();
      waiter = undefined;
    },
  };
}
