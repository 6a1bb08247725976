/** All that `init` installs, `doctor` checks and `uninstall` removes. */
import { messageOf } from '../mail/errors.ts';
import { forgetClone, listedClones, noteClone } from '../system/clone-list.ts';
import { type Agent, agentSetup, installedAgents } from './agent.ts';
import { gitHooks } from './git-hooks.ts';
import { keyFolder } from './key-folder.ts';
import { launcher } from './launcher.ts';
import { doAll, type Finding, type Part, type Site } from './part.ts';

const partFor = ({ harness, scope }: Agent): Part => agentSetup(harness, scope);

export function installAll(site: Site, commonDir: string, agents: Agent[]): string[] {
  const installLauncher = (): string[] => {
    try {
      noteClone(site.env, commonDir);
      return launcher.install(site);
    } catch (error) {
      // HOME may be read-only. Only user-scope settings need the launcher: git hooks and project settings can use PATH.
      if (agents.some(({ scope }) => scope === 'user')) throw error;
      return [`Git's hooks will run the mailbox on PATH, since HOME cannot be written: ${messageOf(error)}`];
    }
  };
  // Install the launcher first, so that its failure cannot leave settings that point at a missing file.
  const first = installLauncher();
  const parts = [keyFolder, gitHooks, ...agents.map(partFor)];
  return doAll([() => first, ...parts.map((part) => () => part.install(site))]);
}

export function checkAll(site: Site): Finding[] {
  return [keyFolder, launcher, gitHooks, ...installedAgents(site).map(partFor)].flatMap((part) => part.check(site));
}

/** Removes these agents' settings, even if other clones use them. */
export function removeAgents(site: Site, agents: Agent[]): string[] {
  const isLauncherUsed = (): boolean =>
    listedClones(site.env).length > 0 || installedAgents(site).some(({ scope }) => scope === 'user');
  return doAll([
    ...agents.map((agent) => () => partFor(agent).remove(site)),
    () => (isLauncherUsed() ? [] : launcher.remove(site)),
  ]);
}

/** Removes the user's agent settings and the launcher, unless a clone still uses them. */
export function removeUnused(site: Site): string[] {
  const agents = installedAgents(site).filter(({ scope }) => scope === 'user');
  if (agents.length === 0) return removeAgents(site, []);
  const names = agents.map(({ harness }) => harness).join(',');
  const clones = listedClones(site.env);
  if (clones.length > 0)
    return [
      `Kept your agents' settings for ${clones.join(', ')}. To remove them anyway: mailbox uninstall --agent ${names}`,
    ];
  return [
    ...removeAgents(site, agents),
    `If a clone that was moved, or set up by 0.1.0, still uses mail, run there: mailbox init --agent ${names}`,
  ];
}

export function removeFromClone(site: Site, commonDir: string): string[] {
  forgetClone(site.env, commonDir);
  const parts = [
    gitHooks,
    ...installedAgents(site).flatMap((agent) => (agent.scope === 'project' ? partFor(agent) : [])),
  ];
  return doAll([...parts.map((part) => () => part.remove(site)), () => removeUnused(site)]);
}
