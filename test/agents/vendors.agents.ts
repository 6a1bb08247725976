// Every agent here is in its default mode, and nothing is approved by hand but Codex's first question about hooks.
import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AGENT_NAMES, type AgentName } from './clis.ts';
import { openCrew } from './crew.ts';
import type { Move, Turn } from './mock-model.ts';

const WORKERS = ['codex', 'opencode', 'copilot', 'pi'] as const;
const ON_LAPTOP: AgentName[] = ['copilot', 'pi'];

/** A tool that no agent later in this list offers. */
const TELLTALES = {
  claude: 'Bash',
  codex: 'exec_command',
  opencode: 'mailbox_take',
  copilot: 'mailbox-take',
  pi: 'bash',
};
const agentOf = ({ tools }: Turn) =>
  Object.keys(TELLTALES).find((name) => tools.includes(TELLTALES[name])) as AgentName;

const patchFor = (part: string, author: string) => `--- /dev/null\n+++ b/${part}.txt\n@@ -0,0 +1 @@\n+By ${author}\n`;

/** What a ring or a hook has just told the agent to do. */
function asTold({ news, afterTool }: Turn): Move[] {
  const orders = afterTool ? [] : [...news.matchAll(/call the mailbox MCP tool (\w+)(?: with id ([\w-]+))?/g)];
  return orders.map(([, call, id]) => ({ call, input: { id } }));
}

test('a Claude Code lead gets a patch from Codex, OpenCode, Copilot CLI and pi, across two clones', async () => {
  const { lab, git, desk, laptop, laptopFolder, launch } = await openCrew('claude', { others: [...WORKERS] });
  await desk('register lead');
  for (const worker of WORKERS) await (ON_LAPTOP.includes(worker) ? laptop : desk)(`register ${worker} --role worker`);
  lab.model.respond = () => ({ say: 'ok' });
  for (const worker of WORKERS) {
    // The laptop's key is in the lab's root.
    const away = ON_LAPTOP.includes(worker) && { XDG_CONFIG_HOME: join(lab.root, '.config') };
    const options = { cwd: away ? laptopFolder : lab.project, env: { MAILBOX_SEAT: worker, ...away } };
    const pane = launch(worker === 'codex' ? { ...options, args: [] } : options, worker);
    if (worker === 'codex') {
      await expect.poll(pane.text).toContain('Hooks need review');
      await sleep(1000);
      pane.press('Down', 'Enter');
      // It runs no hook until its first prompt.
      await pane.submit('Wait for work');
    }
    await expect.poll(() => (away ? laptop : desk)(`whoami --as ${worker}`)).toMatchObject({ paneState: 'idle' });
  }
  const lead = launch({ env: { MAILBOX_SEAT: 'lead' } });
  await lead.loadTools();

  const plans = Object.fromEntries(Object.keys(TELLTALES).map((name) => [name, [] as Move[]]));
  const takers = new Set<string>();
  const team = new EventEmitter().setMaxListeners(0);
  const allHaveTaken = once(team, 'ready');
  const work = (agent: AgentName, id: string, part: string): Move[] => {
    const [patch, file] = [patchFor(part, agent), `${part}.patch`];
    const reserve = { call: 'reserve', input: { paths: [`${part}.txt`], task: id } };
    // In its default mode, Copilot CLI asks before it writes any file.
    if (agent === 'copilot') return [reserve, { call: 'reply', input: { id, body: patch } }];
    const write = { write: join(ON_LAPTOP.includes(agent) ? laptopFolder : lab.project, file), line: patch };
    return [reserve, write, { call: 'reply', input: { id, body: 'Here it is.', attach: [file] } }];
  };
  lab.model.respond = async (turn) => {
    const [agent, { news }] = [agentOf(turn), turn];
    const plan = plans[agent];
    plan.push(...asTold(turn));
    if (news.includes('Share out the work'))
      for (const n of WORKERS.keys())
        plan.push({ call: 'send', input: { task: true, to: ['role:worker'], body: `Write part${n}` } });
    for (const [, id] of agent === 'claude' ? news.matchAll(/To save: show\(\{id: "(\w+)"/g) : [])
      if (!news.includes('patches')) plan.push({ call: 'show', input: { id, save: 'patches' } });
    const [, id, part] = /=== message (\w+).*Write (part\d).*The task is yours/s.exec(news) ?? [];
    if (id) {
      plan.push(...work(agent, id, part));
      // A mock model is so quick that the first to wake would do all four.
      if (takers.add(agent).size === WORKERS.length) team.emit('ready');
      await allHaveTaken;
    }
    return plan.shift() ?? { say: 'ok' };
  };
  await lead.submit('Share out the work');

  const readByLead = () => lab.model.turns.flatMap((turn) => (agentOf(turn) === 'claude' ? turn.news : [])).join('\n');
  const patient = { timeout: 200_000 };
  for (const worker of WORKERS) await expect.poll(readByLead, patient).toMatch(new RegExp(`From: \\w+/${worker}`));
  const patches = join(lab.project, 'patches');
  await expect.poll(() => readdirSync(patches)).toHaveLength(3);
  const inBody = /From: laptop\/copilot.*?\n((?:\| [^\n]*\n)+)/s.exec(readByLead())?.[1] ?? '';
  writeFileSync(join(patches, 'from-body.patch'), inBody.replace(/^\| /gm, ''));
  git('apply', ...readdirSync(patches).map((name) => join(patches, name)));
  expect(WORKERS.map((_, n) => readFileSync(join(lab.project, `part${n}.txt`), 'utf8')).sort()).toEqual(
    WORKERS.map((worker) => `By ${worker}\n`).sort(),
  );
  expect(await desk('board')).toMatchObject({ tasks: [], reservations: [] });
}, 480_000);

/** Codex and pi read a skill's file, with tools that need no approval. */
const loadSkill = (agent: AgentName, name: string, path: string): Move =>
  ({
    claude: { tool: 'Skill', input: { skill: name } },
    codex: { run: `cat ${path}` },
    gemini: { tool: 'activate_skill', input: { name } },
    opencode: { tool: 'skill', input: { name } },
    copilot: { tool: 'skill', input: { skill: name } },
    pi: { tool: 'read', input: { path } },
  })[agent];

test.each(AGENT_NAMES)('%s loads both skills and goes through an inbox, with no seat and no dialog', async (agent) => {
  const { lab, desk, laptop, launch, heard } = await openCrew(agent);
  const { id } = await laptop('send --to desk/admin --reply required --body', 'May I deploy?');
  await desk('sync');
  const pane = launch();
  await pane.loadTools();
  const owner = 'admin';
  const plan: Move[] = [
    ...['mailbox', 'mailbox-triage'].map((name) =>
      loadSkill(agent, name, join(lab.env.HOME, '.agents/skills', name, 'SKILL.md')),
    ),
    { call: 'inbox', input: { owner, owed: 'by-me' } },
    { call: 'show', input: { owner, id } },
    { call: 'reply', input: { owner, id, body: 'You may.' } },
  ];
  lab.model.respond = () => plan.shift() ?? { say: 'ok' };
  await pane.submit('Go through my mail');
  expect((await laptop(`await ${id} --timeout 90s`)).answers).toMatchObject([{ from: 'desk/admin', body: 'You may.' }]);
  for (const heading of ['## Take a seat', '# Going through']) expect(heard(heading), heading).toHaveLength(1);
});
