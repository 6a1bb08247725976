import { choice, list, text, toggle } from '../../mail/fields.ts';
import type { Input } from '../../mail/input.ts';
import { ADMIN } from '../../mail/names.ts';
import { showMachine } from '../../mail/roster.ts';
import { chosenAgents, WITH_SETTINGS } from '../../setup/agent.ts';
import { installAll } from '../../setup/all-parts.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { closeStore } from '../../store/store.ts';
import { repositoryName } from '../../sync/code-repository.ts';
import { isRemoteName } from '../../sync/remote.ts';
import { withoutCredentials } from '../../sync/urls.ts';
import { saveUserCommits } from '../../sync/user-commit-settings.ts';
import { updateUserCopy } from '../../sync/user-copy.ts';
import { requireMachine } from '../call/caller.ts';
import type { Call, Place } from '../call/context.ts';
import { REQUIRE_SYNC } from '../call/operation.ts';
import { perform } from '../call/perform.ts';
import { type Published, pushAfterWrite } from '../call/push-after-write.ts';
import { explain } from '../call/system-errors.ts';
import { parseNotify, saveNotify } from '../notifying/set-up.ts';
import { offerOwner } from '../roster/offer-owner.ts';
import { join } from './enrol-machine.ts';
import { parseSignal, saveSignal, suggestedSignal } from './signal-set-up.ts';

export const INIT_INPUT = {
  machine: text('name', 'The name of this machine. The default is its host name and four hex digits'),
  remote: text('name|url', 'Where mail goes. The default is origin'),
  branch: text('name', 'The branch that holds the mail. The default is mail'),
  public: toggle('Accept a remote that anyone can read'),
  commitAsUser: toggle('Push with your git identity, signing key and sign-off, for a host with rules about commits'),
  commitPrefix: text('text', 'Like --commit-as-user, and start the subject of each commit with this'),
  notify: list(
    text('how', "Notify you of your mail and of blocked agents: desktop, an ntfy topic's URL, !command, or off"),
  ),
  signal: text('url', "The URL of an ntfy topic on which the team's clones tell each other to fetch, or off"),
  agents: {
    ...list(choice(WITH_SETTINGS, 'Install hooks, the MCP server and the skills for these, separated by commas')),
    flag: 'agent',
  },
  project: toggle('With --agent: write files to commit, not your own settings'),
  ...REQUIRE_SYNC,
};

export interface Initialised extends Published {
  machine: string;
  owner: string;
  /** A suggested command that adds an owner in the user's own name, if there is none. */
  offer?: string;
  remote: string | null;
  branch: string;
  /** What was installed, and any step that is left to the user. */
  changes: string[];
}

/** Creates or joins the branch, registers the machine, and installs the hooks. Safe to repeat. */
export async function init(place: Place, call: Call, options: Input<typeof INIT_INPUT>): Promise<Initialised> {
  const agents = chosenAgents(options);
  const notify = parseNotify(options.notify);
  const signal = parseSignal(options.signal);
  const store = await join(place, call, options).catch((error) => Promise.reject(explain(error)));
  const context = { ...call, store };
  try {
    return await perform(context, async () => {
      saveUserCommits(store, options);
      repositoryName(store, { afresh: true });
      // Save the signal before the push, so that the push sends a ping.
      const signalled = [...saveSignal(store, signal), ...(await suggestedSignal(store))];
      const published = await pushAfterWrite(context, { urgent: true });
      // If mail has moved off `origin`, remove the `git log mail` copy now. Creating the copy is slow, and is left to
      // `sync`.
      if (store.config.remote !== 'origin') updateUserCopy(store);
      const { remote, branch } = store.config;
      if (options.remote && remote && remote !== 'origin' && isRemoteName(remote)) {
        call.warn(
          `\`git fetch ${remote}\` would copy the mail into this repository, where \`git push --mirror\` could publish it. Giving --remote a URL avoids that.`,
        );
      }
      const { top, commonDir } = store.repository;
      const changes = [
        ...signalled,
        ...saveNotify(store, notify),
        ...installAll({ top, env: store.env }, commonDir, agents),
      ];
      const { fingerprint, name } = requireMachine(store);
      const machine = showMachine(readRoster(store.index), fingerprint, name);
      return {
        machine,
        owner: `${machine}/${ADMIN}`,
        offer: offerOwner(store),
        remote: remote ? withoutCredentials(remote) : null,
        branch,
        ...published,
        changes,
      };
    });
  } finally {
    closeStore(store);
  }
}
