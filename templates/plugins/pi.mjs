// installed-by: git-mailbox
// pi's extension: it tells the agent its seat and its mail, wakes it, and guards reserved files.
import { callHook, openDoorbell } from './mailbox-hook.mjs';

const message = (content, display) => ({ customType: 'mailbox', content, display });

// Extensions run a subagent as a child pi, which would otherwise pass for its parent and be given that one's mail.
const subagent = process.env.MAILBOX_PI_PID === `${process.ppid}` ? `${process.pid}` : undefined;
process.env.MAILBOX_PI_PID = `${process.pid}`;

export default function mailbox(pi) {
  let context;
  let session;
  let wasContinued = false;
  const doorbell = openDoorbell(
    'pi',
    () => session,
    (text) => pi.sendMessage(message(text, true), { triggerTurn: true, deliverAs: 'followUp' }),
  );

  // With no terminal, pi exits after its prompt, and a waiter would keep it from doing so.
  const report = (state) => void (context?.mode === 'tui' && doorbell.report(state));

  async function brief() {
    const text = await doorbell.call('start');
    if (text) pi.sendMessage(message(text, false));
  }

  pi.on('session_start', async (_, started) => {
    context = started;
    session = { session_id: context.sessionManager.getSessionId(), agent_id: subagent, cwd: context.cwd };
    await brief();
    report('idle');
  });
  pi.on('session_compact', brief);
  pi.on('session_shutdown', async ({ reason }) => {
    context = undefined;
    doorbell.close();
    if (reason === 'quit') await doorbell.call('end');
  });

  pi.on('before_agent_start', async () => {
    const text = await doorbell.call('prompt');
    return text ? { message: message(text, false) } : undefined;
  });
  pi.on('agent_start', () => report('working'));
  pi.on('agent_before_settle', async ({ entries, outcome, continue: goesOn }) => {
    if (goesOn || outcome !== 'completed') return undefined;
    const text = await doorbell.call('turn-end', { stop_hook_active: wasContinued });
    if (!text) return undefined;
    wasContinued = true;
    return { continue: true, entries: [...entries, { type: 'custom_message', ...message(text, true) }] };
  });
  pi.on('agent_settled', () => {
    wasContinued = false;
    report('idle');
  });
  pi.on('ui_prompt_start', () => report('blocked'));
  pi.on('ui_prompt_end', () => report(context?.isIdle() ? 'idle' : 'working'));

  pi.on('tool_call', async ({ toolName, input }) => {
    if (toolName !== 'edit' && toolName !== 'write') return undefined;
    // pi drops the `@` with which a prompt mentions a file.
    const path = String(input.path).replace(/^@/, '');
    const reason = await callHook('pi', 'edit', { ...session, tool_input: { path } });
    return reason ? { block: true, reason } : undefined;
  });
}
