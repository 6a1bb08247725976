/** A remote and two machines in a lab: Alice sends from `laptop`, and the agents work in `project`. */
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify, stripVTControlCharacters } from 'node:util';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { composerHolds, readScreen } from '../../src/harnesses/read-screen.ts';
import { COMMAND } from '../support/world.ts';
import { type AgentName, CLIS } from './clis.ts';
import { type Launch, openLab } from './lab.ts';
import type { Move, Turn } from './mock-model.ts';

const QUESTION = 'Is the schema ready?';

/** With `setUp`, by `init --agent` and nothing else. The agents trust the folders `worktree` and `laptop` too. */
export async function openCrew(first: AgentName, { setUp = true, others = [] as AgentName[], flags = '' } = {}) {
  const agents = [first, ...others];
  const lab = await openLab(agents, ['worktree', 'laptop']);
  onTestFinished(() => lab.close());
  let lastSight = '';
  const panes: { screen(): { text: string } }[] = [];
  onTestFailed(() => console.log(lastSight));
  onTestFinished(() => {
    const news = lab.model.turns.map((turn) => turn.news.slice(-600));
    lastSight = [...news, ...panes.map((pane) => pane.screen().text.trimEnd())].join('\n----\n');
  });
  symlinkSync(COMMAND, join(lab.root, 'bin', 'mailbox'));
  const git = (...args: string[]) =>
    lab.run(['git', '-c', 'user.name=Dana', '-c', 'user.email=d@example.com', ...args]);
  const [remote, laptopFolder] = [join(lab.root, 'remote.git'), join(lab.root, 'laptop')];
  git('init', '-q', '--bare', '-b', 'main', remote);
  git('commit', '-q', '--allow-empty', '-m', 'Start');
  git('remote', 'add', 'origin', remote);
  git('push', '-q', 'origin', 'main');
  git('clone', '-q', remote, laptopFolder);

  const mailboxIn =
    (cwd: string, env = {}) =>
    async (line: string, ...more: string[]) => {
      const command = lab.inside(['mailbox', '--json', ...line.split(' '), ...more]);
      return JSON.parse((await promisify(execFile)(...command, { cwd, env: { ...lab.env, ...env } })).stdout);
    };
  const desk = mailboxIn(lab.project);
  const laptop = mailboxIn(laptopFolder, { HOME: lab.root, MAILBOX_SEAT: 'alice' });
  await laptop('init --machine laptop');
  await laptop('register alice');
  await desk(`init --machine desk${setUp ? ` --agent ${agents}${flags}` : ''}`);

  let asked: Promise<{ id: string }>;
  /** An agent that takes the seat that it is told to, claims what a notice names, and answers the question. */
  async function diligently({ news, afterTool }: Turn): Promise<Move> {
    const [identity, token] = [/Take the seat (\w+)/, /claim(?: with id)? (ring-\w+)/].map(
      (words) => words.exec(news)?.[1],
    );
    if (token && !news.includes(QUESTION)) return { call: 'claim', input: { id: token } };
    if (identity && !afterTool) return { call: 'register', input: { identity } };
    return news.includes(QUESTION) ? { call: 'reply', input: { id: (await asked).id, body: 'It is.' } } : { say: 'ok' };
  }
  if (setUp) lab.model.respond = diligently;

  const onRoster = (seat: string) =>
    expect.poll(async () => (await laptop('seats')).seats.map((row) => row.seat)).toContain(`desk/${seat}`);

  return {
    lab,
    git,
    desk,
    laptop,
    laptopFolder,
    diligently,
    heard: (words: string) => lab.model.turns.filter(({ news }) => news.includes(words)),
    latestRing: async () => (await desk('wake list')).rings[0],
    onRoster,
    /** Until the seat's agent is bound, and is in that state. */
    reaches: (seat: string, paneState: string) =>
      expect.poll(() => desk(`whoami --as ${seat}`)).toMatchObject({ paneState }),
    /** Asks from the other machine, and returns who answered. */
    async ask(seat: string) {
      asked = laptop(`send --to ${seat} --reply required --subject Schema --body`, QUESTION);
      const { answers } = await laptop(`await ${(await asked).id} --timeout 60000`);
      return answers.map(({ from, body }) => `${from}: ${body}`);
    },
    launch(options?: Launch, agent = first) {
      const pane = lab.launch(agent, options);
      panes.push(pane);
      const read = () => readScreen(HARNESSES[agent], pane.screen());
      const text = () => stripVTControlCharacters(pane.screen().text);
      const { signs } = CLIS[agent];
      const idle = () =>
        signs
          ? expect.poll(() => signs.ready.test(text()) && !signs.busy.test(text())).toBe(true)
          : expect.poll(read).toEqual({ activity: 'idle', composer: '' });
      const draft = async (line: string) => {
        await idle();
        pane.paste(line);
        await expect.poll(() => (signs ? text().includes(line) : composerHolds(read(), line))).toBe(true);
      };
      const submit = async (line: string) => {
        await draft(line);
        await sleep(500);
        pane.press('Enter');
        await (signs ? sleep(1000) : expect.poll(() => composerHolds(read(), line)).toBe(false));
      };
      /** Claude Code sends a prompt without waiting for its MCP servers to start. */
      const loadTools = async () => {
        const offersTools = ({ tools }: Turn) =>
          tools.includes('Bash') && tools.some((tool) => tool.includes('mailbox'));
        while (agent === 'claude' && !lab.model.turns.some(offersTools)) await submit('Hello').then(idle);
      };
      const takeSeat = async (seat: string) => {
        await loadTools();
        await submit(`Take the seat ${seat}`);
        await onRoster(seat);
      };
      const kill = () => panes.splice(panes.indexOf(pane), 1) && pane.kill();
      return { ...pane, kill, read, text, idle, draft, submit, loadTools, takeSeat };
    },
  };
}
