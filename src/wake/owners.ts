import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { harnessRunning } from '../harnesses/all.ts';
import { messageOf } from '../mail/errors.ts';
import { identityOf, type SeatId } from '../mail/names.ts';
import { allOccupants, type Occupant, occupantOf } from '../store/local/occupants.ts';
import { attachedPresence } from '../store/local/presences.ts';
import type { Ring } from '../store/local/rings.ts';
import { annotate, getRing, ringsIn } from '../store/local/rings.ts';
import type { Store } from '../store/store.ts';
import { configValues, readGitConfig, setGitConfig } from '../system/git-config.ts';
import { lookFor, processId, seenRunning } from '../system/processes.ts';
import { mainCheckout } from '../system/repository.ts';
import { bind, occupantFor } from './bind.ts';
import { nearestServer, serverOf } from './multiplexers/all.ts';

export interface Home {
  directory?: string;
  command?: string;
}

function homeSetting(identity: string, field: 'home' | 'command'): string {
  return `mailbox.${identity}.${field}`;
}

/** Read from git config rather than `.mailbox`, so that a teammate's push cannot choose a command to run. */
export function readHome(store: Store, identity: string): Home {
  const config = readGitConfig(store.repository.top, store.env);
  const last = (key: string): string | undefined => configValues(config, key).at(-1);
  return {
    directory: last(homeSetting(identity, 'home')),
    command: last(homeSetting(identity, 'command')) ?? last('mailbox.spawn'),
  };
}

export function saveHome(store: Store, identity: string, { directory, command }: Home): void {
  const { repository, env } = store;
  if (directory) setGitConfig(repository.top, env, homeSetting(identity, 'home'), directory);
  if (command) setGitConfig(repository.top, env, homeSetting(identity, 'command'), command);
}

/** The agent that handles an owner's mail: one that ran `attach`, or one that was spawned. */
export function presenceOf(store: Store, owner: SeatId): Occupant | undefined {
  const attached = attachedPresence(owner).get(store);
  return (attached ? occupantOf(store, attached) : undefined) ?? occupantOf(store, owner);
}

function spawn(
  store: Store,
  owner: SeatId,
  { directory, command }: Required<Pick<Home, 'directory'>> & Home,
  anyServer: boolean,
): void {
  if (!command) throw new Error('no command is set. Run `git config mailbox.spawn <command>`');
  if (!existsSync(directory)) throw new Error(`its home ${directory} does not exist`);
  const words = command.trim().split(/\s+/);
  const isPlainProgram = /^[\w./-]+$/.test(words[0] ?? '');
  if (
    isPlainProgram &&
    spawnSync('sh', ['-c', 'command -v "$0"', words[0] ?? ''], { cwd: directory, env: store.env }).status !== 0
  ) {
    throw new Error(`${words[0]} is not on PATH`);
  }
  const knownPane = anyServer
    ? allOccupants(store).find((occupant) => occupant.pane && seenRunning(occupant.process))?.pane
    : undefined;
  const server = nearestServer(store.env) ?? (knownPane && serverOf(knownPane, store.env));
  if (!server) throw new Error('this is outside any pane. Set MAILBOX_MUX=tmux or herdr to name a running multiplexer');
  const variables = { MAILBOX_SEAT: identityOf(owner), MAILBOX_REPO: mainCheckout(store.repository) };
  const pane = server.open({ directory, command, variables });
  const started = lookFor(processId(server.look(pane.id).rootPid));
  if (started === 'ended') throw new Error(`\`${command}\` ended at once`);
  // If its process is hidden, its first hook binds it through MAILBOX_SEAT.
  if (started !== 'hidden') bind(store, occupantFor(started, pane, harnessRunning(words)?.name), owner);
}

/** Starts a presence in the owner's home, at most once per ring. Returns whether it did, and warns on failure. */
export function spawnPresence(store: Store, ring: Ring, anyServer: boolean, warn: (text: string) => void): boolean {
  const identity = identityOf(ring.reader);
  const { directory, command } = ring.spawned ? ({} as Home) : readHome(store, identity);
  if (!directory) return false;
  return store.state.transaction(() => {
    const current = getRing(store, ring.token);
    if (current?.state !== 'held' || current.spawned || presenceOf(store, ring.reader)) return false;
    try {
      spawn(store, ring.reader, { directory, command }, anyServer);
      return true;
    } catch (error) {
      warn(`No agent was spawned for ${identity}: ${messageOf(error)}.`);
      return false;
    } finally {
      // Binding the presence may have merged this ring into an older one.
      for (const held of ringsIn(store, ['held'], ring.reader)) annotate(store, held, { spawned: true });
    }
  });
}
