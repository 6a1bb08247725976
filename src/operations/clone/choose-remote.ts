import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { MailboxError } from '../../mail/errors.ts';
import { oneLine } from '../../mail/text.ts';
import { readSettingsAfresh } from '../../store/local/team-settings.ts';
import type { CloneConfig } from '../../store/store.ts';
import { isRemoteName } from '../../sync/remote.ts';
import { sameRepository } from '../../sync/urls.ts';
import { configValues, readGitConfig } from '../../system/git-config.ts';
import type { Repository } from '../../system/repository.ts';
import { isBranchName } from '../../system/repository.ts';
import type { Place } from '../call/context.ts';

export interface RemoteChoice {
  /** The name of one of the clone's remotes, or a URL. */
  remote?: string;
  branch?: string;
  /** Accept a remote that anyone can read. */
  public?: boolean;
}

/** Chooses the remote and branch: from the flags, else this clone's earlier choice, else `.mailbox` and `origin`. */
export async function chooseRemote(
  { cwd, env }: Place,
  repository: Repository,
  earlier: CloneConfig | undefined,
  choice: RemoteChoice,
): Promise<CloneConfig> {
  const settings = await readSettingsAfresh(repository, env);
  const config = readGitConfig(repository.top, env);
  const urlOf = (name: string): string | undefined => configValues(config, `remote.${name}.url`)[0];
  const branch = choice.branch ?? earlier?.branch ?? settings.branch ?? 'mail';
  if (!isBranchName(repository, env, branch)) {
    throw new MailboxError(
      'usage',
      `${JSON.stringify(oneLine(branch, 80))} cannot be the name of a branch. Use one such as \`mail\`.`,
    );
  }

  const named = (typed: string): string => {
    if (urlOf(typed)) return typed;
    if (typed === urlOf('origin')) return 'origin';
    if (/^[^/]*:|^~\//.test(typed) && !typed.startsWith('-')) return typed;
    if (typed && (!isRemoteName(typed) || existsSync(resolve(cwd, typed)))) return resolve(cwd, typed);
    throw new MailboxError(
      'usage',
      `This clone has no remote called ${JSON.stringify(oneLine(typed, 80))}. Give a name from \`git remote\`, or a URL.`,
    );
  };
  const asked = choice.remote ?? (env.MAILBOX_REMOTE || undefined);
  let remote = asked === undefined ? earlier?.remote : named(asked);
  if (remote === undefined && settings.remote && !sameRepository(settings.remote, urlOf('origin'))) {
    throw new MailboxError(
      'not_initialised',
      `.mailbox says that this team's mail is in another repository. A URL from a committed file is never contacted automatically. If you trust it, run: mailbox init --remote ${settings.remote.includes(' ') ? `'${settings.remote}'` : settings.remote}`,
    );
  }
  remote ??= urlOf('origin') && 'origin';
  const acceptsPublic = choice.public || (earlier?.public && earlier.remote === remote);
  return { ...earlier, branch, remote, public: acceptsPublic || undefined };
}
