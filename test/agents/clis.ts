import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

/** Those whose screens we read, so that a ring can be typed. */
export const WITH_SCREENS = ['claude', 'codex', 'gemini'] as const;
/** Those that a plugin of ours wakes. */
export const WITH_PLUGINS = ['opencode', 'copilot', 'pi'] as const;
export const AGENT_NAMES = [...WITH_SCREENS, ...WITH_PLUGINS] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export const MODEL_PORT = 8080;
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
const KEY = 'made-up-key';

interface Cli {
  package: string;
  version: string;
  /** The oldest Node that it runs on, where that is later than ours. */
  node?: number;
  args: string[];
  env: Record<string, string>;
  /** For one whose screen the product does not read: what it shows when it takes keys, and while it works. */
  signs?: { ready: RegExp; busy: RegExp };
  /** Files under HOME that skip the first-run questions and trust these folders. */
  settings(trusted: string[]): Record<string, string>;
}

const eachOf = (folders: string[], value: unknown) => Object.fromEntries(folders.map((folder) => [folder, value]));

export const CLIS: Record<AgentName, Cli> = {
  claude: {
    package: '@anthropic-ai/claude-code',
    version: '2.1.358',
    args: ['--permission-mode', 'default'],
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      // Otherwise the model must search for an MCP tool before it is offered.
      ENABLE_TOOL_SEARCH: 'false',
    },
    settings: (trusted) => ({
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: eachOf(trusted, { hasTrustDialogAccepted: true }),
      }),
    }),
  },
  codex: {
    package: '@openai/codex',
    version: '0.177.4',
    args: ['--no-daemon', '--dangerously-bypass-hook-trust'],
    env: { MOCK_API_KEY: KEY },
    settings: (trusted) => ({
      '.codex/config.toml': [
        'model = "mock"',
        'model_provider = "mock"',
        'check_for_update_on_startup = false',
        'analytics.enabled = false',
        'feedback.enabled = false',
        `model_providers.mock = { name = "mock", base_url = "${MODEL_URL}/v1", env_key = "MOCK_API_KEY" }`,
        ...trusted.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"`),
        '',
      ].join('\n'),
    }),
  },
  gemini: {
    package: '@google/gemini-cli',
    version: '0.72.0',
    args: [],
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL },
    settings: (trusted) => ({
      '.gemini/trustedFolders.json': JSON.stringify(eachOf(trusted, 'TRUST_FOLDER')),
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        model: { name: 'gemini-2.5-flash' },
      }),
    }),
  },
  opencode: {
    package: 'opencode-ai',
    version: '1.19.5',
    args: [],
    // With any plugin it runs npm at the start, which takes over a minute to give up.
    env: { npm_config_offline: 'true', OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_MODELS_FETCH: '1' },
    signs: { ready: /· mock.*ctrl\+p commands/s, busy: /esc interrupt/ },
    settings: () => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'mock/mock',
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${MODEL_URL}/v1`, apiKey: KEY },
            models: { mock: {} },
          },
        },
      }),
    }),
  },
  copilot: {
    package: '@github/copilot',
    version: '1.0.102',
    args: [],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: 'mock',
    },
    signs: { ready: /Manual Approval/, busy: /Loading|esc (?:to )?(?:cancel|interrupt)/i },
    settings: (trusted) => ({ '.copilot/config.json': JSON.stringify({ trustedFolders: trusted }) }),
  },
  pi: {
    package: '@earendil-works/pi-coding-agent',
    version: '1.11.0',
    node: 22,
    args: ['--provider', 'mock', '--model', 'mock'],
    env: { PI_OFFLINE: '1' },
    signs: { ready: /\(auto\).* mock/, busy: /Working|Compacting/ },
    settings: (trusted) => ({
      '.pi/agent/trust.json': JSON.stringify(eachOf(trusted, true)),
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          mock: { baseUrl: `${MODEL_URL}/v1`, api: 'openai-completions', apiKey: KEY, models: [{ id: 'mock' }] },
        },
      }),
    }),
  },
};

/** Installs the CLI from npm, unless an earlier run did, and returns the folder that holds its command. */
export function installCli(name: AgentName): string {
  const cli = CLIS[name];
  const cache = process.env.MAILBOX_AGENT_CACHE ?? join(homedir(), '.cache', 'git-mailbox-agents');
  const prefix = join(cache, `${name}-${cli.version}`);
  const finished = join(prefix, 'installed');
  if (!existsSync(finished)) {
    mkdirSync(prefix, { recursive: true });
    const manifest = { dependencies: { [cli.package]: cli.version }, allowScripts: { [cli.package]: true } };
    writeFileSync(join(prefix, 'package.json'), JSON.stringify(manifest));
    // Install scripts write under HOME. npm itself still needs the user's settings, for the registry.
    const env = { npm_config_userconfig: join(homedir(), '.npmrc'), ...process.env, HOME: join(prefix, 'home') };
    execFileSync('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund'], {
      cwd: prefix,
      env,
      stdio: 'pipe',
    });
    writeFileSync(finished, '');
  }
  const commands = join(prefix, 'node_modules', '.bin');
  const needsNode = cli.node && Number.parseInt(process.versions.node, 10) < cli.node;
  return needsNode ? withLaterNode(prefix, join(commands, name), cli.node as number) : commands;
}

/** Returns a folder with a command of the same name, which runs on a Node from conda-forge. */
function withLaterNode(prefix: string, script: string, major: number): string {
  const [node, folder] = [join(prefix, 'node'), join(prefix, 'bin')];
  if (existsSync(folder)) return folder;
  const { status } = spawnSync('micromamba', ['create', '-y', '-p', node, '-c', 'conda-forge', `nodejs=${major}`]);
  if (status !== 0) throw new Error(`${script} needs Node ${major}. Run the tests on that, or install micromamba.`);
  mkdirSync(folder);
  writeFileSync(join(folder, basename(script)), `#!/bin/sh\nexec "${node}/bin/node" "${script}" "$@"\n`, {
    mode: 0o755,
  });
  return folder;
}
