import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { agentSetup, installedAgents, WITH_SETTINGS } from '../../src/setup/agent.ts';
import { scratch, snapshot, write } from './scratch.ts';

const read = (path: string) => readFileSync(path, 'utf8');
const json = (path: string) => parseJsonc(read(path).replace('\uFEFF', ''));

describe.each(['user', 'project'] as const)('in %s settings', (scope) => {
  test.each(WITH_SETTINGS)('%s is installed once, found and removed', (harness) => {
    const { root, home, top, site } = scratch();
    const part = agentSetup(harness, scope);
    const before = snapshot(root);
    expect(part.check(site).every(({ fix }) => fix?.startsWith(`mailbox init --agent ${harness}`))).toBe(true);

    expect(part.install(site)).not.toEqual([]);
    expect(before).toMatchObject(snapshot(scope === 'user' ? top : home));
    expect(Object.values(snapshot(top)).join()).not.toContain('.local/share');
    expect(part.install(site)).toEqual([]);
    expect(part.check(site).filter(({ ok }) => !ok)).toEqual([]);
    expect(installedAgents(site)).toEqual([{ harness, scope }]);

    part.remove(site);
    expect(snapshot(root)).toEqual(before);
    expect(part.remove(site)).toEqual([]);
    expect(installedAgents(site)).toEqual([]);
  });
});

test("the user's hooks run the launcher, and the project's are silent without one", () => {
  const { home, top, site, run, log } = scratch();
  for (const scope of ['user', 'project'] as const) agentSetup('claude', scope).install(site);
  for (const base of [home, top]) {
    expect(run('sh', ['-c', json(join(base, '.claude/settings.json')).hooks.Stop[0].hooks[0].command])).toBe('');
  }
  expect(log()).toEqual(['hook --harness claude --event Stop']);
});

test.each([
  ['gemini', '.gemini/settings.json', '\uFEFF{\r\n\t// mine\r\n\t"theme": "dark", // why\r\n}\r\n'],
  ['gemini', '.gemini/settings.json', '{"hooks":{"AfterAgent":[{"hooks":[{"command":"mine"}]}]}}'],
  ['claude', '.claude/settings.json', '{\n    "permissions": {\n        "allow": ["Read"] /* few */\n    }\n}'],
  ['gemini', '.gemini/settings.json', '{"security":{"environmentVariableRedaction":{"allowed":["SSH_AUTH_SOCK"]}}}'],
  ['claude', '.claude.json', '{\n  // nothing yet\n}\n'],
  ['cursor', '.cursor/hooks.json', '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "mine" }]\n  }\n}\n'],
  ['codex', '.codex/config.toml', '\uFEFF# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "y" # why'],
  ['codex', '.codex/config.toml', 'big = 9223372036854775807\n# last word\n\n\n'],
] as const)('%s: %s holding %j comes back byte for byte', (harness, name, text) => {
  const { home, site } = scratch();
  const part = agentSetup(harness, 'user');
  write(join(home, 'dotfile'), text, 0o664);
  write(join(home, name, '../unrelated'), '');
  symlinkSync(join(home, 'dotfile'), join(home, name));
  const before = snapshot(home);

  part.install(site);
  const installed = read(join(home, 'dotfile'));
  expect(installed).toContain('git-mailbox/mailbox');
  expect(installed).not.toMatch(text.includes('\r') ? /[^\r]\n|^ /m : /\r/);
  expect(statSync(join(home, 'dotfile')).mode & 0o777).toBe(0o664);
  part.remove(site);
  expect(snapshot(home)).toEqual(before);
});

test.each([
  ['claude', '.claude.json', '{\n  "a": 1\n  "b": 2\n}', 3],
  ['claude', '.claude/settings.json', '{\n  "hooks": []\n}', 2],
  ['claude', '.claude/settings.json', '[]', 1],
  ['gemini', '.gemini/settings.json', '{"mcpServers": {\n"mailbox": {"command": "imap-server"}}}', 2],
  ['gemini', '.gemini/settings.json', Buffer.from('{\n"a": "\xe9"}', 'latin1'), 2],
  ['codex', '.codex/config.toml', 'a = 1\nb = \n', 2],
  ['codex', '.codex/config.toml', 'a = 1\nmcp_servers = { other = { command = "x" } }\n', 2],
] as const)('%s: %s holding %j is refused, and nothing is written', (harness, name, text, line) => {
  const { home, site } = scratch();
  write(join(home, name), text);
  const before = snapshot(home);
  const message = expect.stringContaining(`${join(home, name)}, line ${line}:`);
  expect(() => agentSetup(harness, 'user').install(site)).toThrow(
    expect.objectContaining({ code: 'bad_settings', message }),
  );
  expect(agentSetup(harness, 'user').check(site)).toContainEqual(
    expect.objectContaining({ ok: false, detail: message }),
  );
  expect(installedAgents(site)).toEqual([]);
  expect(snapshot(home)).toEqual(before);
});

test('a handler that the user put beside ours stays', () => {
  const { home, site } = scratch();
  const path = join(home, '.gemini/settings.json');
  agentSetup('gemini', 'user').install(site);
  const settings = json(path);
  settings.hooks.AfterAgent[0].hooks.push({ command: 'mine' });
  write(path, JSON.stringify(settings));
  agentSetup('gemini', 'user').remove(site);
  expect(json(path)).toEqual({ hooks: { AfterAgent: [{ hooks: [{ command: 'mine' }] }] } });
});

test('the variables that move a harness are followed', () => {
  const { root, home, top, env } = scratch();
  const moved = { CLAUDE_CONFIG_DIR: join(root, 'a'), CODEX_HOME: join(root, 'b'), GEMINI_CLI_HOME: join(root, 'c') };
  for (const name of ['claude', 'codex', 'gemini'] as const)
    agentSetup(name, 'user').install({ top, env: { ...env, ...moved } });
  const expected = [
    'a/.claude.json',
    'a/settings.json',
    'a/skills/mailbox',
    'b/config.toml',
    'c/.gemini/settings.json',
  ];
  expect(expected.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  expect(Object.keys(snapshot(home)).filter((path) => !/\.agents|\.local/.test(path))).toEqual([]);
});

test('skills stay while another harness uses their folder', () => {
  const { home, site } = scratch();
  const before = snapshot(home);
  agentSetup('codex', 'user').install(site);
  agentSetup('gemini', 'user').install(site);
  agentSetup('codex', 'user').remove(site);
  expect(
    agentSetup('gemini', 'user')
      .check(site)
      .filter(({ ok }) => !ok),
  ).toEqual([]);
  agentSetup('gemini', 'user').remove(site);
  expect(snapshot(home)).toEqual(before);
});

test("a skill of the user's own with our name is left alone", () => {
  const { home, site } = scratch();
  write(join(home, '.claude/skills/mailbox/SKILL.md'), 'Mine');
  const before = snapshot(home);
  agentSetup('claude', 'user').install(site);
  agentSetup('claude', 'user').remove(site);
  expect(snapshot(home)).toEqual(before);
});

test('the variables that move OpenCode, Copilot CLI and pi are followed', () => {
  const { root, home, top, env } = scratch();
  const moved = {
    XDG_CONFIG_HOME: join(root, 'a'),
    COPILOT_HOME: join(root, 'b'),
    PI_CODING_AGENT_DIR: join(root, 'c'),
  };
  for (const name of ['opencode', 'copilot', 'pi'] as const)
    agentSetup(name, 'user').install({ top, env: { ...env, ...moved } });
  const expected = ['a/opencode/plugins/mailbox.js', 'b/hooks/mailbox.json', 'c/extensions/mailbox/index.js'];
  expect(expected.filter((path) => !existsSync(join(root, path)))).toEqual([]);
  expect(Object.keys(snapshot(home)).filter((path) => !/\.agents|\.local/.test(path))).toEqual([]);
});

test("a project's .mcp.json stays while Claude Code or Copilot CLI uses it", () => {
  const { top, site } = scratch();
  const before = snapshot(top);
  const [claude, copilot] = [agentSetup('claude', 'project'), agentSetup('copilot', 'project')];
  for (const part of [claude, copilot]) part.install(site);
  claude.remove(site);
  expect(installedAgents(site)).toEqual([{ harness: 'copilot', scope: 'project' }]);
  expect(copilot.check(site).filter(({ ok }) => !ok)).toEqual([]);
  copilot.remove(site);
  expect(snapshot(top)).toEqual(before);
});

test("the user's own choice about Copilot's extensions is kept", () => {
  const { home, site } = scratch();
  const part = agentSetup('copilot', 'user');
  const path = join(home, '.copilot/settings.json');
  write(path, '{"enabledFeatureFlags":{"EXTENSIONS":true}}');
  expect([installedAgents(site), part.remove(site)]).toEqual([[], []]);
  write(path, '{"enabledFeatureFlags":{"EXTENSIONS":false}}');
  const before = snapshot(home);
  part.install(site);
  part.remove(site);
  expect(snapshot(home)).toEqual(before);
});

test('a plugin from another release is found, and replaced', () => {
  const { home, site } = scratch();
  const part = agentSetup('pi', 'user');
  const path = join(home, '.pi/agent/extensions/mailbox/index.js');
  part.install(site);
  write(path, '// installed-by: git-mailbox\n');
  expect(part.check(site).filter(({ ok }) => !ok)).toMatchObject([
    { name: 'pi plugin', fix: 'mailbox init --agent pi' },
  ]);
  expect(part.install(site)).toEqual([`Installed the plugin in ${path}`]);
});
