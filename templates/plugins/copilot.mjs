// installed-by: git-mailbox
// Copilot CLI's extension: it wakes the agent. Each session has a copy, which goes on running after `/new`, so only the
// one whose session is on the screen reports and listens.
import { joinSession } from '@github/copilot-sdk/extension';
import { openDoorbell } from './mailbox-hook.mjs';

/** No event says that another session has come to the screen. */
const LOOK_EVERY_MS = 500;
const DIALOGS = ['permission_prompt', 'elicitation_dialog'];
const DIALOG_CLOSED = /^(?:permission|user_input|elicitation|exit_plan_mode)\.completed$/;

const session = await joinSession();
const { sessionId, connection } = session;
let cwd = process.cwd();
let isWorking = false;
let isBlocked = false;
let looks = Promise.resolve();

/** None where Copilot has no terminal. */
const onScreen = async () => (await connection.sendRequest('session.getForeground', {}).catch(() => {}))?.sessionId;

const doorbell = openDoorbell(
  'copilot',
  () => ({ session_id: sessionId, cwd }),
  async (prompt) => connection.sendRequest('session.send', { sessionId: await onScreen(), prompt }),
);

function look(event) {
  looks = looks.then(async () => {
    if ((await onScreen()) === sessionId)
      doorbell.report(event ?? (isBlocked ? 'blocked' : isWorking ? 'working' : 'idle'));
    else doorbell.close();
  });
}

session.on(({ type, data, agentId }) => {
  if (type === 'session.context_changed') cwd = data.cwd;
  // An extension hears of a permission dialog only through the hook that announces it.
  if (type === 'hook.start' && DIALOGS.includes(data.input?.notificationType)) isBlocked = true;
  if (DIALOG_CLOSED.test(type)) isBlocked = false;
  if (agentId) return;
  if (type === 'assistant.turn_start') isWorking = true;
  if (type === 'assistant.idle') {
    isWorking = isBlocked = false;
    look('turn-end');
  }
});
setInterval(look, LOOK_EVERY_MS);
look();
process.on('exit', doorbell.close);
process.on('SIGTERM', () => process.exit());
