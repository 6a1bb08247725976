import { HARNESSES } from '../harnesses/all.ts';
import { HARNESS_NAMES, type HarnessName } from '../harnesses/harness.ts';
import type { Scope } from '../harnesses/settings.ts';
import { MailboxError } from '../mail/errors.ts';
import { readIfPresent } from '../system/files.ts';
import { type AgentFiles, agentFiles } from './agent-files.ts';
import { type Installation, thisInstallation } from './installation.ts';
import { mentionsOurHook } from './our-settings.ts';
import type { Finding, Part, Site } from './part.ts';
import { planInstall, planRemoval, type SettingsFile } from './settings-file.ts';
import { skillsIn } from './skills.ts';
import { isLink, realLocation, removeWithFolders, rewrite } from './user-files.ts';

export interface InstalledAgent {
  harness: HarnessName;
  scope: Scope;
}

/** A harness's hooks, MCP server and skills. Every file is parsed before any is written. */
export function agentSetup(harness: HarnessName, scope: Scope, installation: Installation = thisInstallation): Part {
  const agent = { harness, scope };
  const filesAt = (site: Site): AgentFiles => agentFiles(harness, scope, site, installation);
  return {
    install: (site) => install(agent, filesAt(site)),
    check: (site) => check(agent, filesAt(site)),
    remove: (site) => remove(agent, filesAt(site), site),
  };
}

/** Those with any setting of ours, from whichever installation. */
export function installedAgents(site: Site): InstalledAgent[] {
  const scopes: Scope[] = site.env.HOME ? ['user', 'project'] : ['project'];
  return HARNESS_NAMES.filter((harness) => HARNESSES[harness].settings)
    .flatMap((harness) => scopes.map((scope) => ({ harness, scope })))
    .filter(({ harness, scope }) =>
      agentFiles(harness, scope, site, thisInstallation).files.some((file) => holdsOurs(file, harness)),
    );
}

function holdsOurs(file: SettingsFile, harness: HarnessName): boolean {
  try {
    return planRemoval(file) !== undefined;
  } catch (error) {
    if (!(error instanceof MailboxError)) throw error;
    return mentionsOurHook(readIfPresent(file.path) ?? '', harness);
  }
}

function install({ harness, scope }: InstalledAgent, { files, skills }: AgentFiles): string[] {
  const { title, settings } = HARNESSES[harness];
  const edits = files.flatMap((file) => planInstall(file) ?? []);
  // The user's settings come to hold tokens.
  for (const { file, text } of edits) rewrite(file.path, text, scope === 'user' ? 0o600 : undefined);
  const outdated = skillsIn(skills.path).filter(({ state }) => state === 'missing' || state === 'stale');
  for (const { path, template } of outdated) rewrite(path, template);
  return [
    ...edits.map(({ file }) => `Set up ${title} in ${file.path}`),
    ...outdated.map(({ name, path }) => `Installed the ${name} skill in ${path}`),
    ...(edits.length > 0 && settings?.nextStep ? [settings.nextStep] : []),
  ];
}

function check({ harness, scope }: InstalledAgent, { files, skills }: AgentFiles): Finding[] {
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
  const skillFindings = skillsIn(skills.path).map(({ name, path, state }) =>
    finding(`${title} ${name} skill`, path, state === 'current' || state === 'theirs'),
  );
  return [...settings, ...skillFindings];
}

function remove({ harness }: InstalledAgent, { files, skills }: AgentFiles, site: Site): string[] {
  const edits = files.flatMap((file) => planRemoval(file) ?? []);
  for (const { file, text, blank } of edits) {
    if (blank && !isLink(file.path)) removeWithFolders(file.path, file.base);
    else rewrite(file.path, text);
  }
  const shared = installedAgents(site).some((other) => {
    const theirs = agentFiles(other.harness, other.scope, site, thisInstallation).skills;
    return realLocation(theirs.path) === realLocation(skills.path);
  });
  const ours = shared ? [] : skillsIn(skills.path).filter(({ state }) => state === 'current' || state === 'stale');
  for (const { path } of ours) removeWithFolders(path, skills.base);
  return [
    ...edits.map(({ file }) => `Removed ${HARNESSES[harness].title}'s mail settings from ${file.path}`),
    ...ours.map(({ name, path }) => `Removed the ${name} skill from ${path}`),
  ];
}
