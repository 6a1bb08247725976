// What the tests of sync and the soak do to clones and remotes. It has no vitest imports, since the soak runs without it.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Mailbox } from '../../src/surfaces/library.ts';
import { type Clone, filesUnder, PACKAGE_ROOT, type RunOptions, type Words, type World } from '../support/world.ts';

export const DAY = 24 * 60 * 60_000;
export const COURIER_ON = { MAILBOX_COURIER: 'on' };

/** For a command that may exit 3, and still prints its result. */
export async function attempt(clone: Clone, words: string, options?: RunOptions) {
  const { code, stdout, stderr } = await clone.run(`--json ${words}`, options);
  return { code, stderr, ...JSON.parse(stdout || '{}') };
}

/** The built library, for work that would take too long as one command after another. */
export async function openLibrary(clone: Clone, as?: string): Promise<Mailbox> {
  const { openMailbox } = createRequire(import.meta.url)(join(PACKAGE_ROOT, 'dist/lib/library.cjs'));
  const mailbox = await openMailbox({ cwd: clone.dir, env: clone.env, as });
  clone.world.onClose(() => mailbox.close());
  return mailbox;
}

export async function isPartial(clone: Clone) {
  return (await clone.json('status --offline')).partialHistory === true;
}

export function inMailRepository(clone: Clone, words: string) {
  return clone.git(['--git-dir', join(clone.store, 'mail.git'), ...words.split(' ')]);
}

/** The files under a folder that hold the text, and `objects` if its repository does, reachable or not. */
export function placesHolding(clone: Clone, text: string, folder = clone.store, gitDir = join(folder, 'mail.git')) {
  const objects = clone.git(['--git-dir', gitDir, 'cat-file', '--batch-all-objects', '--batch']);
  const files = filesUnder(folder).filter((path) => readFileSync(path, 'latin1').toLowerCase().includes(text));
  return objects.includes(text) ? [...files, 'objects'] : files;
}

export function remoteHolds(world: World, text: string, gitDir = world.remote) {
  return placesHolding(world.folder('inspector'), text, gitDir, gitDir).length > 0;
}

export function newRemote(world: World, name: string, flags: Words = []) {
  const path = join(world.root, name);
  world.folder('inspector').git(['init', '--bare', '-b', 'main', ...[flags].flat(), path]);
  return path;
}

export function setPreReceive(remote: string, script: string) {
  writeFileSync(join(remote, 'hooks/pre-receive'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Refuses a push that holds the text, and quotes it, as a secret scanner does. */
export function refuseText(world: World, text: string) {
  const scan = `git log -p "$new" --not --all | grep -q ${text}`;
  setPreReceive(world.remote, `read old new ref; ${scan} || exit 0; echo "Secrets detected: ${text}"; exit 1`);
}

/** It takes effect in processes that are running, too, if they started after the first call. */
export function setClock(clone: Clone, offsetMs: number) {
  const path = join(clone.env.HOME as string, 'clock');
  writeFileSync(`${path}.new`, String(offsetMs));
  renameSync(`${path}.new`, path);
  clone.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'wrong-clock.cjs'))}`;
}
