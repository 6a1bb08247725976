// installed-by: git-mailbox
// OpenCode's terminal plugin: it wakes the agent. Only the terminal knows which session is on the screen.
import { openDoorbell } from './mailbox-hook.mjs';

/** `/new` and the list of sessions fire no event. A look reads only memory. */
const LOOK_EVERY_MS = 200;

const descendants = (node) => node.getChildren().flatMap((child) => [child, ...descendants(child)]);
const textsIn = (node) => descendants(node).flatMap(({ plainText }) => plainText ?? []);

/**
 * The agent and the model under the composer. No API gives them, and a wake without them would turn Plan into Build,
 * even where the user has only just pressed Tab.
 */
async function chosenOnScreen(api) {
  const composer = descendants(api.renderer.root).findLast(({ traits }) => traits?.role === 'prompt');
  const labels = (composer?.parent.getChildren() ?? []).filter((node) => node !== composer).flatMap(textsIn);
  const { data: agents = [] } = await api.client.app.agents();
  const models = api.state.provider
    .filter(({ name }) => labels.includes(name))
    .flatMap(({ id, models }) => Object.values(models).map((model) => ({ ...model, providerID: id })));
  const model = models.find(({ name }) => labels.includes(name));
  return {
    agent: agents.find(({ name }) => name.toLowerCase() === labels[0]?.toLowerCase())?.name,
    model: model && { providerID: model.providerID, modelID: model.id },
    variant: Object.keys(model?.variants ?? {}).find((name) => labels.includes(name)),
  };
}

async function tui(api) {
  const sessions = api.state.session;
  const askers = new Set();
  let shown;
  let hasTurnEnded = false;

  function rootOf(id) {
    const parent = sessions.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  }

  /** None on the home screen. Another plugin's page covers a session without leaving it. */
  function onScreen() {
    const { name, params } = api.route.current;
    if (name === 'home' || name === 'session') shown = params && rootOf(params.sessionID);
    return shown;
  }

  function stateOf(id) {
    const isAsking = (asker) => sessions.permission(asker).length + sessions.question(asker).length > 0;
    if ([...askers].some((asker) => rootOf(asker) === id && isAsking(asker))) return 'blocked';
    return id && (sessions.status(id)?.type ?? 'idle') !== 'idle' ? 'working' : 'idle';
  }

  async function wake(text) {
    const chosen = await chosenOnScreen(api);
    let sessionID = onScreen();
    if (!sessionID) {
      sessionID = (await api.client.session.create({}, { throwOnError: true })).data.id;
      api.route.navigate('session', { sessionID });
    }
    const last = sessions.messages(sessionID).findLast(({ role }) => role === 'user');
    const { agent = last?.agent, model = last?.model, variant = model?.variant } = chosen;
    const prompt = { sessionID, agent, model, variant, parts: [{ type: 'text', text }] };
    await api.client.session.promptAsync(prompt, { throwOnError: true });
  }

  const doorbell = openDoorbell('opencode', () => ({ session_id: shown, cwd: api.state.path.directory }), wake);

  function look() {
    if (!api.state.ready) return;
    const state = stateOf(onScreen());
    const isTurnEnd = state === 'idle' && hasTurnEnded;
    if (isTurnEnd) hasTurnEnded = false;
    doorbell.report(isTurnEnd ? 'turn-end' : state);
  }

  for (const type of ['permission.asked', 'question.asked'])
    api.event.on(type, ({ properties }) => askers.add(properties.sessionID));
  // A short turn can begin and end between two looks.
  api.event.on('session.idle', () => {
    hasTurnEnded = true;
  });
  const looking = setInterval(look, LOOK_EVERY_MS);
  api.lifecycle.onDispose(async () => {
    clearInterval(looking);
    doorbell.close();
    await doorbell.call('end');
  });
}

export default { id: 'git-mailbox-tui', tui };
