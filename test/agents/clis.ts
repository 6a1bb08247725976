import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const AGENT_NAMES = ['claude', 'codex', 'gemini'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

export const MODEL_PORT = 8080;
const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;
const KEY = 'made-up-key';

interface Cli {
  package: string;
  version: string;
  args: string[];
  env: Record<string, string>;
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
    execFileSync('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund'], { cwd: prefix, stdio: 'pipe' });
    writeFileSync(finished, '');
  }
  return join(prefix, 'node_modules', '.bin');
}
