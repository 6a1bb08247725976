// What a model pays to use the mailbox: the characters of each MCP result, and of the same command in a pipe.
import { connectAsModel, idIn } from '../support/mcp.ts';
import type { World } from '../support/world.ts';
import type { Column } from './measure.ts';

const BODY = '0123456789';
const show = (text: string) => text.length.toLocaleString('en');

export async function countCharacters(world: World): Promise<Record<string, Column>> {
  const workers = Array.from({ length: 21 }, (_, at) => `worker-${at + 1} --role worker`);
  // As long a name as `init` gives a machine by itself.
  const clone = await world.machine('danas-laptop-3f2a', 'alice', 'bob', ...workers);
  const servers = {
    alice: await connectAsModel(clone, ['--as', 'alice']),
    bob: await connectAsModel(clone, ['--as', 'bob']),
  };
  const [mcp, pipe]: [Column, Column] = [new Map(), new Map()];

  /** Does the work both ways, and returns the id that each gave. An `id` is such a pair too. */
  async function count(work: string, as: 'alice' | 'bob', line: string, input: object = {}, ids: string[] = []) {
    const text = await servers[as].ask(line.split(' ')[0] as string, { ...input, id: ids[0] });
    const { code, stdout, stderr } = await clone.run(`${line} ${ids[1] ?? ''}`, { env: { MAILBOX_SEAT: as } });
    if (code !== 0 || /^[a-z_]+: [A-Z]/.test(text)) throw new Error(`${work} failed: ${text} ${stderr}`);
    mcp.set(work, show(text));
    pipe.set(work, show(stdout + stderr));
    return [idIn(text), idIn(stdout)];
  }

  const send = [`send --to bob --body ${BODY}`, { to: 'bob', body: BODY }] as const;
  const sent = await count('A healthy `send`', 'alice', ...send);
  await count('`claim` of a ten-character message', 'bob', 'claim', {}, sent);
  await count('`seats`, 24 of them', 'bob', 'seats');
  await count('`reply`', 'bob', `reply --body ${BODY}`, { body: BODY }, sent);
  await count('`await`, with one answer', 'alice', 'await', {}, sent);
  await count('`show`', 'alice', 'show', {}, sent);
  await count('`show` of a thread of two', 'alice', `show --thread ${sent[1]}`, { thread: sent[0] });
  for (let pair = 0; pair < 4; pair++) await count('A healthy `send`', 'alice', ...send);
  await count('`inbox`, 10 messages', 'bob', 'inbox');
  await count('`search`, 12 matches', 'bob', `search ${BODY}`, { words: BODY });
  const task = { to: 'bob', task: true, body: BODY };
  const tasks = await count('`send` of a task', 'alice', `send --task --to bob --body ${BODY}`, task);
  await count('`board`, with 24 seats and two tasks', 'bob', 'board');
  await count('`take`', 'bob', 'take', {}, tasks);
  await count('`cancel`', 'alice', 'cancel', {}, tasks);
  await count('`reserve`', 'bob', 'reserve docs', { paths: 'src' });
  await count('`release`', 'bob', 'release docs', { what: 'src' });
  await count('`register`', 'bob', 'register bob', { identity: 'bob' });
  mcp.set('All tool definitions', show(JSON.stringify(servers.alice.tools)));
  return { MCP: mcp, 'A pipe, with stderr': pipe };
}
