import { HARNESSES } from '../harnesses/all.ts';
import type { HarnessName } from '../harnesses/harness.ts';
import { type Location, locate } from '../harnesses/locate.ts';
import type { Launch, Scope, Settings } from '../harnesses/settings.ts';
import { MailboxError } from '../mail/errors.ts';
import { LAUNCHER } from '../system/user-folders.ts';
import { additionAt, type CopiedFile, skillsIn } from './copied-files.ts';
import type { Site } from './part.ts';
import type { SettingsFile } from './settings-file.ts';

/** The files that `init --agent` writes for one harness in one scope. */
export interface AgentFiles {
  files: SettingsFile[];
  additions: CopiedFile[];
  skills: CopiedFile[];
}

export function agentFiles(harness: HarnessName, scope: Scope, site: Site): AgentFiles {
  const { settings } = HARNESSES[harness];
  if (!settings) throw new MailboxError('usage', `${harness} has no settings.`);
  const launch = launchOf(harness, scope);
  const entries = settings.entries(launch);
  const files = [...new Set(entries.map(({ file }) => file))].map((name) => ({
    ...find(name, settings, scope, site),
    settings: entries.filter(({ file }) => file === name),
  }));
  const program = [launch.server.command, ...launch.server.args.slice(0, -1)];
  const additions = (settings.additions?.(scope) ?? []).map((addition) =>
    additionAt(find(addition.file, settings, scope, site), addition, program),
  );
  return { files, additions, skills: skillsIn(find(settings.skillsFolder, settings, scope, site)) };
}

/**
 * The commands must be identical on every machine and in every release: Codex trusts a hook by its hash, and a dev
 * container may share these files with a host that has a different HOME.
 */
function launchOf(harness: HarnessName, scope: Scope): Launch {
  const [isThere, program, server] =
    scope === 'user'
      ? [
          `[ -x ~/${LAUNCHER} ]`,
          `~/${LAUNCHER}`,
          { command: '/bin/sh', args: ['-c', `exec ~/${LAUNCHER} "$@"`, 'mailbox', 'mcp'] },
        ]
      : ['command -v mailbox >/dev/null', 'mailbox', { command: 'mailbox', args: ['mcp'] }];
  const call = (event: string): string => `${program} hook --harness ${harness} --event ${event}`;
  return {
    scope,
    server,
    // `exec` makes the harness our direct parent, so that its signals reach us.
    hook: (event) => `${isThere} || exit 0; exec ${call(event)}`,
    guard: (event) => `${isThere} && ${call(event)} || exit 0`,
  };
}

function find(name: string, settings: Settings, scope: Scope, site: Site): Location {
  const location = locate(name, settings, scope, site);
  if (location) return location;
  throw new MailboxError('usage', 'HOME is not set, so your settings cannot be found. Set it, or use --project.');
}
