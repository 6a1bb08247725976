import { expect, test } from 'vitest';
import { HARNESSES, harnessRunning } from '../../src/harnesses/all.ts';

test.each([
  ['claude --resume', 'claude'],
  ['/home/me/.local/share/claude/versions/2.1.358', 'claude'],
  ['node /lib/node_modules/@anthropic-ai/claude-code/cli.js', 'claude'],
  ['node /usr/local/bin/codex --no-daemon', 'codex'],
  ['/lib/vendor/x86_64-unknown-linux-musl/bin/codex app-server', 'codex'],
  ['/usr/bin/node --max-old-space-size=8192 /usr/local/bin/gemini', 'gemini'],
  ['node -r ./preload.js /lib/node_modules/@google/gemini-cli/bundle/gemini.js', 'gemini'],
  ['/home/me/bin/agent --use-system-ca /home/me/share/cursor-agent/versions/2026.07.23/index.js', 'cursor'],
  ['/lib/node_modules/opencode-ai/bin/opencode.exe', 'opencode'],
  ['node /usr/local/bin/copilot', 'copilot'],
  ['/lib/node_modules/@github/copilot-darwin-arm64/copilot', 'copilot'],
  ['pi', 'pi'],
  ['node /lib/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js', 'pi'],
  ['/usr/bin/pip install', undefined],
  ['node /home/me/api', undefined],
  ['copilot-language-server', undefined],
  ['vim claude.md', undefined],
  ['less claude', undefined],
  ['bash -c claude', undefined],
  ['node /home/me/claude/build.js', undefined],
  ['node /home/me/gemini-cli/dist/index.js', undefined],
  ['node server.js codex', undefined],
  ['node -e claude', undefined],
  ['node --require claude script.js', undefined],
  ['codex-linux-sandbox', undefined],
  ['', undefined],
])('%j is %s', (command, name) => {
  expect(harnessRunning(command.split(' '))?.name).toBe(name);
});

test("only Codex's server is shared between sessions", () => {
  expect(HARNESSES.codex.sharesProcess?.(['/bin/codex', 'app-server', '--listen', 'unix://'])).toBe(true);
  expect(HARNESSES.codex.sharesProcess?.(['/bin/codex', '--no-daemon'])).toBe(false);
  expect(HARNESSES.codex.sharesProcess?.(['other', 'app-server'])).toBe(false);
});
