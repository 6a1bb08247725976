import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { inHome, settingsIn } from '../setup/harness.ts';
import { connectAsModel } from '../support/mcp.ts';
import { startAgent } from '../support/stand-in.ts';
import { oneMachine } from '../support/team.ts';
import { filesUnder, PACKAGE_ROOT } from '../support/world.ts';
import { test as inTmux, office } from '../wake/office.ts';
import { hooksOf } from './session.ts';

const SHELL_COMMAND = /(?:`|run: )mailbox [a-z]/;

test.each(['claude', 'codex', 'gemini', 'cursor-agent', 'opencode', 'copilot', 'pi'] as const)(
  'once it is set up, %s is sent to MCP tools and to no shell command',
  async (program) => {
    const { name, hooks } = HARNESSES[program.replace('-agent', '')];
    const { laptop } = await oneMachine();
    await laptop.json(`init --agent ${name}`);
    const agent = await startAgent(laptop, program);
    const hook = hooksOf(agent, 'one');
    const at = (moment: string) => hook(hooks.events.find((event) => hooks.read(event, {}).moment === moment));
    await laptop.json('reserve src --as alice');
    const told = [await at('start')];
    told.push(await hook(hooks.guard.event, { tool_input: { path: 'src/a' }, toolArgs: { path: 'src/a' } }));
    await agent.json('register carol', { env: program === 'codex' ? { CODEX_THREAD_ID: 'one' } : {} });
    await laptop.send('alice', 'carol', 'Port it', '--task');
    told.push(await at('turn-end'));
    await laptop.send('alice', 'carol', 'Hello');
    told.push(await at('prompt'), await at('start'));
    for (const text of told.map((answer) => JSON.stringify(answer))) {
      expect(text).toContain('MCP tool');
      expect(text).not.toMatch(SHELL_COMMAND);
    }
  },
);

inTmux('a typed ring names the command until `init --agent`, and then the tool', async () => {
  const { laptop, bob, wakeOf } = await office('claude');
  await wakeOf('bob');
  await laptop.json('init --agent claude --project');
  await wakeOf('bob');
  expect(bob.submitted()).toEqual([
    expect.stringContaining('| run: mailbox claim ring-'),
    expect.stringContaining('| call the mailbox MCP tool claim with id ring-'),
  ]);
});

test('only our tools and skills are approved in advance', async () => {
  const { laptop } = await oneMachine();
  await laptop.json('init --agent claude,cursor,gemini,copilot');
  expect(settingsIn(laptop, '.claude/settings.json').permissions).toEqual({ allow: ['mcp__mailbox'] });
  expect(settingsIn(laptop, '.cursor/cli-config.json').permissions).toEqual({ allow: ['Mcp(mailbox:*)'] });
  expect(settingsIn(laptop, '.gemini/policies/mailbox.toml').rule).toMatchObject([{ toolName: 'activate_skill' }]);
  const [{ matcher }] = settingsIn(laptop, '.copilot/hooks/mailbox.json').hooks.permissionRequest;
  const tools = ['mailbox/send', 'bash', 'edit', 'other-mailbox/send', 'mailbox/x/send'];
  expect(tools.filter((tool) => new RegExp(matcher).test(tool))).toEqual(['mailbox/send']);
  expect(readFileSync(inHome(laptop, '.copilot/settings.json'), 'utf8')).not.toContain('experimental');
});

test('the skills name no shell command, and each call in them is a tool with those fields', async () => {
  const { tools } = await connectAsModel((await oneMachine()).laptop);
  for (const path of filesUnder(join(PACKAGE_ROOT, 'templates/skills'))) {
    const skill = readFileSync(path, 'utf8');
    expect(skill).not.toMatch(SHELL_COMMAND);
    const calls = [...skill.replace(/"[^"\n]*"/g, '""').matchAll(/(\w+)\(\{(.*?)\}\)/g)];
    expect(calls.length).toBeGreaterThan(4);
    for (const [call, name, fields] of calls)
      expect(Object.keys(tools.find((tool) => tool.name === name)?.inputSchema.properties ?? {}), call).toEqual(
        expect.arrayContaining(fields.split(', ').map((field) => field.replace(/:.*/, ''))),
      );
  }
});
