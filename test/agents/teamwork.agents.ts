import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type AgentName, CLIS, WITH_PLUGINS, WITH_SCREENS } from './clis.ts';
import { openCrew } from './crew.ts';
import type { Move, Turn } from './mock-model.ts';

/** Arguments under which nobody is asked about an edit. */
const EDITING: Record<AgentName, string[]> = {
  claude: ['--permission-mode', 'acceptEdits'],
  codex: [...CLIS.codex.args, '--sandbox', 'workspace-write'],
  gemini: ['--approval-mode', 'auto_edit'],
  opencode: CLIS.opencode.args,
  copilot: ['--allow-tool', 'write'],
  pi: CLIS.pi.args,
};

/** A worker that does one task each time that it is told to, and then ends its turn. */
function oneTaskATurn({ news, afterTool }: Turn): Move {
  const id = /Do part \d+/.test(news) && /(?:=== message |"id":")(\w{16})/.exec(news)?.[1];
  if (id) return { call: 'reply', input: { id, body: 'Done.' } };
  return !afterTool && /(mailbox|MCP tool) take/.test(news) ? { call: 'take', input: {} } : { say: 'ok' };
}

async function hire(first: AgentName, ...others: AgentName[]) {
  const crew = await openCrew(first, { others });
  const panes = [];
  for (const agent of [first, ...others]) {
    const pane = crew.launch({ args: EDITING[agent] }, agent);
    await pane.takeSeat(agent);
    await pane.idle();
    panes.push(pane);
  }
  return { ...crew, panes };
}

test.each([
  { agents: ['claude', 'codex'] as const, tasks: 8 },
  // More than the turns that a harness might let a hook continue.
  ...(['claude', ...WITH_PLUGINS] as const).map((agent) => ({ agents: [agent], tasks: 12 })),
])('$agents drain a pool of $tasks tasks unattended', async ({ agents, tasks }) => {
  const { lab, laptop, heard } = await hire(agents[0], ...agents.slice(1));
  const posting = new EventEmitter();
  const posted = once(posting, 'end');
  lab.model.respond = (turn) => posted.then(() => oneTaskATurn(turn));
  const ids: string[] = [];
  for (let n = 1; n <= tasks; n++)
    ids.push((await laptop('send --all --task --subject Work --body', `Do part ${n}`)).id);
  // A mock model is so quick that the first to wake would finish the pool alone.
  await expect.poll(() => heard('[task] from laptop/alice')).toHaveLength(agents.length);
  posting.emit('end');

  const answerers: string[] = [];
  for (const id of ids) answerers.push(...(await laptop(`await ${id} --timeout 60s`)).answers.map(({ from }) => from));
  expect(answerers).toHaveLength(tasks);
  expect(new Set(answerers)).toEqual(new Set(agents.map((agent) => `desk/${agent}`)));
  expect((await laptop('board')).tasks).toEqual([]);
});

test.each([{ agents: WITH_SCREENS }, { agents: WITH_PLUGINS }])(
  "$agents: the first edit of another's reserved file is stopped, and of its own is not",
  async ({ agents }) => {
    const { lab, panes, heard } = await hire(agents[0], ...agents.slice(1));
    const fileOf = (agent: string) => join(lab.project, `${agent}.txt`);
    const perform = async (at: number, move: Move) => {
      const before = lab.model.turns.length;
      lab.model.respond = ({ afterTool }) => (afterTool ? { say: 'ok' } : move);
      await panes[at].submit('Go on');
      await expect.poll(() => lab.model.turns.slice(before).some(({ afterTool }) => afterTool)).toBe(true);
      await panes[at].idle();
    };
    for (const [at, agent] of agents.entries()) {
      await perform(at, { call: 'reserve', input: { paths: [`${agent}*.txt`], reason: `Work of ${agent}` } });
      await perform(at, { write: fileOf(agent), line: 'Mine' });
      expect(readFileSync(fileOf(agent), 'utf8')).toContain('Mine');
    }
    for (const [at, agent] of agents.entries()) {
      const holder = agents[(at + 1) % agents.length];
      const file = fileOf(`${holder}-by-${agent}`);
      await perform(at, { write: file, line: 'Not mine' });
      expect([existsSync(file), heard(`desk/${holder} has reserved`).length]).toEqual([false, 1]);
      await perform(at, { write: file, line: 'Not mine' });
      expect(existsSync(file)).toBe(true);
    }
  },
);
