import { Clone, type World } from './world.ts';

/** More than a clone fetches when it joins. */
export const PAST_THE_LATEST = 1010;

/** Adds empty commits to the mail branch, so that a clone that joins now has none of the mail so far. */
export function bury(world: World, commits = PAST_THE_LATEST, gitDir = world.remote) {
  const remote = new Clone(world, gitDir, world.envFor('remote'));
  const [tip, seconds] = remote.git(['log', '-1', '--format=%H %ct', 'mail']).split(' ');
  const commit = (n: number) =>
    `commit refs/heads/mail\ncommitter Dana <dana@example.com> ${Number(seconds) + 1} +0000\ndata 8\nNothing\n${n ? '' : `from ${tip}\n`}`;
  remote.git('fast-import --quiet', { input: Array.from({ length: commits }, (_, n) => commit(n)).join('\n') });
}
