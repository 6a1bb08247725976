import { EVERYONE } from '../../mail/addresses.ts';
import { ADMIN, isName } from '../../mail/names.ts';
import { activeSeats, showSeat } from '../../mail/roster.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { localOwners } from '../../store/local/local-seats.ts';
import type { Store } from '../../store/store.ts';
import { configValues, readGitConfig } from '../../system/git-config.ts';

/** The first word of `user.name`, without accents, or else what comes before the @ of `user.email`. */
function nameInGitConfig({ repository, env }: Store): string | undefined {
  const config = readGitConfig(repository.top, env);
  const [name = '', email = ''] = ['user.name', 'user.email'].map((key) => configValues(config, key).at(-1));
  // GitHub's private addresses have a number and a plus before the name.
  return [name.trim().split(/[\s,]/)[0] ?? '', email.replace(/^\d+\+|[+@].*/g, '')]
    .map((word) =>
      word
        .normalize('NFD')
        .replace(/[\p{M}']/gu, '')
        .toLowerCase(),
    )
    .find((word) => isName(word) && word !== ADMIN && word !== EVERYONE);
}

/** If `admin` is this machine's only owner, returns the command that registers an owner under the user's own name. */
export function offerOwner(store: Store): string | undefined {
  const roster = readRoster(store.index);
  const name = store.env.MAILBOX_KEY || localOwners(store).length > 1 ? undefined : nameInGitConfig(store);
  if (!name || roster.seats.has(`${store.machine}/${name}`)) return undefined;
  const elsewhere = activeSeats(roster).find(({ identity, type }) => identity === name && type === 'owner');
  return `mailbox register ${name} --standing${elsewhere ? ` --same-as ${showSeat(roster, elsewhere.id)}` : ''}`;
}
