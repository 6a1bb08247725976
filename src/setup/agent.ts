import { constants } from 'node:fs';
import { HARNESSES } from '../harnesses/all.ts';
import { HARNESS_NAMES, type HarnessName } from '../harnesses/harness.ts';
import type { Scope } from '../harnesses/settings.ts';
import { MailboxError } from '../mail/errors.ts';
import { permits, readIfPresent } from '../system/files.ts';
import { type AgentFiles, agentFiles } from './agent-files.ts';
import { isOurs, isOutdated } from './copied-files.ts';
import { mentionsOurHook } from './our-settings.ts';
import { doAll, type Finding, type Part, type Site } from './part.ts';
import { planInstall, planRemoval, type SettingsFile } from './settings-file.ts';
import { isLink, realLocation, removeWithFolders, rewrite } from './user-files.ts';

export interface Agent {
  harness: HarnessName;
  scope: Scope;
}

export interface AgentChoice {
  /** The harnesses to set up or remove. */
  agents?: HarnessName[];
  /** Use the project's committed files instead of the user's own settings. */
  project?: boolean;
}

export const WITH_SETTINGS = HARNESS_NAMES.filter((harness) => HARNESSES[harness].settings);

export function chosenAgents({ agents = [], project }: AgentChoice): Agent[] {
  if (project && agents.length === 0)
    throw new MailboxError('usage', '--project needs --agent, to name the agents whose project settings to change.');
  return [...new Set(agents)].sort().map((harness) => ({ harness, scope: project ? 'project' : 'user' }));
}

/** A harness's hooks or plugins, MCP server and skills. Every file is parsed before any is written. */
export function agentSetup(harness: HarnessName, scope: Scope): Part {
  const agent = { harness, scope };
  const filesAt = (site: Site): AgentFiles => agentFiles(harness, scope, site);
  return {
    install: (site) => install(agent, filesAt(site)),
    check: (site) => check(agent, filesAt(site)),
    remove: (site) => remove(agent, filesAt(site), site),
  };
}

/** The agents that have any of our settings, from any installation. */
export function installedAgents(site: Site): Agent[] {
  const scopes: Scope[] = site.env.HOME ? ['user', 'project'] : ['project'];
  return WITH_SETTINGS.flatMap((harness) => scopes.map((scope) => ({ harness, scope }))).filter(({ harness, scope }) =>
    isInstalled(harness, agentFiles(harness, scope, site)),
  );
}

const isShared = ({ settings }: SettingsFile): boolean => settings.every(({ shared }) => shared);

function isInstalled(harness: HarnessName, { files, additions }: AgentFiles): boolean {
  return additions.some(isOurs) || files.some((file) => !isShared(file) && holdsOurs(file, harness));
}

function holdsOurs(file: SettingsFile, harness: HarnessName): boolean {
  try {
    return planRemoval(file) !== undefined;
  } catch (error) {
    if (!(error instanceof MailboxError)) throw error;
    return permits(file.path, constants.R_OK) && mentionsOurHook(readIfPresent(file.path) ?? '', harness);
  }
}

function install({ harness, scope }: Agent, { files, additions, skills }: AgentFiles): string[] {
  const { title, settings } = HARNESSES[harness];
  const edits = files.flatMap((file) => planInstall(file) ?? []);
  const nextStep = edits.length > 0 ? settings?.nextStep?.[scope] : undefined;
  return doAll([
    ...edits.map(({ file, text }) => () => {
      // Create user settings as 0600, since the harness may later store tokens in them.
      rewrite(file.path, text, scope === 'user' ? 0o600 : undefined);
      return [`Set up ${title} in ${file.path}`];
    }),
    ...[...additions, ...skills].filter(isOutdated).map(({ name, path, text }) => () => {
      rewrite(path, text);
      return [`Installed the ${name} in ${path}`];
    }),
    () => (nextStep ? [nextStep] : []),
  ]);
}

function check({ harness, scope }: Agent, { files, additions, skills }: AgentFiles): Finding[] {
  const { title } = HARNESSES[harness];
  const command = `mailbox init --agent ${harness}${scope === 'project' ? ' --project' : ''}`;
  const finding = (name: string, path: string, ok: boolean): Finding =>
    ok ? { name, ok, detail: path } : { name, ok, detail: `missing or out of date in ${path}`, fix: command };

  const settings = files.map((file) => {
    const name = `${title} settings`;
    try {
      return finding(name, file.path, planInstall(file) === undefined);
    } catch (error) {
      if (!(error instanceof MailboxError)) throw error;
      return { name, ok: false, detail: error.message, fix: `Correct ${file.path}, then run: ${command}` };
    }
  });
  const copies = [...additions, ...skills].map((file) =>
    finding(`${title} ${file.name}`, file.path, !isOutdated(file)),
  );
  return [...settings, ...copies];
}

function remove(agent: Agent, own: AgentFiles, site: Site): string[] {
  const { harness, scope } = agent;
  const usedByOthers = installedAgents(site)
    .filter((other) => other.harness !== harness || other.scope !== scope)
    .map((other) => agentFiles(other.harness, other.scope, site))
    .flatMap(({ files, skills }) => [...files.filter(isShared), ...skills])
    .map(({ path }) => realLocation(path));
  const isUnused = ({ path }: { path: string }): boolean => !usedByOthers.includes(realLocation(path));
  const wasInstalled = isInstalled(harness, own);
  const edits = own.files
    .filter((file) => !isShared(file) || (wasInstalled && isUnused(file)))
    .flatMap((file) => planRemoval(file) ?? []);
  return doAll([
    ...edits.map(({ file, text, blank }) => () => {
      if (blank && !isLink(file.path)) removeWithFolders(file.path, file.base, text);
      else rewrite(file.path, text);
      return [`Removed ${HARNESSES[harness].title}'s mail settings from ${file.path}`];
    }),
    ...[...own.additions, ...own.skills.filter(isUnused)].filter(isOurs).map(({ name, path, base }) => () => {
      removeWithFolders(path, base);
      return [`Removed the ${name} from ${path}`];
    }),
  ]);
}
